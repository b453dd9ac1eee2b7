package editor

import (
	"strconv"
	"strings"
)

// Patch returns what a unified diff does to each file, whose path loses strip leading folders.
func Patch(diff string, strip int) (outputs []Output) {
	lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	isHeader := func(i int) bool {
		return i+2 < len(lines) && strings.HasPrefix(lines[i], "--- ") && strings.HasPrefix(lines[i+1], "+++ ") && strings.HasPrefix(lines[i+2], "@@")
	}
	for i := 0; i < len(lines); {
		if !isHeader(i) {
			i++
			continue
		}
		out := Output{Path: patchedPath(lines[i+1], strip), InPlace: patchedPath(lines[i], 0) != ""}
		for i += 2; i < len(lines) && strings.HasPrefix(lines[i], "@@"); {
			var before, after strings.Builder
			for i++; i < len(lines) && !isHeader(i) && strings.Contains(` +-\`, first(lines[i])); i++ {
				sign := first(lines[i])
				if sign != "+" && sign != `\` {
					before.WriteString(lines[i][len(sign):] + "\n")
				}
				if sign != "-" && sign != `\` {
					after.WriteString(lines[i][len(sign):] + "\n")
				}
			}
			out.Rewrites = append(out.Rewrites, Rewrite{Old: before.String(), New: after.String(), Whole: !out.InPlace && before.Len() == 0})
		}
		if out.Path != "" {
			outputs = append(outputs, out)
		}
	}
	return outputs
}

func first(line string) string { return line[:min(len(line), 1)] }

func patchedPath(header string, strip int) string {
	path, _, _ := strings.Cut(strings.TrimSuffix(header[len("+++ "):], "\r"), "\t")
	if unquoted, err := strconv.Unquote(path); err == nil {
		path = unquoted
	}
	if path == "/dev/null" {
		return ""
	}
	parts := strings.SplitN(path, "/", max(strip, 0)+1)
	return parts[len(parts)-1]
}
