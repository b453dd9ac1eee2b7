package dashboard

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/git-diary/git-diary/internal/text/term"
)

// markdown has no parsers for HTML, so that a <tag> stays the text that was typed.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	forHTML := func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser() || p.Value == parser.NewRawHTMLParser()
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), forHTML)...),
			parser.WithInlineParsers(slices.DeleteFunc(parser.DefaultInlineParsers(), forHTML)...),
		)),
		goldmark.WithExtensions(
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), // the policy forbids styles
			extension.TaskList,
		),
		goldmark.WithRendererOptions(goldhtml.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(inertLinks{}, 0))),
	)
})

// renderText turns untrusted Markdown into HTML that runs and loads nothing.
func renderText(text string) string {
	return render(term.Clean(text))
}

func render(text string) string {
	var b strings.Builder
	_ = markdown().Convert([]byte(text), &b) // only the writer could fail
	return b.String()
}

// inertLinks writes an image as text, and makes a link only of a web address.
type inertLinks struct{}

var webAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i:https?)://[^/\\]`) })

func (inertLinks) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		open, shut := linkTags(string(node.(*ast.Link).Destination))
		return writeEnd(w, entering, open, shut)
	})
	r.Register(ast.KindAutoLink, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		address := string(node.(*ast.AutoLink).Label(source))
		if !webAddress().MatchString(address) {
			return writeEnd(w, entering, html.EscapeString("<"+address+">"), "")
		}
		open, shut := linkTags(address)
		return writeEnd(w, entering, open+html.EscapeString(address), shut)
	})
	r.Register(ast.KindImage, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		return writeEnd(w, entering, "![", "]("+html.EscapeString(string(node.(*ast.Image).Destination))+")")
	})
}

func linkTags(address string) (open, shut string) {
	escaped := html.EscapeString(address)
	if !webAddress().MatchString(address) {
		return `<span title="` + escaped + `">`, "</span>"
	}
	return `<a href="` + escaped + `" title="` + escaped + `" target="_blank" rel="noopener noreferrer">`, "</a>"
}

func writeEnd(w util.BufWriter, entering bool, open, shut string) (ast.WalkStatus, error) {
	if !entering {
		open = shut
	}
	_, err := w.WriteString(open)
	return ast.WalkContinue, err
}
