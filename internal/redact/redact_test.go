package redact

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

// checkTexts masks each key of cases, and then its result again.
func checkTexts(t *testing.T, rules Rules, cases map[string]string) {
	t.Helper()
	r := newRedactor(t, rules)
	for text, want := range cases {
		got, count := r.Text(text)
		assert.Equal(t, want, got, text)
		assert.Equal(t, text != want, count > 0, text)
		again, count := r.Text(got)
		assert.Equal(t, got, again, text)
		assert.Zero(t, count, text)
	}
}

func TestARuleThatDoesNotCompileIsNamed(t *testing.T) {
	for want, rules := range map[string]Rules{
		"redact.pattern `(`":  {Patterns: []string{"fine", "("}},
		"redact.path `a/[b`":  {Paths: []string{"a/[b"}},
		"skip.project `{a,b`": {SkipProjects: []string{"{a,b"}},
	} {
		_, err := New(rules)
		assert.ErrorContains(t, err, want)
	}
}

func TestPatterns(t *testing.T) {
	checkTexts(t, Rules{Patterns: []string{`ACME-\d+`, `(?i)project \w+`, `z*`, `pin=\S+`, ""}}, map[string]string{
		"see ACME-12 and ACME-345.": "see **** and ****.",
		"Project Falcon starts":     "**** starts",
		"**** **** **** ACME-1":     "**** **** **** ****",
		"pin=1 next":                "**** next",
		"nothing here":              "nothing here",
	})
	checkTexts(t, Rules{Patterns: []string{`\S{3,}`}, Words: []string{"red"}}, map[string]string{"abc de": "**** de", "a red": "[REDACTED]"})
}

func TestAPatternCannotSplitASecret(t *testing.T) {
	token, _ := fill(seeded(), "gh¦p_‹a10›MID‹a23›")
	checkTexts(t, Rules{Patterns: []string{"MID"}}, map[string]string{token: Mask})
}

func TestFilterWords(t *testing.T) {
	checkTexts(t, Rules{Words: []string{"Salary", "acme corp", "café", "급여", " ", "red"}}, map[string]string{
		"Fix it. My SALARY is low! Thanks.":  "Fix it. [REDACTED] Thanks.",
		"salary one. Fine. Acme  Corp two.":  "[REDACTED] Fine. [REDACTED]",
		"a\r\nopen salary.v2.csv now\r\nb":   "a\r\n[REDACTED]\r\nb",
		"Start. For acme\ncorp only. End.":   "Start. [REDACTED] End.",
		"Go to the CAFE\u0301. Then home.":   "[REDACTED] Then home.",
		"안녕。급여를 확인。끝":                        "안녕。[REDACTED]끝",
		"Nothing to see. \xff Move on, now.": "Nothing to see. \xff Move on, now.",
	})
}

func TestPathsInText(t *testing.T) {
	rules := Rules{Paths: []string{"src/secrets/*", "*.pem", "~/clients", "My Taxes", ".env"}, Home: "/home/dev"}
	checkTexts(t, rules, map[string]string{
		"edit src/main.go":                     "edit src/main.go",
		"cat src/secrets/a.txt | wc":           "cat [MASKED] | wc",
		"see /work/app/src/secrets/x/y.go:12":  "see [MASKED]:12",
		`type src\secrets\a.txt`:               "type [MASKED]",
		"use `certs/tls.pem`, or --cert=a.pem": "use `[MASKED]`, or --cert=[MASKED]",
		"open /home/dev/clients/acme/plan.md.": "open [MASKED].",
		"ls $HOME/clients/a ~/clientsmore":     "ls [MASKED] ~/clientsmore",
		`open "docs/My Taxes/last year.pdf"`:   `open "[MASKED]"`,
		`open My\ Taxes/a.pdf`:                 "open [MASKED]",
		"source .env; echo process.env":        "source [MASKED]; echo process.env",
		"src/secrets/a.txt를 수정":                "[MASKED] 수정",
	})
}

