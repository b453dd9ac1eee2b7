package redact

import (
	"strings"

	"github.com/git-diary/git-diary/entry"
)

var (
	isCommandKey = wordSet("command commands cmd script chars")
	// isTextKey knows the keys whose value is not a file, even if it reads as one.
	isTextKey = wordSet(`pattern regex query search text content contents body title description message subject prompt
		old_string new_string oldtext newtext exclude`)
)

// toolInput is what the lines of a tool's input say.
type toolInput struct {
	naming    []string // the lines that name a private file
	script    []string // for a shell
	hasCode   bool
	ownServer bool
}

func (f *privateFiles) readInput(input string) (in toolInput) {
	inScript := false
	for line := range strings.SplitSeq(input, "\n") {
		key, value, keyed := strings.Cut(line, ": ")
		switch {
		case keyed && all(key, isDotted):
			key = strings.ToLower(key[strings.LastIndexByte(key, '.')+1:])
			inScript = isCommandKey(key)
		case keyed && strings.HasPrefix(key, "*** "): // a file of a patch
		case line == input:
			key, value = "", line
		default: // a further line of a value
			key, value = "text", line
		}
		if inScript {
			in.script = append(in.script, value)
		} else if !isTextKey(key) && len(value) <= maxPathLen && (f.named(value) || f.hasInProject(value)) {
			in.naming = append(in.naming, line)
		}
		in.hasCode, in.ownServer = in.hasCode || key == "code", in.ownServer || key == "server" && isOwnServer(value)
	}
	return in
}

// tool judges a tool's call by its input, of which only the names of private files stay if it has any.
func (w *withholding) tool(step *entry.Step) verdict {
	in := w.readInput(step.Input)
	v := verdict{own: in.ownServer, searches: anyOf(strings.Contains, strings.ToLower(step.Name), "search", "grep")}
	losesInput := in.ownServer || len(in.naming) > 0
	// A list may be the lines of a script, or the words of one command.
	for _, separator := range [...]string{"\n", " "} {
		read := w.judge(strings.Join(in.script, separator))
		v.exposure, v.own, v.searches = max(v.exposure, read.exposure), v.own || read.own, v.searches || read.searches
		losesInput = losesInput || len(read.input) > 0
	}
	if losesInput || in.hasCode && w.codePrints(step.Input) {
		v.exposure = content
	}
	kept := strings.Join(in.naming, "\n")
	switch {
	case !losesInput:
		w.removeSectionsOf(step, &step.Input, false)
	case kept != step.Input:
		w.remove(&step.Input, !v.own)
		step.Input = kept
	}
	return v
}
