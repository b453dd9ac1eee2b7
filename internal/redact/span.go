package redact

import (
	"cmp"
	"slices"
	"strings"
)

// span is a stretch of text and the mask that takes its place.
type span struct {
	start, end int
	mask       string
}

var masks = [...]string{Mask, maskedPath, redactedText}

// replace puts each span's mask in its place, and counts the places. Spans
// that touch become one, under the mask of the widest rule among them.
func replace(s string, spans []span) (string, int) {
	spans = slices.DeleteFunc(spans, func(sp span) bool { return sp.start >= sp.end || withinMask(s, sp) })
	if len(spans) == 0 {
		return s, 0
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })

	var out strings.Builder
	copied, count := 0, 0
	for i := 0; i < len(spans); count++ {
		merged := spans[i]
		for i++; i < len(spans) && spans[i].start <= merged.end; i++ {
			merged.end = max(merged.end, spans[i].end)
			if len(spans[i].mask) > len(merged.mask) {
				merged.mask = spans[i].mask
			}
		}
		out.WriteString(s[copied:merged.start])
		out.WriteString(merged.mask)
		copied = merged.end
	}
	out.WriteString(s[copied:])
	return out.String(), count
}

// withinMask reports whether sp covers nothing but a mask, or part of one.
func withinMask(s string, sp span) bool {
	for _, mask := range masks {
		if sp.end-sp.start <= len(mask) &&
			strings.Contains(s[max(0, sp.end-len(mask)):min(len(s), sp.start+len(mask))], mask) {
			return true
		}
	}
	return false
}
