package jsonl

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// The limits that bound a reader's memory.
const (
	// MaxString is how much is kept of a string's start. Then come a notice and the string's end.
	MaxString = 4 << 20
	// MaxLine is the length, after such cuts, from which a line is bad.
	MaxLine = 32 << 20
	// CutNotice ends the notice in a string that was cut, which is worded like that of a step.
	CutNotice = " bytes cut …]"

	tailSize = 128 << 10
	// Past either of these a line is crowded: lists lose their further items, and strings keep only tailSize of each end.
	crowdedSize  = MaxLine - 2*MaxString
	crowdedItems = maxValues / 4
)

// IsCut reports whether a text is a string that was cut. An escape takes up to six bytes for one.
func IsCut(text string) bool {
	end := text[max(0, len(text)-2*tailSize):]
	// A search that starts with a rare byte is much the faster.
	return len(text) >= tailSize/6 && strings.Contains(end, "…]") && strings.Contains(end, CutNotice)
}

// longLine gathers a line that comes in pieces, and cuts its long strings and lists.
type longLine struct {
	text      []byte
	quotes    quotes
	shortened bool // a list has lost items

	start, room int    // where the open string begins in text, and how much more of it goes there
	tail        []byte // the latest of what did not
	dropped     int    // bytes between the two

	open     []byte // brackets
	items    int
	skipping int // the depth of the list whose items are being dropped, or 0
}

func (l *longLine) add(piece []byte) {
	for len(piece) > 0 && len(l.text) <= MaxLine {
		if !l.quotes.inside {
			l.addStructure(piece[0])
			piece = piece[1:]
			continue
		}
		end := l.quotes.skipString(piece)
		if l.skipping == 0 {
			l.addString(piece[:end])
		}
		if end == len(piece) {
			return
		}
		if l.skipping == 0 {
			l.endString()
		}
		piece = piece[end+1:]
	}
}

func (l *longLine) isCrowded() bool { return len(l.text) > crowdedSize || l.items > crowdedItems }

func (l *longLine) addStructure(c byte) {
	switch depth := len(l.open); c {
	case '"':
		l.quotes.inside, l.start, l.room = true, len(l.text)+1, MaxString
		if l.isCrowded() {
			l.room = tailSize
		}
	case '{', '[':
		if depth < MaxString {
			l.open = append(l.open, c)
		}
	case '}', ']':
		l.open = l.open[:max(0, depth-1)]
		if depth == l.skipping {
			l.skipping = 0
		}
	case ',':
		l.items++
		if l.skipping == 0 && l.isCrowded() && depth > 0 && l.open[depth-1] == '[' {
			l.skipping, l.shortened = depth, true
		}
	}
	if l.skipping == 0 {
		l.text = append(l.text, c)
	}
}

func (l *longLine) addString(part []byte) {
	kept := min(len(part), l.room)
	if len(l.text)+kept > cap(l.text) { // append would grow by small steps, and copy five times as much
		l.text = slices.Grow(l.text, max(kept, min(len(l.text), MaxString)))
	}
	l.text, l.room = append(l.text, part[:kept]...), l.room-kept
	l.tail = append(l.tail, part[kept:]...)
	if extra := len(l.tail) - tailSize; extra > 0 {
		l.tail, l.dropped = slices.Delete(l.tail, 0, extra), l.dropped+extra
	}
}

func (l *longLine) endString() {
	tail := l.tail
	if l.dropped > 0 {
		end, from := len(l.text)-1, longestEscape
		for end > l.start && !isBoundary(l.text, end) {
			end--
		}
		for from < len(tail) && !isBoundary(tail, from) {
			from++
		}
		l.text = fmt.Appendf(l.text[:end], `\n[… %d%s\n`, len(l.text)-end+l.dropped+from, CutNotice)
		tail = tail[from:]
	}
	l.text = append(append(l.text, tail...), '"')
	l.tail, l.dropped = l.tail[:0], 0
}

const longestEscape = len(`\u0000`)

// isBoundary reports whether the bytes before a place show it to be in no escape and no character.
func isBoundary(text []byte, i int) bool {
	if text[i] == '\\' {
		return text[i-1] != '\\'
	}
	return utf8.RuneStart(text[i]) && bytes.IndexByte(text[max(0, i-longestEscape+1):i], '\\') < 0
}

// skipString returns where in a piece the open string's last quote is, or the piece's length.
func (q *quotes) skipString(piece []byte) int {
	from := 0
	if q.escaped {
		from, q.escaped = 1, false
	}
	for {
		end := len(piece)
		if n := bytes.IndexByte(piece[from:], '"'); n >= 0 {
			end = from + n
		}
		isEscaped := (end-from-len(bytes.TrimRight(piece[from:end], `\`)))%2 == 1
		switch {
		case end == len(piece):
			q.escaped = isEscaped
			return end
		case !isEscaped:
			q.inside = false
			return end
		}
		from = end + 1
	}
}
