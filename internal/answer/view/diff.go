package view

import (
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	// contextPieces is about eight words, each with the space after it.
	contextPieces = 16
	// firstCode is above the surrogates, which would not survive in a string.
	firstCode = 0xe000
)

// WordDiff prints what changed between two texts, word by word, with a little
// context. Without colour it writes [-old-]{+new+}. Equal texts print nothing.
func WordDiff(w io.Writer, before, after string, style term.Style) error {
	if before == after {
		return nil
	}
	passages := diffWords(splitWords(before), splitWords(after))
	var b strings.Builder
	for i, part := range passages {
		switch part.op {
		case diffmatchpatch.DiffDelete:
			b.WriteString(highlight(part.pieces, "[-", "-]", style.Red, style))
		case diffmatchpatch.DiffInsert:
			b.WriteString(highlight(part.pieces, "{+", "+}", style.Green, style))
		case diffmatchpatch.DiffEqual:
			b.WriteString(surroundings(part.pieces, i > 0, i < len(passages)-1, style))
		}
	}
	_, err := io.WriteString(w, strings.TrimRight(b.String(), "\n")+"\n")
	return err
}

// splitWords cuts text into words and the runs of space between them.
func splitWords(text string) (pieces []string) {
	start, inSpace := 0, false
	for i, r := range text {
		if i > 0 && unicode.IsSpace(r) != inSpace {
			pieces, start = append(pieces, text[start:i]), i
		}
		inSpace = unicode.IsSpace(r)
	}
	if start < len(text) {
		pieces = append(pieces, text[start:])
	}
	return pieces
}

// A passage is words that were all kept, all removed or all added.
type passage struct {
	op     diffmatchpatch.Operation
	pieces []string
}

// diffWords gives each distinct piece a character, since those are what the library compares.
func diffWords(before, after []string) (passages []passage) {
	codes := map[string]rune{}
	var pieces []string
	encode := func(text []string) []rune {
		encoded := make([]rune, len(text))
		for i, piece := range text {
			if codes[piece] == 0 {
				codes[piece], pieces = firstCode+rune(len(pieces)), append(pieces, piece)
			}
			encoded[i] = codes[piece]
		}
		return encoded
	}
	from, to := encode(before), encode(after)
	if firstCode+len(pieces) > unicode.MaxRune {
		return []passage{{diffmatchpatch.DiffDelete, before}, {diffmatchpatch.DiffInsert, after}}
	}
	for _, diff := range diffmatchpatch.New().DiffMainRunes(from, to, false) {
		next := passage{op: diff.Type}
		for _, code := range diff.Text {
			next.pieces = append(next.pieces, pieces[code-firstCode])
		}
		passages = append(passages, next)
	}
	return joinNeighbors(passages)
}

// joinNeighbors makes one passage of those that only a space separates, so that
// a rewritten phrase reads as a phrase.
func joinNeighbors(passages []passage) (joined []passage) {
	removed, added := passage{op: diffmatchpatch.DiffDelete}, passage{op: diffmatchpatch.DiffInsert}
	for i, next := range passages {
		between := i > 0 && i < len(passages)-1 && slices.Equal(next.pieces, []string{" "})
		if next.op == diffmatchpatch.DiffEqual && !between {
			joined = append(joined, removed, added, next)
			removed.pieces, added.pieces = nil, nil
			continue
		}
		if next.op != diffmatchpatch.DiffInsert {
			removed.pieces = append(removed.pieces, next.pieces...)
		}
		if next.op != diffmatchpatch.DiffDelete {
			added.pieces = append(added.pieces, next.pieces...)
		}
	}
	return slices.DeleteFunc(append(joined, removed, added), func(p passage) bool { return len(p.pieces) == 0 })
}

// highlight keeps the brackets around a change of spacing, which no colour would show.
func highlight(pieces []string, open, shut string, paint func(string) string, style term.Style) string {
	text := cleanText(pieces)
	if !style.Color || strings.TrimSpace(text) == "" {
		text = open + text + shut
	}
	return paint(text)
}

// surroundings keeps the ends of unchanged text that touch a change.
func surroundings(pieces []string, afterChange, beforeChange bool, style term.Style) string {
	gap := style.Dim("…")
	switch {
	case len(pieces) <= contextPieces:
	case !afterChange:
		return gap + " " + cleanText(pieces[len(pieces)-contextPieces:])
	case !beforeChange:
		return cleanText(pieces[:contextPieces]) + " " + gap
	case len(pieces) > 3*contextPieces:
		return cleanText(pieces[:contextPieces]) + "\n" + gap + "\n" + cleanText(pieces[len(pieces)-contextPieces:])
	}
	return cleanText(pieces)
}

func cleanText(pieces []string) string {
	return term.Clean(strings.Join(pieces, ""))
}
