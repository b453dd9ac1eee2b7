package redact

import (
	"slices"
	"strings"
)

const maxRowLen = 1000

// lineAround returns the start and end of the line at i, unless it is too long for a table.
func (t *scan) lineAround(i int) (line word, ok bool) {
	line = word{t.skipBack(i, maxRowLen, isInLine), t.skip(i, maxRowLen, isInLine)}
	return line, line.end-line.start < maxRowLen
}

func (t *scan) lineBelow(line word) (next word, ok bool) {
	if t.has(line.end, "\r\n") {
		line.end++
	}
	if line.end >= len(t.text) {
		return word{}, false
	}
	return t.lineAround(line.end + 1)
}

func (t *scan) lineAbove(line word) (previous word, ok bool) {
	if line.start == 0 {
		return word{}, false
	}
	if t.has(line.start-2, "\r\n") {
		line.start--
	}
	return t.lineAround(line.start - 1)
}

// cells splits a line. Two blanks stand for any wider gap.
func (t *scan) cells(line word, separator string) []word {
	var cells []word
	at := line.start
	for cell := range strings.SplitSeq(t.spell(line), separator) {
		start, end := trimSpan(t.text, at, at+len(cell))
		if start < end || separator != "  " {
			cells = append(cells, t.unquote(word{start, end}))
		}
		at += len(cell) + len(separator)
	}
	return cells
}

func isRule(line string) bool {
	return len(line) >= 3 && strings.Trim(line, " \t-=+|:─━═┼├┤┬┴┌┐└┘╭╮╰╯╞╡╪┡┩╇│") == ""
}

// table masks the cells beside or below a secret's name.
func (t *scan) table(b binding) {
	if b.start < t.tableEnd {
		return
	}
	line, ok := t.lineAround(b.start)
	t.tableEnd = line.end
	if !ok {
		return
	}
	for _, separator := range [...]string{"│", "┃", "|", "\t", "  ", ",", ";"} {
		if !strings.Contains(strings.TrimSpace(t.spell(line)), separator) {
			continue
		}
		cells := t.cells(line, separator)
		if !t.columns(line, cells, separator) && !oneOf(separator[0], ",;") {
			t.row(line, cells, separator)
		}
		return
	}
}

func (t *scan) classifyCell(cell word) nameKind {
	name := t.spell(cell)
	if len(name) > 40 || strings.Count(name, " ") > 2 || strings.ContainsAny(name, `=:(){}"'/.,$`) {
		return notSecret
	}
	return max(classifyName(name), classifyLabel(name))
}

// row masks the cell that follows a secret's name.
func (t *scan) row(line word, cells []word, separator string) {
	cells = slices.DeleteFunc(cells, func(cell word) bool { return cell.start == cell.end })
	isDrawn := !isBlank(separator[0])
	// The fields of a struct are aligned too, but indented.
	if len(cells) < 2 || !isDrawn && cells[0].start > line.start {
		return
	}
	t.maskCell(cells[1], t.classifyCell(cells[0]), len(cells) == 2)
}

// columns masks the cells below secrets' names, and reports whether the line is such a header.
func (t *scan) columns(header word, names []word, separator string) bool {
	kinds := make([]nameKind, len(names))
	isCSV := oneOf(separator[0], ",;")
	for i, name := range names {
		isListItem := name.start == name.end && isCSV
		isSentence := isLower(t.at(name.start)) && isBlank(separator[0]) && some(t.spell(name), isBlank)
		if isListItem || isSentence || strings.ContainsAny(t.spell(name), `0123456789=:{}"*&/`) {
			return false
		}
		kinds[i] = t.classifyCell(name)
	}
	if slices.Max(kinds) < tokenName {
		return false
	}
	line, ok := t.lineBelow(header)
	ruled := ok && isRule(t.spell(line))
	// In a list of names and values, the first column holds names, and a rule may follow any row.
	isList := !isCSV && (kinds[0] >= tokenName || !isBlank(separator[0]))
	if !ruled && isList || ruled && t.followsRow(header, separator) {
		return false
	}
	separator = strings.ReplaceAll(separator, "┃", "│")
	for ; ok; line, ok = t.lineBelow(line) {
		if isRule(t.spell(line)) {
			continue
		}
		cells := t.cells(line, separator)
		if len(cells) != len(names) {
			break
		}
		for i, cell := range cells {
			t.maskCell(cell, kinds[i], ruled)
		}
		// A row of an unruled table may yet be a name and a value.
		if !ruled && slices.ContainsFunc(cells, func(cell word) bool { return t.classifyCell(cell) >= tokenName }) {
			break
		}
		t.tableEnd = line.end
	}
	return true
}

// followsRow reports whether another row stands before a line, perhaps with a rule between.
func (t *scan) followsRow(line word, separator string) bool {
	for lines := 0; lines < 2 && line.start > 0; lines++ {
		line, _ = t.lineAbove(line)
		if !isRule(t.spell(line)) {
			return strings.Contains(t.spell(line), separator)
		}
	}
	return false
}

// maskCell masks a secret. Where the table leaves no doubt, a password may be a plain word.
func (t *scan) maskCell(cell word, kind nameKind, sure bool) {
	value := t.spell(cell)
	if kind < tokenName || isPlaceholder(value) || isExpression(value) || some(value, isBlank) {
		return
	}
	isPlainWord := sure && len(value) >= 4 && !isOrdinaryWord(value) && !isLocation(value)
	isPassword := kind == passwordName && (isPasswordLike(value) || isPlainWord)
	if isPassword || isRandom(value, 16) || isUUID(value) {
		t.mask(cell.start, cell.end)
	}
}