func TestPathsInFileLists(t *testing.T) {
	e := entry.Entry{
		Project: "app", Cwd: "/home/dev/app/src",
		Files: []entry.File{
			{Path: "src/main.go", LineHashes: []string{"1"}},
			{Path: "src/secrets/the plan.txt", Added: 3, LineHashes: []string{"2"}},
			{Path: "~/lib/src/secrets/b", RepoPath: "src/secrets/b"},
		},
		Commands: []entry.Command{{Command: "cat secrets/key main.go"}},
		Replies:  []string{"I wrote src/secrets/the plan.txt today"},
	}
	newRedactor(t, Rules{Paths: []string{"src/secrets/*"}, Home: "/home/dev"}).Entry(&e)
	assert.Equal(t, []entry.File{
		{Path: "src/main.go", LineHashes: []string{"1"}},
		{Path: maskedPath, Added: 3},
		{Path: maskedPath, RepoPath: maskedPath},
	}, e.Files)
	assert.Equal(t, "cat [MASKED] main.go", e.Commands[0].Command)
	assert.Equal(t, []string{"I wrote [MASKED] today"}, e.Replies)
	assert.Equal(t, 4, e.Masked)
}

// plant puts text in every string of v but ids and hashes, so that a new field cannot be forgotten.
func plant(v reflect.Value, text string, depth int) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Slice:
		if depth == 0 { // steps nest without end
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		plant(v.Index(0), text, depth-1)
	case reflect.Map:
		v.Set(reflect.ValueOf(map[string]any{text: 1.0, "deep": []any{map[string]any{"a": text}}, "list": []string{text}}))
	case reflect.Struct:
		fixed := []string{
			"Entry.ID", "Entry.Kind", "Entry.Nonce", "Entry.RootCommit", "Entry.CloneID",
			"File.Change", "File.LineHashes", "Commit.Hash", "Commit.PatchID", "Step.Type", "Step.Change", "Step.Flaw",
		}
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && !slices.Contains(fixed, v.Type().Name()+"."+field.Name) {
				plant(v.Field(i), text, depth)
			}
		}
	}
}

func TestEveryRuleAppliesToEveryField(t *testing.T) {
	token, _ := fill(seeded(), "gh¦p_‹a36›")
	for text, rules := range map[string]Rules{
		token:       {},
		"ACME-1":    {Patterns: []string{`ACME-\d`}},
		"vault/a.b": {Paths: []string{"vault"}},
		"falcon":    {Words: []string{"Falcon"}},
		"leaked it": {Scrubbed: []Fingerprint{NewFingerprint("leaked it")}},
	} {
		var e entry.Entry
		plant(reflect.ValueOf(&e).Elem(), text, 3)
		r := newRedactor(t, rules)
		assert.True(t, r.Entry(&e))
		masked := fmt.Sprintf("%+v", e)
		assert.NotContains(t, masked, text)
		assert.Greater(t, e.Masked, 30, text)

		r.Entry(&e)
		assert.Equal(t, masked, fmt.Sprintf("%+v", e))
	}
}

func TestValuesUnderASecretsName(t *testing.T) {
	var e entry.Entry
	require.NoError(t, json.Unmarshal([]byte(`{"db": {"password": "swordfish", "host": "db"}, "passcode": 1234,
		"api_key": ["abc"], "max_tokens": 500, "token": "$TOKEN", "ACME-1": "a", "ACME-2": "b"}`), &e.Fields))
	newRedactor(t, Rules{Patterns: []string{`ACME-\d`}}).Entry(&e)
	assert.Equal(t, map[string]any{
		"db": map[string]any{"password": Mask, "host": "db"}, "passcode": Mask,
		"api_key": []any{Mask}, "max_tokens": 500.0, "token": "$TOKEN", Mask: "a", Mask + " 2": "b",
	}, e.Fields)
	assert.Equal(t, 5, e.Masked)
}

