package source

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Stripped is the line without what a formatter adds or drops when it breaks lines anew,
// comment signs among them.
func (l *Line) Stripped() string {
	if l.bare == nil {
		l.bare = new(strings.Map(func(r rune) rune {
			if strings.ContainsRune(`(){},;"\#*> `, r) {
				return -1
			}
			return r
		}, strings.ReplaceAll(l.Key.text, "//", "")))
	}
	return *l.bare
}

// Unwrapped is the text of some lines without their layout. Its zero value is empty.
type Unwrapped struct {
	text  strings.Builder
	pairs [256][4]uint64 // for each byte, those that follow it somewhere
}

// Add puts a line at the end.
func (u *Unwrapped) Add(l *Line) {
	from := max(u.text.Len(), 1)
	u.text.WriteString(l.Stripped())
	for text, i := u.text.String(), from; i < len(text); i++ {
		u.pairs[text[i-1]][text[i]/64] |= 1 << (text[i] % 64)
	}
}

// Has reports whether a line's text is a part of it.
func (u *Unwrapped) Has(l *Line) bool {
	part := l.Stripped()
	for i := 1; i < len(part); i++ {
		if u.pairs[part[i-1]][part[i]/64]&(1<<(part[i]%64)) == 0 {
			return false
		}
	}
	return strings.Contains(u.text.String(), part)
}

// opening is the first text from a line on, across line breaks. It finds the places at which a piece may begin.
type opening [4]byte

func openingAt(lines []*Line, i, end int) (text opening) {
	for n := 0; i < end && n < len(text); i++ {
		n += copy(text[n:], lines[i].Stripped())
	}
	return text
}

// rewraps returns the pieces of free lines in a gap that hold the same text with other line breaks, in b's order.
func (c *comparison) rewraps(g gap) (pieces []gap) {
	places := map[opening][]int{}
	for i := g.a0; i < g.a1; i++ {
		if !c.used[i] && c.a[i].Stripped() != "" {
			text := openingAt(c.a, i, g.a1)
			places[text] = append(places[text], i)
		}
	}
	next := g.a0
	for j := g.b0; j < g.b1 && len(places) > 0; j++ {
		if c.origins[j].To > 0 || c.b[j].Stripped() == "" {
			continue
		}
		if piece, found := c.rewrapAt(g, places[openingAt(c.b, j, g.b1)], j, next); found {
			text := openingAt(c.b, j, g.b1)
			places[text] = slices.DeleteFunc(places[text], func(i int) bool { return i == piece.a0 })
			pieces, next, j = append(pieces, piece), piece.a1, piece.b1-1
		}
	}
	return pieces
}

// rewrapAt tries some places of a against one of b: first those from next on.
func (c *comparison) rewrapAt(g gap, places []int, j, next int) (gap, bool) {
	const most = 200
	first, _ := slices.BinarySearch(places, next)
	for n := range min(len(places), most) {
		piece, agrees := c.agree(g, places[(first+n)%len(places)], j)
		oneToOne := piece.a1-piece.a0 == 1 && piece.b1-piece.b0 == 1
		if agrees && calls(c.a[piece.a0:piece.a1]) == calls(c.b[j:piece.b1]) && (!oneToOne || sameButForEnds(c.a[piece.a0], c.b[j])) {
			return piece, true
		}
	}
	return gap{}, false
}

// calls counts the empty parentheses, which no formatter adds.
func calls(lines []*Line) (n int) {
	for _, line := range lines {
		n += strings.Count(line.Key.text, "()")
	}
	return n
}

// agree follows both sides from a line of each until they next end a line together.
func (c *comparison) agree(g gap, i, j int) (piece gap, agrees bool) {
	piece = gap{a0: i, a1: i + 1, b0: j, b1: j + 1}
	a, b := c.a[i].Stripped(), c.b[j].Stripped()
	for {
		n := min(len(a), len(b))
		if a[:n] != b[:n] {
			return piece, false
		}
		switch a, b = a[n:], b[n:]; {
		case a == "" && b == "":
			return piece, true
		case a == "" && piece.a1 < g.a1 && !c.used[piece.a1]:
			a, piece.a1 = c.a[piece.a1].Stripped(), piece.a1+1
		case b == "" && piece.b1 < g.b1 && c.origins[piece.b1].To == 0:
			b, piece.b1 = c.b[piece.b1].Stripped(), piece.b1+1
		default:
			return piece, false
		}
	}
}

var optional = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\((\w+)\)(=>)|,([)\]}])|\\(")`) })

// sameButForEnds reports whether two lines that are not equal differ only in brackets that
// went to the next line, or in signs that are a matter of style. Any other bracket has a meaning.
func sameButForEnds(a, b *Line) bool {
	core := func(l *Line) string {
		return strings.TrimRight(strings.TrimLeft(optional().ReplaceAllString(l.Key.text, "$1$2$3$4"), "{}"), "{}),;")
	}
	return a.Key != b.Key && core(a) == core(b)
}

// join pairs the lines of a piece: each of b with those of a that hold its text.
func (c *comparison) join(piece gap, moved bool) {
	a, b := c.a[piece.a0:piece.a1], c.b[piece.b0:piece.b1]
	rewrap := !slices.EqualFunc(a, b, func(x, y *Line) bool { return x.Key == y.Key })
	for i := range a {
		c.used[piece.a0+i] = true
	}
	i, left := -1, 0 // a line of a, and how much of its text is still to come
	for j, line := range b {
		from := j
		if rewrap {
			from = i
			if left == 0 && line.Stripped() != "" {
				from++
			}
			for left -= len(line.Stripped()); left < 0; left += len(a[i].Stripped()) {
				i++
			}
		} else {
			i = j
		}
		c.origins[piece.b0+j] = Origin{From: piece.a0 + from, To: piece.a0 + i + 1, Moved: moved, Rewrap: rewrap}
	}
}

// attachBrackets gives the lines of brackets that rewrapped text still lacks the origin of the line before them.
// Those that come after it on both sides are paired.
func (c *comparison) attachBrackets() {
	lacking, counted := 0, 0 // closing brackets; and how far a is counted
	follows := false         // only brackets have come since such text
	isFreeBracket := func() bool { return counted < len(c.a) && !c.used[counted] && isBrackets(c.a[counted]) }
	for j, line := range c.b {
		switch o := c.origins[j]; {
		case o.Rewrap:
			lacking, follows = lacking+line.Depth(), true
			if goesOn := j > 0 && c.origins[j-1].Rewrap && o.From == c.origins[j-1].To-1; !goesOn && o.From != counted {
				lacking, counted = line.Depth(), o.From
			}
			for ; counted < o.To || lacking != 0 && isFreeBracket(); counted++ {
				lacking -= c.a[counted].Depth()
			}
		case o.To == 0 && lacking != 0 && isBrackets(line):
			lacking += line.Depth()
			c.origins[j] = c.origins[j-1]
			c.origins[j].From = c.origins[j].To - 1
		case o.To == 0 && follows && isFreeBracket() && c.a[counted].Key == line.Key:
			c.join(gap{a0: counted, a1: counted + 1, b0: j, b1: j + 1}, c.origins[j-1].Moved)
			counted++
		default:
			lacking, follows = 0, false
		}
	}
}

func isBrackets(l *Line) bool { return !l.Blank() && l.Stripped() == "" }

// Depth is how many more brackets the line opens than it closes.
func (l *Line) Depth() int {
	text := l.Key.text
	return strings.Count(text, "(") + strings.Count(text, "{") - strings.Count(text, ")") - strings.Count(text, "}")
}
