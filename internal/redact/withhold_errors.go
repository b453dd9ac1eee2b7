package redact

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// dropErrors takes out the errors that quote a removed text. If the line may have been cut out of
// that, an error stays only if a text that is kept accounts for it.
func (w *withholding) dropErrors(e *entry.Entry) {
	var quotes literals
	for _, message := range e.Errors {
		quotes.add(quotedIn(message)...)
	}
	inRemoved, inKept := map[string]bool{}, map[string]bool{}
	note := func(found map[string]bool, text string) {
		for start, end := range quotes.in(text) {
			found[text[start:end]] = true
		}
	}
	for _, text := range w.removed {
		note(inRemoved, text)
	}
	for step := range entry.Walk(e.Steps) {
		if w.lossy {
			note(inKept, step.Output)
		}
	}
	e.Errors = slices.DeleteFunc(e.Errors, func(message string) bool {
		quoted := quotedIn(message)
		isAccounted := len(quoted) == 0 || slices.ContainsFunc(quoted, func(quote string) bool { return inKept[quote] })
		return w.lossy && !isAccounted || slices.ContainsFunc(quoted, func(quote string) bool { return inRemoved[quote] })
	})
	if len(e.Errors) == 0 {
		e.Errors = nil
	}
}

// quotedIn returns the starts of the lines that an error may be made of.
func quotedIn(message string) (quotes []string) {
	const enough = 64
	if strings.HasPrefix(message, "Exit code ") {
		_, message, _ = strings.Cut(message, ": ")
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(message, " … ", "\n"), "\n") {
		line = strings.TrimSpace(line)
		label, rest, _ := strings.Cut(line, ": ")
		if isOwnTool(strings.TrimSuffix(label, " failed")) || strings.HasSuffix(label, " failed") || strings.Contains(label, "__") {
			quotes = append(quotes, rest[:min(len(rest), enough)])
		}
		quotes = append(quotes, line[:min(len(line), enough)])
	}
	return slices.DeleteFunc(quotes, func(quote string) bool { return len(quote) < minLiteral })
}

// Empty takes all but the command out of some steps of an entry, and the errors that quote them.
func Empty(e *entry.Entry, steps []*entry.Step) (changed bool) {
	var w withholding
	for _, step := range steps {
		changed = changed || step.Path+step.Input+step.Output+step.Diff != ""
		w.removed, w.lossy = append(w.removed, step.Output), w.lossy || step.Flaw == entry.Cut
		step.Path, step.From, step.Input, step.Output, step.Diff = "", "", "", "", ""
		step.Mark(entry.Withheld)
	}
	if changed {
		w.dropErrors(e)
	}
	return changed
}
