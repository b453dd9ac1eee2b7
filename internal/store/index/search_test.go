package index

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/git-diary/git-diary/entry"
)

func TestSearchFinds(t *testing.T) {
	s := newScene(t, false)
	texts := map[string]string{
		"cpp": "Port the C++ parser", "c": "plain C code AND more", "dash": "rename foo-bar", "apart": "bar then foo",
		"camel": "call parseHTTPRequest on GitHub Actions", "snake": "set max_retry_count",
		"accent": "Café Straße ÅNGSTRÖM Ελληνικά", "decomposed": "re\u0301sume\u0301 \u1112\u1161\u11ab\u1100\u1173\u11af",
		"korean": "할인 함수를 API에 추가해줘", "japanese": "データベースの移行を確認する", "chinese": "修复登录错误", "wide": "ＷＩＤＥ ｶﾅ",
		"arabic": "عَدِّل السِّعْـر", "hebrew": "תקן את סֵפֶר", "hindi": "काम पूरा करो", "thai": "ราคาข้าว",
		"signs": "x => y \"quoted\" 🎉", "stem": "migrations are slow", "exact": "a migration",
	}
	for title, text := range texts {
		s.record(&entry.Entry{Title: title + "0", Prompts: []string{text}})
	}
	x := s.open()
	for query, want := range map[string]string{
		"c++": "cpp", "C": "c", "AND": "c", "foo-bar": "dash", "foo bar": "dash apart", `"foo bar"`: "dash", `“bar then”`: "apart", `"foo bar`: "dash apart",
		"parsehttprequest": "camel", "http": "camel", "parseHTTP": "camel", "parse_http_request": "camel", `"github actions"`: "camel",
		"retry": "snake", "maxRetryCount": "snake", "MAX_RETRY": "snake",
		"cafe": "accent", "CAFÉ strasse": "accent", "angstrom": "accent", "ΕΛΛΗΝΙΚΑ": "accent", "résumé": "decomposed", "한글": "decomposed",
		"함수": "korean", "할": "korean", "줘": "korean", `"할인 함수"`: "korean", "api": "korean", "api에": "korean", "수함": "",
		"ベース": "japanese", "移行": "japanese", "へース": "", "登录": "chinese", "误": "chinese", "修复错误": "", "wide カナ": "wide",
		"السعر": "arabic", "عدّل": "arabic", "ספר": "hebrew", "תַּקֵּן": "hebrew", "काम": "hindi", "कम": "", "ข้าว": "thai", "ข่าว": "",
		"=>": "signs", `"`: "signs", "🎉": "signs", "<=": "", "": "",
		"migration": "exact", "migrat*": "stem exact", "migrat": "stem exact", `"migrat"`: "", `"are sl"*`: "stem",
		"NOT foo": "", "title:foo": "", "NEAR(foo bar)": "",
	} {
		var titles []string
		for title := range strings.FieldsSeq(want) {
			titles = append(titles, title+"0")
		}
		assert.ElementsMatch(t, titles, s.found(x, query, Filter{}), query)
	}
}

func TestSearchCoversAllOfAnEntry(t *testing.T) {
	s := newScene(t, false)
	s.record(&entry.Entry{
		Title: "w1", Text: "w2", Prompts: []string{"end", "start " + strings.Repeat("filler ", 2000) + "w3"}, Replies: []string{"w4"},
		Summary: []string{"w5"}, Categories: []string{"w6"}, Files: changes("src/w7/deep.go"), Commands: []entry.Command{{Command: "make w8"}},
		Errors: []string{"w9"}, Commits: []entry.Commit{{Hash: "fcba40b5d1e2", Subject: "w10"}}, Project: "w11", Branch: "feat/w12",
		Tasks:  []entry.Task{{Subject: "w13", Description: "w14", Status: "pending", Metadata: map[string]any{"k": "w15"}}},
		Fields: map[string]any{"own": []any{map[string]any{"k": "w16"}}},
	})
	x := s.open()
	for i := range 16 {
		assert.Len(t, s.found(x, fmt.Sprint("w", i+1), Filter{}), 1, i+1)
	}
	for _, query := range []string{"src/w7/deep.go", "deep.go", "fcba40b", "w2 w9"} {
		assert.Len(t, s.found(x, query, Filter{}), 1, query)
	}
	assert.Empty(t, s.found(x, `"end start"`, Filter{}), "a phrase stays within one text")
}