func TestSkipModeDropsAnEntryWithAFilterWord(t *testing.T) {
	r := newRedactor(t, Rules{Words: []string{"falcon"}, Paths: []string{"*.txt"}, SkipOnWord: true})
	assert.True(t, r.Entry(&entry.Entry{Prompts: []string{"an eagle"}}))
	assert.False(t, r.Entry(&entry.Entry{Errors: []string{"no Falcon"}}))
	assert.False(t, r.Entry(&entry.Entry{Files: []entry.File{{Path: "falcon.txt"}}}))
}

func TestSkipsProjectFollowsLinks(t *testing.T) {
	target, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	assert.True(t, newRedactor(t, Rules{SkipProjects: []string{target}}).SkipsProject("", "", filepath.Join(link, "gone")))
	assert.True(t, newRedactor(t, Rules{SkipProjects: []string{link}}).SkipsProject("", "", "/elsewhere", target))
}

func TestFingerprints(t *testing.T) {
	stored, err := NewFingerprint("open sesame").MarshalText()
	require.NoError(t, err)
	assert.NotContains(t, string(stored), "sesame")

	var read Fingerprint
	require.NoError(t, read.UnmarshalText(append(stored, "\r\n"...)))
	checkTexts(t, Rules{Scrubbed: []Fingerprint{read, NewFingerprint("")}}, map[string]string{
		"open sesame":                  Mask,
		"xopen sesamey or open sesame": "x****y or ****",
		"open sesam":                   "open sesam",
	})
	assert.ErrorContains(t, read.UnmarshalText(stored[:len(stored)-2]), "damaged")
}

func everyKindOfRule() Rules {
	return Rules{
		Patterns: []string{`ACME-\d+`}, Paths: []string{"*.pem", "vault/**"}, Words: []string{"falcon"},
		SkipProjects: []string{"acme", "~/work"}, Home: "/home/dev",
	}
}

func secretShapes() []string {
	return slices.Concat(tokenShapes, lineShapes, blockShapes, colouredShapes, fedShapes, fedBlocks, foreignShapes, outputShapes)
}

// Splicing pieces of real cases reaches the edges of every detector.
func TestMaskingSplicedTextTwiceChangesNothing(t *testing.T) {
	r := newRedactor(t, everyKindOfRule())
	shapes := slices.Concat(secretShapes(), lookAlikes, harmlessPipes, foreignProse, harmlessOutput, []string{"ACME-1 falcon. vault/a.pem", "\n", "\xff"})
	var group sync.WaitGroup
	for worker := range 2 {
		group.Go(func() {
			rng := seededBy(uint64(worker))
			for range 15000 {
				var text strings.Builder
				for range 1 + rng.IntN(5) {
					piece, _ := fill(rng, shapes[rng.IntN(len(shapes))])
					cut := rng.IntN(len(piece))
					text.WriteString([]string{piece, piece + " ", piece[:cut], piece[cut:]}[rng.IntN(4)])
				}
				once, _ := r.Text(text.String())
				if twice, count := r.Text(once); !assert.Equal(t, once, twice) || !assert.Zero(t, count, once) {
					return
				}
			}
		})
	}
	group.Wait()
}

func FuzzText(f *testing.F) {
	for _, shape := range slices.Concat(secretShapes(), lookAlikes, harmlessPipes, foreignProse, harmlessOutput) {
		text, _ := fill(seeded(), shape)
		f.Add(text)
	}
	r := newRedactor(f, everyKindOfRule())
	f.Fuzz(func(t *testing.T, text string) {
		once, _ := r.Text(text)
		twice, count := r.Text(once)
		assert.Equal(t, once, twice)
		assert.Zero(t, count)
		assert.True(t, utf8.ValidString(once) || !utf8.ValidString(text), "a character was cut in two")
	})
}

func TestTextThatIsCutAnywhereIsMaskedOnce(t *testing.T) {
	r := newRedactor(t, Rules{})
	for _, shape := range secretShapes() {
		text, _ := fill(seeded(), shape)
		for cut := range text {
			for _, part := range []string{text[:cut], text[cut:]} {
				once, _ := r.Text(part)
				_, count := r.Text(once)
				assert.Zero(t, count, part)
				assert.True(t, utf8.ValidString(once), part)
			}
		}
	}
}
