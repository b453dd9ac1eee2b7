package entry_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"go.yaml.in/yaml/v3"

	"github.com/git-diary/git-diary/entry"
)

// host renders Markdown as the most trusting of git hosts would.
func host() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(extension.GFM, extension.Footnote),
		goldmark.WithRendererOptions(html.WithUnsafe()))
}

// outline lists the blocks outside quotes, and all HTML, links and images.
func outline(markdown goldmark.Markdown, source string) (nodes []string) {
	quotes := 0
	_ = ast.Walk(markdown.Parser().Parse(text.NewReader([]byte(source))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := n.Kind().String(); {
		case kind == "Blockquote" && !entering:
			quotes--
		case !entering:
		case strings.Contains(kind, "HTML"), strings.Contains(kind, "Link"), kind == "Image", strings.HasPrefix(kind, "Footnote"):
			nodes = append(nodes, kind)
		case kind == "Blockquote" || kind == "FencedCodeBlock":
			if n.Parent().Kind() == ast.KindDocument {
				nodes = append(nodes, "Prose")
			}
			if kind == "Blockquote" {
				quotes++
			}
		case quotes == 0 && kind != "Text" && kind != "TextBlock" && kind != "CodeSpan":
			nodes = append(nodes, kind)
		}
		return ast.WalkContinue, nil
	})
	return nodes
}

// filled has the given text in each place where the body shows one.
func filled(text func() string) *entry.Entry {
	return &entry.Entry{
		Nonce: "n", Title: text(), Text: text(), Prompts: []string{text(), text()}, Replies: []string{text()},
		Summary: []string{text(), text()}, Errors: []string{text(), text()}, Cwd: text(),
		Files:    []entry.File{{Path: text(), Change: entry.Change(text())}},
		Commands: []entry.Command{{Command: text()}, {Command: text(), Exit: new(0)}, {Command: text(), Exit: new(1)}},
		Commits:  []entry.Commit{{Hash: text(), Subject: text()}},
		Tasks:    []entry.Task{{Subject: text(), Status: text(), Description: text()}},
		Tokens:   []entry.Tokens{{Model: text()}},
		Usage:    []entry.Usage{{Speed: text()}},
		Steps: []entry.Step{
			{Type: entry.StepEdit, Path: text(), From: text(), Diff: text() + "\n"},
			{Type: entry.StepAgent, Name: text(), Text: text(), Steps: []entry.Step{
				{Type: entry.StepCommand, Command: text(), Output: text()}, {Type: entry.StepTool, Name: text(), Input: text(), Answer: text()},
			}},
		},
	}
}

func TestNoTextChangesTheRenderedStructure(t *testing.T) {
	t.Parallel()
	markdown := host()
	want := outline(markdown, render(t, filled(func() string { return "plain" })))
	require.Subset(t, want, []string{"Heading", "Prose", "ListItem", "TableCell", "HTMLBlock"})
	for seed := range uint64(5000) {
		g := newGenerator(seed)
		source := render(t, filled(func() (text string) {
			for text == "" {
				text = g.text()
			}
			return text
		}))
		require.Equal(t, want, outline(markdown, source), "seed %d:\n%s", seed, source)
	}
}

func TestMarkupStaysTextInEveryField(t *testing.T) {
	for _, markup := range []string{
		"<script>alert(1)</script>", "![x](https://example.com/x.png)", "[x](javascript:alert(1))", "<https://example.com>",
		"https://example.com/a", "www.example.com", "dev@example.com", "[x]\n\n[x]: https://example.com",
		"```\n</details>\n```\n<img src=x>", "`a|<img src=x>`\n-|-", "\\`<img src=x>`", "- ```\n<img src=x>\n```",
	} {
		e := filled(func() string { return markup })
		e.Project, e.Branch, e.Categories, e.Fields = markup, markup, []string{markup}, map[string]any{"note": markup, markup: 1.0}
		var page strings.Builder
		require.NoError(t, host().Convert([]byte(render(t, e)), &page))
		for _, tag := range []string{"<script", "<img", "<a "} {
			assert.NotContains(t, page.String(), tag, markup)
		}
		assert.Equal(t, 2, strings.Count(page.String(), "</details>"), "those of the steps and of the details: %s", markup)
	}
}

func TestOrdinaryMarkdownIsQuoted(t *testing.T) {
	for _, reply := range []string{
		"## Done\n\n- **one**\n- two", "Use `Vec<T>` at `http://localhost:3000`.", "See @src/main.go and @main.go",
		"```html\n<img src=x>\n```", "a < b, and it costs $5",
	} {
		assert.Contains(t, render(t, &entry.Entry{Replies: []string{reply}}), "## Reply\n\n> ", reply)
	}
}

func TestAYAMLParserReadsTheSameValues(t *testing.T) {
	t.Parallel()
	for seed := range uint64(500) {
		e := newGenerator(seed).entry()
		e.Nonce = "n"
		source := render(t, e)
		front, _, _ := strings.Cut(source[len("---"):], "\n---\n")
		details := source[strings.LastIndex(source, "\n```yaml\n")+len("\n```yaml") : strings.LastIndex(source, "```")]
		var got map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(front+details), &got), "seed %d:\n%s", seed, source)
		for key, want := range map[string]string{"id": e.ID, "project": e.Project, "branch": e.Branch, "cwd": e.Cwd} {
			if want != "" {
				require.Equal(t, want, got[key], "seed %d", seed)
			}
		}
	}
}
