package redact

import (
	"iter"
	"unicode/utf8"
)

// keywordIndex finds many keywords in one pass, whatever their ASCII case. It
// is an Aho-Corasick automaton, with a column for each ASCII byte that they
// use. The other bytes share columns, to keep the table small.
type keywordIndex struct {
	keywords []string
	column   [256]uint8
	next     []uint16 // by state and column
	ending   [][]int  // by state: the keywords that end there
	final    []bool   // by state: whether any does
}

const columnBits = 7

func newKeywordIndex(keywords []string) *keywordIndex {
	const shared = 16
	x := &keywordIndex{keywords: keywords}
	for c := utf8.RuneSelf; c < len(x.column); c++ {
		x.column[c] = uint8(1 + c%shared)
	}
	columns, size := uint8(shared), 1
	for _, keyword := range keywords {
		size += len(keyword)
		for _, c := range []byte(keyword) {
			if x.column[c] == 0 {
				columns++
				x.column[c] = columns
			}
		}
	}
	for c := byte('a'); c <= 'z'; c++ {
		x.column[c-'a'+'A'] = x.column[c]
	}
	x.next, x.ending, x.final = make([]uint16, size<<columnBits), make([][]int, size), make([]bool, size)

	states := uint16(0)
	for i, keyword := range keywords {
		state := uint16(0)
		for _, c := range []byte(keyword) {
			to := &x.row(state)[x.column[c]]
			if *to == 0 {
				states++
				*to = states
			}
			state = *to
		}
		x.ending[state] = append(x.ending[state], i)
	}

	fallback := make([]uint16, states+1)
	queue := make([]uint16, 1, states+1)
	for i := 0; i < len(queue); i++ {
		state := queue[i]
		x.final[state] = len(x.ending[state]) > 0
		row, fallbackRow := x.row(state), x.row(fallback[state])
		for column, to := range row[:columns+1] {
			if to == 0 {
				row[column] = fallbackRow[column]
				continue
			}
			if state != 0 {
				fallback[to] = fallbackRow[column]
				x.ending[to] = append(x.ending[to], x.ending[fallback[to]]...)
			}
			queue = append(queue, to)
		}
	}
	return x
}

func (x *keywordIndex) row(state uint16) []uint16 {
	return x.next[int(state)<<columnBits:][:1<<columnBits]
}

// in yields each keyword in s, by its number, with the position of its end.
func (x *keywordIndex) in(s string) iter.Seq2[int, int] {
	return func(yield func(keyword, end int) bool) {
		next, final, state := x.next, x.final, 0
		for i := range len(s) {
			state = int(next[state<<columnBits|int(x.column[s[i]])])
			if !final[state] {
				continue
			}
			for _, keyword := range x.ending[state] {
				if endsWith(s[:i+1], x.keywords[keyword]) && !yield(keyword, i+1) {
					return
				}
			}
		}
	}
}

// endsWith compares the bytes that the automaton cannot tell apart.
func endsWith(s, keyword string) bool {
	s = s[len(s)-len(keyword):]
	for i := range len(keyword) {
		if !isASCII(keyword[i]) && s[i] != keyword[i] {
			return false
		}
	}
	return true
}
