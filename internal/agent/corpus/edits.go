package corpus

import (
	"fmt"
	"slices"
	"strings"
)

// splice replaces the lines of a file from start up to end.
type splice struct {
	start, end int
	lines      []string
}

func (g *generator) noteEdit() {
	g.file.isEdited = true
	if !slices.Contains(g.marker.Files, g.file.path) {
		g.marker.Files = append(g.marker.Files, g.file.path)
	}
}

// write creates a file.
func (g *generator) write() call {
	g.touched = append(g.touched, g.newFile(5))
	g.noteEdit()
	path, content := quote(g.fullPath()), quote(joinLines(g.file.lines))
	return call{
		name: "Write", input: fmt.Sprintf(`{"file_path":%s,"content":%s}`, path, content), output: "File created successfully at: " + g.fullPath(),
		detail: fmt.Sprintf(`{"type":"create","filePath":%s,"content":%s,"structuredPatch":[],"originalFile":null}`, path, content),
	}
}

// edit changes the file in focus.
func (g *generator) edit() call {
	f, s := g.file, g.drawSplice()
	original := joinLines(f.lines)
	if !f.isEdited {
		f.before = original
	}
	g.noteEdit()

	// The tool takes only a text that the file has once.
	from, to := s.start, s.end
	for from == to || strings.Index(original, joinLines(f.lines[from:to])) != strings.LastIndex(original, joinLines(f.lines[from:to])) {
		from, to = max(0, from-1), min(len(f.lines), to+1)
	}
	path, old := quote(g.fullPath()), quote(joinLines(f.lines[from:to]))
	replacement := quote(joinLines(slices.Concat(f.lines[from:s.start], s.lines, f.lines[s.end:to])))
	copies := g.bulk(func() string {
		return fmt.Sprintf(`"oldString":%s,"newString":%s,"originalFile":%s,`, old, replacement, quote(original))
	})
	patch := g.hunk(s)
	f.lines = slices.Replace(f.lines, s.start, s.end, s.lines...)
	return call{
		name: "Edit", input: fmt.Sprintf(`{"replace_all":false,"file_path":%s,"old_string":%s,"new_string":%s}`, path, old, replacement),
		output: "The file " + g.fullPath() + " has been updated successfully.",
		detail: fmt.Sprintf(`{"filePath":%s,%s"structuredPatch":[%s],"userModified":false,"replaceAll":false}`, path, copies, patch),
	}
}

// drawSplice adds a function, or replaces, adds or removes whole statements. A long file stops growing.
func (g *generator) drawSplice() splice {
	const long = 1200
	f := g.file
	starts := g.statements()
	isLong := len(f.lines) > long
	if len(starts) == 0 || !isLong && g.chance(0.12) {
		return splice{len(f.lines), len(f.lines), splitLines(g.say(f.rule("declaration")))}
	}
	start := starts[g.IntN(len(starts))]
	s := splice{start: start, end: start}
	for range g.rank(6) {
		if slices.Contains(starts, s.end) {
			s.end = g.statementEnd(s.end)
		}
	}
	added := 1 + g.rank(11)
	if isLong {
		s.end, added = max(s.end, g.statementEnd(start)), 1
	}
	for range added {
		s.lines = append(s.lines, splitLines(g.say(f.rule("statement")))...)
	}
	// A diff shows no line as changed that both ends have.
	for s.start < s.end && len(s.lines) > 0 && f.lines[s.end-1] == s.lines[len(s.lines)-1] {
		s.end, s.lines = s.end-1, s.lines[:len(s.lines)-1]
	}
	if s.start == s.end && len(s.lines) == 0 {
		return g.drawSplice()
	}
	return s
}

// statements returns the lines at which one starts, directly in a function.
func (g *generator) statements() (starts []int) {
	inFunction := false
	for i, line := range g.file.lines {
		inFunction = inFunction || strings.HasPrefix(line, g.project.language.opener)
		if inFunction && g.startsStatement(line) && !strings.HasPrefix(strings.TrimSpace(line), "return") {
			starts = append(starts, i)
		}
	}
	return starts
}

func (g *generator) startsStatement(line string) bool {
	rest, indented := strings.CutPrefix(line, g.project.language.indent)
	return indented && !strings.ContainsAny(rest[:1], " \t}")
}

func (g *generator) statementEnd(start int) int {
	lines, end := g.file.lines, start+1
	for end < len(lines) && strings.HasPrefix(lines[end], g.project.language.indent) && !g.startsStatement(lines[end]) {
		end++
	}
	return end
}

// hunk is a splice as an item of structuredPatch, where Claude Code shows each leading tab as two spaces.
// The tabs stay if there is no originalFile to take them from.
func (g *generator) hunk(s splice) string {
	const context = 3
	lines := g.file.lines
	from, to := max(0, s.start-context), min(len(lines), s.end+context)
	var rows []string
	add := func(sign string, lines []string) {
		for _, line := range lines {
			if !g.options.Lean {
				text := strings.TrimLeft(line, "\t")
				line = strings.Repeat("  ", len(line)-len(text)) + text
			}
			rows = append(rows, quote(sign+line))
		}
	}
	add(" ", lines[from:s.start])
	add("-", lines[s.start:s.end])
	add("+", s.lines)
	add(" ", lines[s.end:to])
	return fmt.Sprintf(`{"oldStart":%d,"oldLines":%d,"newStart":%[1]d,"newLines":%[3]d,"lines":[%s]}`,
		from+1, to-from, to-from-(s.end-s.start)+len(s.lines), strings.Join(rows, ","))
}