func TestRankingAndPaging(t *testing.T) {
	s := newScene(t, false)
	s.record(
		&entry.Entry{Title: "cache eviction", Prompts: []string{"fix the cache eviction"}},
		&entry.Entry{Title: "asked", Prompts: []string{"is the cache to blame"}},
		&entry.Entry{Title: "ran", Prompts: []string{"clean up a little"}, Commands: []entry.Command{{Command: "rm cache"}}},
	)
	s.recordMany(5)
	x := s.open()
	assert.Equal(t, []string{"cache eviction", "asked", "ran"}, s.found(x, "cache", Filter{}))
	assert.Equal(t, []string{"asked"}, s.found(x, "cache", Filter{Offset: 1, Limit: 1}))
	assert.Empty(t, s.found(x, "cache", Filter{Offset: 5}))
}

func TestExcerpts(t *testing.T) {
	filler := strings.Repeat("filler ", 50)
	for _, c := range []struct{ query, text, want string }{
		{"cafe", "At the\n  Café.", "At the [Café]."},
		{"http", "call parseHTTPRequest", "call parse[HTTP]Request"},
		{"함수 할", "할인 함수를 추가", "[할]인 [함수]를 추가"},
		{"foo-bar foo", "a foo-bar", "a [foo-bar]"},
		{"one two", "one " + filler + "one and two", "…filler filler filler filler [one] and [two]"},
		{"one", "one " + filler, "[one] " + strings.TrimSpace(filler[:22*7]) + "…"},
	} {
		q, err := parseQuery(c.query)
		require.NoError(t, err)
		got, _ := q.sought().excerpt(passages(&entry.Entry{Replies: []string{c.text}}), nil)
		assert.Equal(t, "reply", got.Field)
		assert.Equal(t, c.want, got.Paint(func(s string) string { return "[" + s + "]" }, func(s string) string { return s }))
	}
}

func TestAnyTextIsAQueryThatFindsItself(t *testing.T) {
	s := newScene(t, false)
	piece := rapid.OneOf(rapid.StringN(1, 4, -1), rapid.SampledFrom([]string{
		`"`, "*", " ", "(", ")", ":", "^", "-", "+", "#", "AND", "OR", "NEAR", "c", "fooBar", "한", "글", "漢字", "é", "\u0301", "'", `\`, "¶", "ｶﾞ", "İ",
	}))
	var entries []*entry.Entry
	for seed := range 400 {
		text := strings.Join(rapid.SliceOfN(piece, 1, 8).Example(seed), "")
		entries = append(entries, &entry.Entry{Title: fmt.Sprint("t", seed), Text: text})
	}
	s.record(entries...)
	x := s.open()
	items, err := Collect(x.Entries(t.Context(), Filter{}))
	require.NoError(t, err)
	for _, item := range items {
		if strings.TrimSpace(item.Text) != "" {
			assert.Equal(t, []string{item.Title}, s.found(x, item.Text, Filter{From: item.Time, To: item.Time.Add(1)}), "%+q", item.Text)
		}
	}

	_, err = x.Search(t.Context(), "a\x00b \xff", Filter{})
	require.NoError(t, err)
	var long []string
	for i := range maxQueryWords {
		long = append(long, fmt.Sprint("w", i))
	}
	assert.Empty(t, s.found(x, strings.Join(long, " "), Filter{}))
	_, err = x.Search(t.Context(), strings.Join(long, " ")+" more", Filter{})
	assert.ErrorIs(t, err, ErrLongQuery)
}

func TestAWordThatIsRepeatedIsSoughtOnce(t *testing.T) {
	q, err := parseQuery(strings.Repeat("the The ", 400) + `"the" the* zebra`)
	require.NoError(t, err)
	assert.Len(t, q, 4)
}

func TestThePartsOfIdentifiersDoNotSwellAQuestion(t *testing.T) {
	var text strings.Builder
	for i := range 900 {
		fmt.Fprintf(&text, "a%dxB%dxC%dx ", i, i, i)
	}
	q, err := parseQuestion(text.String(), time.Now())
	require.NoError(t, err)
	assert.LessOrEqual(t, len(q.keywords), 2*maxQueryWords)
	assert.Equal(t, "a899xb899xc899x", q.keywords[len(q.keywords)-1].text, "each word that was said counts")
}
