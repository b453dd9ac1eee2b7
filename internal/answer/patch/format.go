package patch

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// write adds an edit in git's format. No step knows a file's mode, so a new file is not executable.
func write(b *strings.Builder, edit entry.Step) {
	from, to := quote("a/"+cmp.Or(edit.From, edit.Path)), quote("b/"+edit.Path)
	header := "diff --git " + from + " " + to + "\n"
	switch {
	case edit.From != "" && edit.From != edit.Path:
		header += "rename from " + quote(edit.From) + "\nrename to " + quote(edit.Path) + "\n"
	case edit.Change == entry.Created:
		header, from = header+"new file mode 100644\n", "/dev/null"
	case edit.Change == entry.Deleted:
		header, to = header+"deleted file mode 100644\n", "/dev/null"
	case edit.Diff == "":
		return
	}
	b.WriteString(header)
	if edit.Diff != "" {
		b.WriteString("--- " + from + "\n+++ " + to + "\n" + edit.Diff)
	}
}

// quote writes a path as C would, unless nothing in it could be misread.
func quote(path string) string {
	var b strings.Builder
	for _, c := range []byte(path) {
		switch {
		case c == '"' || c == '\\':
			b.WriteString(`\` + string(c))
		case c < ' ' || c == 0x7f:
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	if b.Len() == len(path) && !strings.Contains(path, " ") {
		return path
	}
	return `"` + b.String() + `"`
}

// areHunks reports whether a diff is whole hunks and nothing else. A teammate's could else pose as the patch of another file.
func areHunks(diff string) bool {
	oldLeft, newLeft := 0, 0
	for line := range strings.Lines(diff) {
		switch inHunk := oldLeft > 0 || newLeft > 0; {
		case strings.HasPrefix(line, `\ `):
		case !inHunk:
			ranges := strings.Fields(line)
			if len(ranges) < 4 || ranges[0] != "@@" || ranges[3] != "@@" {
				return false
			}
			oldLeft, newLeft = countOf(ranges[1], "-"), countOf(ranges[2], "+")
		case line[0] == ' ', line == "\n":
			oldLeft, newLeft = oldLeft-1, newLeft-1
		case line[0] == '-':
			oldLeft--
		case line[0] == '+':
			newLeft--
		default:
			return false
		}
		if oldLeft < 0 || newLeft < 0 || !strings.HasSuffix(line, "\n") {
			return false
		}
	}
	return oldLeft == 0 && newLeft == 0
}

// countOf returns the number of lines in a range such as "-3,4", or -1.
func countOf(span, sign string) int {
	numbers, signed := strings.CutPrefix(span, sign)
	first, count, _ := strings.Cut(numbers, ",")
	_, badFirst := strconv.ParseUint(first, 10, 31)
	n, badCount := strconv.ParseUint(cmp.Or(count, "1"), 10, 31)
	if !signed || badFirst != nil || badCount != nil {
		return -1
	}
	return int(n)
}
