package redact

import "slices"

// view is one way to read a text that holds terminal codes.
type view struct {
	text string
	cuts cuts
}

// cuts say where a view leaves something out.
type cuts struct {
	joints  []int // in the view
	removed []int // by joint: the bytes left out up to there
}

// viewsOf returns s without its codes; then with a blank for each move of the
// cursor, if there is one; then the texts that codes carry, if any do.
func viewsOf(s string, codes []terminalCode) []view {
	if len(codes) == 0 {
		return nil
	}
	var joined, spaced, carried viewBuilder
	moves := slices.ContainsFunc(codes, func(code terminalCode) bool { return code.moves })
	copied := 0
	for _, code := range append(codes, terminalCode{start: len(s)}) {
		joined.add(s[copied:code.start], copied)
		if moves {
			spaced.add(s[copied:code.start], copied)
		}
		if code.moves {
			spaced.add(" ", code.start)
		}
		if code.textStart < code.textEnd {
			carried.add(s[code.textStart:code.textEnd]+"\n", code.textStart)
		}
		copied = code.end
	}
	var views []view
	for _, b := range [...]viewBuilder{joined, spaced, carried} {
		if len(b.text) > 0 {
			views = append(views, view{string(b.text), b.cuts})
		}
	}
	return views
}

type viewBuilder struct {
	text []byte
	cuts
}

func (b *viewBuilder) add(piece string, origin int) {
	b.joints, b.removed = append(b.joints, len(b.text)), append(b.removed, origin-len(b.text))
	b.text = append(b.text, piece...)
}

// origin returns where the view's byte at i stands in the whole text.
func (c cuts) origin(i int) int {
	before, _ := slices.BinarySearch(c.joints, i+1)
	if before == 0 {
		return i
	}
	return i + c.removed[before-1]
}

// restore moves a view's spans to the whole text. The codes within a span go with it.
func (c cuts) restore(spans []span) []span {
	for i, sp := range spans {
		if sp.start < sp.end {
			spans[i].start, spans[i].end = c.origin(sp.start), c.origin(sp.end-1)+1
		}
	}
	return spans
}

// readings returns s as it is written, and each view of it.
func readings(s string) []string {
	texts := []string{s}
	for _, v := range viewsOf(s, scanText(view{text: s}).codes) {
		texts = append(texts, v.text)
	}
	return texts
}
