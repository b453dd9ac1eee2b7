package redact

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// withholding takes out of one entry what no mask makes safe: the content of private
// files, the environment, and all that went into or came out of the diary itself.
type withholding struct {
	*masking
	follower
	stored   bool              // the entry has passed the rules before, and may have been cut since
	commands map[string]string // each as it is kept
	removed  []string
	lossy    bool // an output was cut before it was removed
}

func (m *masking) withhold(e *entry.Entry) {
	if len(e.Steps) == 0 && len(e.Commands) == 0 {
		return
	}
	files := &privateFiles{rules: m.paths, diary: m.own, place: m.place, cwd: cleanPath(e.Cwd, m.own.home), copies: map[string]bool{}}
	w := withholding{
		masking: m, follower: follower{privateFiles: files, variables: map[string]exposure{}},
		stored: e.Masked > 0, commands: map[string]string{},
	}
	for step := range entry.Walk(e.Steps) {
		w.step(step)
	}
	for i := range e.Commands {
		command := &e.Commands[i].Command
		if _, known := w.commands[*command]; !known {
			w.judgeOnce(*command)
		}
		*command = w.commands[*command]
	}
	if len(w.removed) > 0 && len(e.Errors) > 0 {
		w.dropErrors(e)
	}
}

// judgeOnce notes the form in which a command is kept, which is the same wherever it stands.
// That is not counted as a mask, or entries that were stored with such commands would seem to break a rule.
func (w *withholding) judgeOnce(command string) verdict {
	v := w.judge(command)
	if _, known := w.commands[command]; !known {
		w.commands[command] = blank(command, v.input)
	}
	return v
}

func (w *withholding) step(step *entry.Step) {
	var v verdict
	switch {
	case step.Type == entry.StepCommand:
		v = w.judgeOnce(step.Command)
		step.Command = w.commands[step.Command]
		for _, text := range v.echoed {
			w.learnFrom(text)
		}
	case isOwnTool(step.Name) && step.Type != entry.StepAgent:
		v.own = true
		w.remove(&step.Input, false)
	case step.Type == entry.StepTool:
		v = w.tool(step)
	case w.hasInProject(step.Path) || w.hasInProject(step.From):
		if step.Type == entry.StepRead && step.Output == "" {
			return
		}
		v.exposure = content
		w.remove(&step.Diff, true)
		if step.Type == entry.StepEdit {
			w.remove(&step.Input, true)
		}
	}
	if v.own || v.exposure == content || listsEnvironment(step.Output) || !w.removeSections(step, v) {
		w.lossy = w.lossy || step.Flaw == entry.Cut && step.Output != ""
		w.remove(&step.Output, !v.own)
		step.Mark(entry.Withheld)
	}
}

// remove empties a text. If it is telling, its secrets are looked for in the rest of the entry.
func (w *withholding) remove(text *string, telling bool) {
	if *text == "" {
		return
	}
	if telling {
		w.learnFrom(*text)
	}
	w.removed, *text = append(w.removed, *text), ""
	w.count++
}

// removeSections takes out the parts of private files. It reports false if a part that should be there cannot be found.
func (w *withholding) removeSections(step *entry.Step, v verdict) (sure bool) {
	kept, output := w.withoutSections(step.Output, v.searches), step.Output
	if v.exposure > names && output != "" {
		mayHaveLostHeading := step.Flaw == entry.Cut && v.exposure == bySection
		if !w.stored && (mayHaveLostHeading || !strings.Contains(kept, maskedPath)) {
			return false
		}
	}
	if kept != output {
		step.Output = kept
		step.Mark(entry.Masked)
	}
	return true
}

func (w *withholding) withoutSections(text string, searched bool) string {
	parts := slices.DeleteFunc(w.privateSections(text, searched), func(sp span) bool { return strings.TrimSpace(text[sp.start:sp.end]) == maskedPath })
	for _, part := range parts {
		w.learnFrom(text[part.start:part.end])
		w.removed = append(w.removed, text[part.start:part.end])
	}
	kept, count := replace(text, parts)
	w.count += count
	return kept
}

var (
	isCommandKey = wordSet("command commands cmd script chars")
	// isTextKey knows the keys whose value is not a file, even if it reads as one.
	isTextKey = wordSet(`pattern regex query search text content contents body title description message subject prompt
		old_string new_string oldtext newtext exclude`)
)

// tool judges a tool's call by its input, of which only the names of private files stay if it has any.
func (w *withholding) tool(step *entry.Step) (v verdict) {
	var naming, script []string
	isOwn, inScript := false, false
	for line := range strings.SplitSeq(step.Input, "\n") {
		key, value, keyed := strings.Cut(line, ": ")
		isKey := keyed && all(key, isDotted)
		key = strings.ToLower(key[strings.LastIndexByte(key, '.')+1:])
		if isKey {
			inScript = isCommandKey(key)
		} else if !strings.HasPrefix(line, "*** ") && line != step.Input {
			key, value = "text", line
		} else if !keyed {
			key, value = "", line
		}
		switch {
		case inScript:
			script = append(script, value)
		case key == "code":
			v.exposure = max(v.exposure, when(w.codePrints(step.Input), content))
		case !isTextKey(key) && !strings.Contains(value, "  ") && (w.named(value) || w.hasInProject(value) && len(value) <= maxPathLen):
			naming = append(naming, line)
		}
		isOwn = isOwn || key == "server" && isOwnServer(value)
	}
	if len(script) > 0 {
		// A list may be lines of a script, or the words of one command.
		v = w.judge(strings.Join(script, "\n"))
		asWords := w.judge(strings.Join(script, " "))
		v.exposure, v.own, isOwn = max(v.exposure, asWords.exposure), v.own || asWords.own, isOwn || len(v.input)+len(asWords.input) > 0
	}
	if kept := strings.Join(naming, "\n"); isOwn || len(naming) > 0 {
		if v.exposure = content; kept != step.Input {
			w.remove(&step.Input, !isOwn && !v.own)
			step.Input = kept
		}
	} else if kept := w.withoutSections(step.Input, false); kept != step.Input {
		step.Input = kept
		step.Mark(entry.Masked)
	}
	v.searches = v.searches || anyOf(strings.Contains, strings.ToLower(step.Name), "search", "grep")
	return v
}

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
