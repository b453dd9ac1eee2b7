// Package clip shortens text, and never cuts inside a character. [Bytes],
// [Runes], [UTF16] and [Columns] return the longest beginning of a text that
// fits a limit. None of them repairs text that is not UTF-8.
package clip

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Cut keeps what fits the limit, and adds the ending if that is not all:
//
//	clip.Cut(text, 400, clip.Runes, "…")
func Cut(text string, limit int, unit func(string, int) string, ending string) string {
	if kept := unit(text, limit); len(kept) < len(text) {
		return kept + ending
	}
	return text
}

// Middle cuts a text of more than limit runes to its first head and last tail runes, with gap between them.
func Middle(text string, limit, head, tail int, gap string) string {
	length := utf8.RuneCountInString(text)
	if length <= limit {
		return text
	}
	return Runes(text, head) + gap + text[len(Runes(text, length-tail)):]
}

// Bytes counts the bytes of UTF-8.
func Bytes(text string, limit int) string {
	end := min(max(limit, 0), len(text))
	for 0 < end && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// Runes counts code points.
func Runes(text string, limit int) string {
	return head(text, limit, func(rune) int { return 1 })
}

// UTF16 counts as JavaScript does, and with it most web services.
func UTF16(text string, limit int) string {
	return head(text, limit, utf16.RuneLen)
}

func head(text string, limit int, size func(rune) int) string {
	for i, r := range text {
		limit -= size(r)
		if limit < 0 {
			return text[:i]
		}
	}
	return text
}

// Columns counts a terminal's cells, and keeps together what is drawn as one character.
func Columns(text string, limit int) string {
	rest, state := text, -1
	for rest != "" {
		_, after, columns, next := uniseg.FirstGraphemeClusterInString(rest, state)
		limit -= columns
		if limit < 0 {
			break
		}
		rest, state = after, next
	}
	return text[:len(text)-len(rest)]
}

// OneLine turns each run of spacing and control characters into one space.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// gap stands where [Ends] has cut.
const gap = "\n[… %d bytes cut …]\n"

// Ends keeps the start and the end of a text of more than limit bytes, in whole lines where it can, around
// a notice. The notice counts what an earlier one did, if that is cut out too.
func Ends(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	room := max(0, limit-len(gap)-16) / 2
	start, from := strings.TrimSuffix(Start(text, room), "\n"), len(text)-room
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	if line := strings.IndexByte(text[from-1:], '\n'); line >= 0 && line < room/2 {
		from += line
	}
	middle := text[len(start):from]
	size := len(middle)
	if at := strings.Index(middle, gap[:strings.IndexByte(gap, '%')]); at >= 0 {
		var earlier int
		if _, err := fmt.Sscanf(Bytes(middle[at:], 64), gap, &earlier); err == nil {
			size += earlier - len(fmt.Sprintf(gap, earlier))
		}
	}
	return start + fmt.Sprintf(gap, size) + text[from:]
}

// Start is [Bytes] in whole lines, unless that would lose more than half.
func Start(text string, limit int) string {
	kept := Bytes(text, limit)
	if end := strings.LastIndexByte(kept, '\n') + 1; len(kept) < len(text) && end > limit/2 {
		return kept[:end]
	}
	return kept
}
