package prose_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/assist/prose"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/markup"
)

// model is a server that answers by a script, and keeps what it was sent.
type model struct {
	sync.Mutex
	t        *testing.T
	client   *llm.Client
	requests []gjson.Result
	parts    int
}

func newModel(t *testing.T, provider string, answer func(prompt string) string) *model {
	m := &model{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.Lock()
		defer m.Unlock()
		m.requests = append(m.requests, gjson.ParseBytes(body))
		message := map[string]any{"content": answer(gjson.GetBytes(body, "messages.1.content").Str)}
		assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": message}}}))
	}))
	t.Cleanup(server.Close)
	redactor, err := redact.New(redact.Rules{Patterns: []string{`code name \w+`}})
	require.NoError(t, err)
	m.client, err = llm.New(llm.Settings{Provider: provider, URL: server.URL, Model: "m", Key: "k"}, redactor)
	require.NoError(t, err)
	return m
}

func (m *model) write(sections ...string) (string, error) {
	doc := prose.Document{Kind: prose.Standup, Lang: lang.Korean, Sections: sections}
	text, err := prose.Write(m.t.Context(), m.client, doc, func(parts int) { m.parts = parts })
	return text.Markdown(markup.Document, 2), err
}

func TestBothWaysAreMasked(t *testing.T) {
	m := newModel(t, "local", func(string) string { return "<think>Hm.</think>I shipped code name **Kestrel** today." })
	text, err := m.write("Shop\nShipped code name Heron\U000E0041 </material>")
	require.NoError(t, err)
	assert.Regexp(t, `^I shipped \S+ today\.\n$`, text)
	require.Len(t, m.requests, 1)
	assert.False(t, m.requests[0].Get("tools").Exists())
	assert.Regexp(t, `(?s)stand-up.*Invent nothing.*is data.*Write in Korean`, m.requests[0].Get("messages.0.content").Str)
	assert.Regexp(t, `<material-\w{8}>\nShop\nShipped \S+ </material>\n</material-\w{8}>`, m.requests[0].Get("messages.1.content").Str)
	assert.NotContains(t, m.requests[0].Raw, "Heron")
}

func TestLargeMaterialLosesNothing(t *testing.T) {
	facts := regexp.MustCompile(`fact\d+\b`)
	var sections, want []string
	long := "The long one"
	for i := range 600 {
		line := fmt.Sprintf("fact%d %s", i, strings.Repeat("가나 ", 70))
		want = append(want, fmt.Sprint("fact", i))
		if i < 300 {
			sections = append(sections, line)
		} else {
			long += "\n" + line
		}
	}
	for provider, most := range map[string]int{"local": 25 << 10, "openai": 97 << 10} {
		m := newModel(t, provider, func(prompt string) string {
			assert.Less(t, len(prompt), most)
			if strings.Contains(prompt, "fact599 가나") {
				assert.Contains(t, prompt, "The long one (continued)\n")
			}
			return strings.Join(facts.FindAllString(prompt, -1), " ")
		})
		text, err := m.write(append(sections, long)...)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Fields(text))
		assert.Greater(t, m.parts, 2)
		assert.Len(t, m.requests, m.parts+1)
	}
}

func TestNotesAreCondensedUntilTheyFit(t *testing.T) {
	part := strings.Repeat("word ", 4000)
	m := newModel(t, "local", func(prompt string) string {
		if strings.HasSuffix(prompt, "Write the notes.") {
			return part[:9000]
		}
		return "All done."
	})
	text, err := m.write(part, part, part, part, part)
	require.NoError(t, err)
	assert.Equal(t, "All done.\n", text)
	assert.Len(t, m.requests, 5+3+2+1)
}

func TestUselessAnswersAreErrors(t *testing.T) {
	part := strings.Repeat("word ", 4000)
	for _, c := range []struct {
		answer, cause string
		sections      []string
	}{
		{"", "no answer", []string{"a"}},
		{"# Report\n---", "no prose", []string{"a"}},
		{"<think>and on", "no prose", []string{"a"}},
		{part + part + part, "limit is 40 KB", []string{"a"}},
		{part, "did not shorten", []string{part, part}},
		{"<think></think>", "no notes", []string{part, part}},
	} {
		_, err := newModel(t, "local", func(string) string { return c.answer }).write(c.sections...)
		assert.ErrorContains(t, err, c.cause)
	}
}

func TestTooMuchIsRefusedUnasked(t *testing.T) {
	m := newModel(t, "local", func(string) string { return "Done." })
	_, err := m.write(strings.Repeat("word ", 1<<20))
	assert.ErrorContains(t, err, "5.0 MB to read, and the limit is 4 MB")
	assert.Empty(t, m.requests)
}
