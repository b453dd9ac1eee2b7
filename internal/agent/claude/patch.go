package claude

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// patch is the diff that Claude Code shows. It has two spaces for each tab that indents a line, and no
// carriage returns. For a large file a result has nothing else.
type patch []hunk

type hunk struct {
	oldLine, newLine int
	rows             []string // each with its sign
}

func patchOf(detail jsonl.Value) (p patch) {
	for _, item := range detail.Get("structuredPatch").Items() {
		h := hunk{oldLine: max(1, int(item.Get("oldStart").Int())), newLine: max(1, int(item.Get("newStart").Int()))}
		for _, row := range item.Get("lines").Texts() {
			if row != "" {
				h.rows = append(h.rows, strings.TrimSuffix(row, "\r"))
			}
		}
		p = append(p, h)
	}
	return p
}

// count gives an edit the lines that Claude Code showed as added and removed, if it showed any.
func (p patch) count(edit *agent.Edit) {
	if len(p) > 0 {
		edit.Added, edit.Removed = nil, 0
	}
	for _, h := range p {
		for _, row := range h.rows {
			transcript.PatchLine(edit, row)
		}
	}
}

// hasTabs reports whether the patch is one that has kept its tabs.
func (p patch) hasTabs() bool {
	return slices.ContainsFunc(p, func(h hunk) bool {
		return slices.ContainsFunc(h.rows, func(row string) bool { return strings.HasPrefix(row[1:], "\t") })
	})
}

// shown returns a line as a patch has it.
func shown(line string) string {
	line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	rest := strings.TrimLeft(line, "\t")
	if len(rest) == len(line) {
		return line
	}
	return strings.Repeat("  ", len(line)-len(rest)) + rest
}

// leads reports whether the patch, if there is one, agrees that one text became another.
func (p patch) leads(before, after string) bool {
	oldLine, newLine := 1, 1
	for _, h := range p {
		before, after = skipLines(before, h.oldLine-oldLine), skipLines(after, h.newLine-newLine)
		oldLine, newLine = h.oldLine, h.newLine
		for _, row := range h.rows {
			if row[0] == ' ' || row[0] == '-' {
				if !startsWith(before, row[1:]) {
					return false
				}
				before, oldLine = skipLines(before, 1), oldLine+1
			}
			if row[0] == ' ' || row[0] == '+' {
				if !startsWith(after, row[1:]) {
					return false
				}
				after, newLine = skipLines(after, 1), newLine+1
			}
		}
	}
	return len(p) == 0 || strings.Count(before, "\n") == strings.Count(after, "\n") || before == "" || after == ""
}

func startsWith(text, line string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return text != "" && shown(first) == shown(line)
}

func skipLines(text string, count int) string {
	for ; count > 0 && text != ""; count-- {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}

// indents tells how the lines of a patch are really indented, from texts that have them too.
type indents struct {
	real   map[string]string // by the line as shown; "" if two differ
	starts []string          // of lines whose end is not known
	tabs   bool              // some line has one
	hidden bool              // the edit changed indentation in a way that a patch does not show
}

func (n *indents) learn(text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		key := shown(line)
		if !strings.HasPrefix(key, "  ") {
			continue
		}
		n.tabs = n.tabs || line[0] == '\t'
		if known, has := n.real[key]; has && known != line {
			line = ""
		}
		n.real[key] = line
	}
}

// learnSwaps minds that a swap may begin and end within a line.
func (n *indents) learnSwaps(swaps []transcript.Swap, p patch) {
	own := indents{real: map[string]string{}}
	for _, swap := range swaps {
		for _, text := range []string{swap.Old, swap.New} {
			n.learn(text)
			own.learn(text)
			n.starts = append(n.starts, text[strings.LastIndexByte(text, '\n')+1:])
		}
	}
	for _, line := range own.real {
		n.hidden = n.hidden || line == ""
	}
	for _, h := range p {
		for _, row := range h.rows {
			if row[0] != '-' {
				continue
			}
			line, isSure := n.restore(row[1:])
			for _, swap := range swaps {
				oldFirst, _, _ := strings.Cut(swap.Old, "\n")
				newFirst, _, _ := strings.Cut(swap.New, "\n")
				if lead, _, has := strings.Cut(line, oldFirst); has && isSure && !slices.Contains(n.starts, lead+newFirst) {
					n.starts = append(n.starts, lead+newFirst)
				}
			}
		}
	}
}

// restore returns a line as the file has it, or else a guess.
func (n *indents) restore(line string) (restored string, isSure bool) {
	if !strings.HasPrefix(line, "  ") {
		return line, true
	}
	known, has := n.real[line]
	if known != "" {
		return known, true
	}
	for _, start := range n.starts {
		if rest, fits := strings.CutPrefix(line, shown(start)); fits && !has && strings.TrimSpace(start) != "" {
			return start + rest, true
		}
	}
	if !n.tabs {
		return line, false
	}
	depth := (len(line) - len(strings.TrimLeft(line, " "))) / 2
	return strings.Repeat("\t", depth) + line[2*depth:], false
}

// restored makes an edit of the patch. It leaves out context that is in doubt, as long as git can do without.
func (p patch) restored(path string, lines *indents, crlf bool) agent.Edit {
	edit := agent.Edit{Path: path, Change: entry.Modified}
	var diff strings.Builder
	isVerbatim := p.hasTabs()
	for _, h := range p {
		h.rows = slices.Clone(h.rows)
		sure := make([]bool, len(h.rows))
		for i, row := range h.rows {
			line, isSure := row[1:], true
			if !isVerbatim {
				line, isSure = lines.restore(line)
			}
			h.rows[i], sure[i] = row[:1]+line, isSure && !strings.Contains(line, "\uFFFD") && !jsonl.IsCut(line)
		}
		h, isExact := h.trimmed(sure)
		if !isExact || lines.hidden && !isVerbatim {
			edit.Flaw = entry.Excerpt
		}
		h.write(&diff, crlf)
	}
	edit.Diff = diff.String()
	return edit
}

func (h hunk) trimmed(sure []bool) (trimmed hunk, isExact bool) {
	isChange := func(row string) bool { return row[0] == '+' || row[0] == '-' }
	start, end := slices.IndexFunc(h.rows, isChange), len(h.rows)
	if start < 0 {
		return h, false
	}
	for !isChange(h.rows[end-1]) {
		end--
	}
	// Git takes a hunk with no context after it for the end of the file.
	if slices.Contains(sure[start:min(end+1, len(sure))], false) {
		return h, false
	}
	for start > 0 && sure[start-1] {
		start--
	}
	for end < len(sure) && sure[end] {
		end++
	}
	return hunk{h.oldLine + start, h.newLine + start, h.rows[start:end]}, true
}

func (h hunk) write(diff *strings.Builder, crlf bool) {
	counts := map[byte]int{}
	for _, row := range h.rows {
		counts[row[0]]++
	}
	diff.WriteString(transcript.HunkHeader(h.oldLine, counts[' ']+counts['-'], h.newLine, counts[' ']+counts['+']))
	for i, row := range h.rows {
		diff.WriteString(row)
		isLast := row[0] == '\\' || i+1 < len(h.rows) && h.rows[i+1][0] == '\\'
		if crlf && !isLast {
			diff.WriteByte('\r')
		}
		diff.WriteByte('\n')
	}
}
