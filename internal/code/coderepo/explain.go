package coderepo

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/shell"
	"github.com/git-diary/git-diary/internal/text/shell/editor"
	"github.com/git-diary/git-diary/internal/text/source"
)

const (
	maxExplaining = 64 << 20 // bytes that are searched for one file
	hashingCost   = 64
	patternCost   = 8 // for each byte
)

func (c *comparison) affords(cost int) bool {
	c.left -= cost
	return c.left >= 0
}

// explain says which of the new lines the commands' text accounts for, and whether one of those could hardly be chance.
func (c *comparison) explain(before []*source.Line, hidden map[*source.Line]hiddenLine, origins []source.Origin, isNew []bool) (explained []bool, telling bool) {
	spelled, derived := c.replay(slices.Concat(before, c.lines(c.trail.lines[:c.byTools])))
	made := slices.Concat(spelled, derived)
	isMade, isDerived := source.KeysOf(made), source.KeysOf(derived)
	var places []int
	var news []*source.Line
	for i, line := range c.after {
		if isNew[i] {
			places, news = append(places, i), append(news, line)
		}
	}
	explained = make([]bool, len(c.after))
	// A formatter may have run since.
	for n, origin := range source.Moves(made, news, 1, func(*source.Line) bool { return true }) {
		line := news[n]
		explained[places[n]] = origin.Kept() || isMade.Has(line.Key)
		telling = telling || isDerived.Has(line.Key) || isMade.Has(line.Key) && !line.Everyday()
	}
	for _, g := range gaps(before, origins) {
		telling = c.explainByParts(g, hidden, isNew, explained) || telling
	}
	return explained, telling
}

// replay returns the lines that the commands spell out, and those that their replacements make of any line.
func (c *comparison) replay(before []*source.Line) (spelled, derived []*source.Line) {
	spelled = c.lines(spelledLines(c.rewrites))
	if c.computed {
		spelled = append(spelled, c.table.Split(strings.Join(c.texts, "\n"))...)
	}
	text, isMet := textOfLines(before), map[*source.Line]bool{}
	var pool []*source.Line // each line that the file may have held
	add := func(lines []*source.Line) {
		for _, line := range lines {
			if !isMet[line] {
				isMet[line], pool = true, append(pool, line)
			}
		}
	}
	add(before)
	for _, rewrite := range c.rewrites {
		if !rewrite.Replaces() {
			text += rewrite.New + "\n"
			add(c.table.Split(rewrite.New))
			continue
		}
		var made []*source.Line
		for _, line := range pool {
			if after := c.apply(rewrite, line.Text); after != line.Text && line.Text[:min(len(line.Text), 1)] != "\x00" {
				made = append(made, c.table.Split(after)...)
			}
		}
		if after := c.apply(rewrite, text); after != text {
			text, made = after, append(made, slices.DeleteFunc(c.table.Split(after), func(line *source.Line) bool { return isMet[line] })...)
		}
		derived = append(derived, made...)
		add(made)
	}
	return spelled, derived
}

func (c *comparison) apply(rewrite shell.Rewrite, text string) string {
	const longest = 2 * maxCountedSize
	cost, places := len(text)+1, 1
	switch {
	case c.left < 0:
		return text
	case rewrite.Pattern != nil:
		cost *= patternCost + len(rewrite.Pattern.String())/patternCost
		if rewrite.All {
			places = len(rewrite.Pattern.FindAllStringIndex(text, -1))
		}
	case rewrite.All:
		places = strings.Count(text, rewrite.Old)
	}
	groups := strings.Count(rewrite.New, "${")
	if grown := len(text) + places*len(rewrite.New); !c.affords(cost) || grown > longest || rewrite.Pattern != nil && groups*len(text) > 4*longest {
		return text
	}
	return rewrite.Apply(text)
}

// gap is where the lines from:to of a text stand in the place of others.
type gap struct {
	from, to int
	gone     []*source.Line
}

func gaps(before []*source.Line, origins []source.Origin) (found []gap) {
	from, next := 0, 0
	for i, origin := range append(slices.Clone(origins), source.Origin{From: len(before), To: len(before) + 1}) {
		if !origin.Kept() || origin.Moved {
			continue
		}
		if from < i && next < origin.From {
			found = append(found, gap{from, i, before[next:origin.From]})
		}
		from, next = i+1, origin.To
	}
	return found
}

// explainByParts accounts for lines that a command has only changed, where what they were, or where it put its text,
// is not known: they stand in the place of as many others, and hold what it puts in. It reports whether there were any.
func (c *comparison) explainByParts(g gap, hidden map[*source.Line]hiddenLine, isNew, explained []bool) (found bool) {
	room := len(g.gone)
	hasHidden := slices.ContainsFunc(g.gone, func(line *source.Line) bool { return hidden[line].marker != nil })
	for i := g.from; i < g.to && room > 0; i++ {
		if !isNew[i] || explained[i] {
			continue
		}
		fits := func(r shell.Rewrite) bool {
			applies := r.Replaces() && hasHidden && (r.Path != "" || r.Pattern != nil) || !r.Replaces() && !r.Whole && r.Path != ""
			return applies && c.affords(len(r.New)+len(c.after[i].Text)) && c.holdsPart(c.after[i].Text, r)
		}
		if slices.ContainsFunc(c.rewrites, fits) {
			explained[i], found, room = true, true, room-1
		}
	}
	return found
}

func (c *comparison) holdsPart(line string, r shell.Rewrite) bool {
	const telling = 4 // bytes
	pieces := []string{r.New}
	if r.Pattern != nil {
		pieces = editor.Pieces(r.New)
	}
	text := strings.Join(pieces, "")
	if first, _, isLong := strings.Cut(text, "\n"); isLong {
		first, last := strings.TrimSpace(first), strings.TrimSpace(text[strings.LastIndex(text, "\n"):])
		line = strings.TrimSpace(line)
		return len(first) >= telling && strings.HasSuffix(line, first) || len(last) >= telling && strings.HasPrefix(line, last)
	}
	for _, piece := range pieces {
		var holds bool
		if _, line, holds = strings.Cut(line, piece); !holds {
			return false
		}
	}
	return len(strings.TrimSpace(text)) >= telling || r.Path != "" && c.alone && (r.Replaces() || text != "")
}
