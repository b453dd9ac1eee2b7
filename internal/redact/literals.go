package redact

import (
	"iter"
	"slices"
)

// minLiteral is the length of the shortest text that [literals] finds.
const minLiteral = 3

// literals finds any of many texts in one pass. The zero value is empty.
type literals struct {
	texts   map[string]bool
	lengths map[string][]int // by their first bytes
	filter  *[1 << 16 / 64]uint64
}

func startOf(s string) uint16 {
	return uint16((uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16) * 0x9e3779b1 >> 16)
}

func (l *literals) add(texts ...string) {
	for _, text := range texts {
		if l.texts == nil {
			*l = literals{map[string]bool{}, map[string][]int{}, new([1 << 16 / 64]uint64)}
		}
		l.texts[text] = true
		if len(text) >= minLiteral && !slices.Contains(l.lengths[text[:minLiteral]], len(text)) {
			l.lengths[text[:minLiteral]] = append(l.lengths[text[:minLiteral]], len(text))
			l.filter[startOf(text)/64] |= 1 << (startOf(text) % 64)
		}
	}
}

func (l *literals) has(text string) bool { return l.texts[text] }

// in yields the bounds of each place where one of the texts stands in s.
func (l *literals) in(s string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for i := 0; l.filter != nil && i+minLiteral <= len(s); i++ {
			if start := startOf(s[i:]); l.filter[start/64]&(1<<(start%64)) == 0 {
				continue
			}
			for _, length := range l.lengths[s[i:i+minLiteral]] {
				if i+length <= len(s) && l.texts[s[i:i+length]] && !yield(i, i+length) {
					return
				}
			}
		}
	}
}
