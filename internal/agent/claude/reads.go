package claude

import (
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// readNote is where the transcript shows some of a file.
type readNote struct {
	Path uint64 `json:"path"`
	Line int64  `json:"line"`
}

func (p *parser) read(t *thread, call *transcript.Call, content jsonl.Value) {
	path := call.Step.Path
	p.State.Reads = noted(p.State.Reads, readNote{transcript.Hash(path), p.Line.At}, maxFileNotes)
	if !call.Input.Exists() {
		return
	}
	if text, isWhole := wholeFile(transcript.Text(content)); isWhole {
		t.Saw(call, path, text)
	}
}

// wholeFile takes the numbers off the lines that Read shows, if they are all of the file.
func wholeFile(shown string) (text string, isWhole bool) {
	const mostLines, longestLine = 2000, 2000 // where Read stops
	const warning = "<system-reminder>Warning: the file exists but "
	if transcript.HasPrefix(shown, warning+"the contents are empty", warning+"is shorter than the provided offset (1)") {
		return "", true
	}
	var b strings.Builder
	b.Grow(len(shown))
	count := 0
	for rest := shown; rest != ""; {
		row, after, _ := strings.Cut(rest, "\n")
		number, line := unnumbered(row)
		if number == 0 && count > 0 {
			remark := strings.ToLower(strings.TrimSpace(rest))
			isPartial := strings.Contains(remark, "truncat") || strings.Contains(remark, "partial")
			return b.String(), !isPartial && (remark == "" || strings.HasPrefix(remark, "<system-reminder>"))
		}
		count++
		if number != count || count == mostLines || len(line) >= longestLine {
			return "", false
		}
		if count > 1 {
			b.WriteByte('\n')
		}
		b.WriteString(line)
		rest = after
	}
	return b.String(), count > 0
}

// unnumbered splits "   12→text" or "12\ttext". The number is 0 for any other line.
func unnumbered(row string) (number int, line string) {
	row = strings.TrimLeft(row, " ")
	rest := strings.TrimLeft(row, "0123456789")
	number, _ = strconv.Atoi(row[:len(row)-len(rest)]) // without digits it is 0
	for _, mark := range []string{"\t", "→"} {
		if line, marked := strings.CutPrefix(rest, mark); marked {
			return number, line
		}
	}
	return 0, ""
}

// linesSeen gathers the lines of a file that its latest reads show.
func (p *parser) linesSeen(path string) *indents {
	lines := &indents{real: map[string]string{}}
	for _, note := range p.State.Reads {
		if note.Path != transcript.Hash(path) {
			continue
		}
		for _, block := range spoken(jsonl.At(p.Path, note.Line)).Get("message").Get("content").Items() {
			for row := range strings.Lines(transcript.Text(block.Get("content"))) {
				_, line := unnumbered(row)
				lines.learn(line)
			}
		}
	}
	return lines
}
