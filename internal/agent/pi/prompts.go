package pi

import (
	"cmp"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// typed returns what the user entered. A session holds only what Pi made of it.
func typed(content jsonl.Value) string {
	sent := transcript.Text(content)
	text := strings.TrimSpace(cmp.Or(transcript.Invoked(sent), withoutFiles(withoutSkill(sent))))
	if text != "" {
		return text
	}
	for _, part := range content.Items() {
		if part.Get("type").Is("image") {
			return "[image]"
		}
	}
	return ""
}

func withoutSkill(text string) string {
	const closer = "\n</skill>"
	rest, isSkill := strings.CutPrefix(text, `<skill name="`)
	skill, body, named := strings.Cut(rest, `" location="`)
	end := strings.LastIndex(body, closer)
	if !isSkill || !named || end < 0 {
		return text
	}
	return "/skill:" + skill + " " + strings.TrimSpace(body[end+len(closer):])
}

// withoutFiles puts back @PATH for each file that was named on the command line.
func withoutFiles(text string) string {
	const opener, closer = `<file name="`, "</file>\n"
	before, rest, _ := strings.Cut(text, opener)
	end := strings.LastIndex(rest, closer)
	isAbsolute := strings.HasPrefix(rest, "/") || strings.Index(rest, `:\`) == 1
	if end < 0 || !isAbsolute {
		return text
	}
	var names strings.Builder
	for file := range strings.SplitSeq(rest[:end], closer+opener) {
		path, _, _ := strings.Cut(file, `">`)
		names.WriteString("@" + path + " ")
	}
	return before + names.String() + rest[end+len(closer):]
}
