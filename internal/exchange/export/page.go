package export

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-diary/git-diary/internal/store/index"
)

// A page is a day's Markdown file. Each entry stands between two comments, and all else is the user's.
const (
	markerStart = "<!-- git-diary "
	blockEnd    = markerStart + "end -->"
)

var blockPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^` + markerStart + `([0-9a-f]{16}) (\S+) ([0-9a-f]{8}) -->[ \t]*\r?\n`)
})

// part is an entry's block or, without an id, a stretch of the user's text.
type part struct {
	id, start string
	text      string
	edited    bool // by the user, so it is theirs now
}

type page []part

// checksum ignores spacing, which editors change.
func checksum(body string) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(strings.Fields(body), " "))))
}

func parsePage(text string) (p page) {
	starts := blockPattern().FindAllStringSubmatchIndex(text, -1)
	done := 0
	for i, at := range starts {
		limit := len(text)
		if i+1 < len(starts) {
			limit = starts[i+1][0]
		}
		body, after, closed := strings.Cut(text[at[1]:limit], blockEnd)
		end := limit - len(strings.TrimLeft(after, "\r\n"))
		p = append(p, part{text: text[done:at[0]]}, part{
			id: text[at[2]:at[3]], start: text[at[4]:at[5]], text: text[at[0]:end], edited: !closed || checksum(body) != text[at[6]:at[7]],
		})
		done = end
	}
	return append(p, part{text: text[done:]})
}

func (p page) String() string {
	var b strings.Builder
	for _, part := range p {
		b.WriteString(part.text)
	}
	return b.String()
}

// put adds an entry in the order of time, or brings it up to date. It reports whether the page shows it as it is now.
func (p *page) put(item index.Item, body, newline string) bool {
	body = strings.ReplaceAll(strings.TrimSpace(body), markerStart, "<!--\u00a0git-diary ")
	block := part{id: item.ID, start: item.Time.UTC().Format(time.RFC3339)}
	block.text = fmt.Sprintf("%s%s %s %s -->\n\n%s\n\n%s\n\n", markerStart, block.id, block.start, checksum(body), body, blockEnd)
	block.text = strings.ReplaceAll(block.text, "\n", newline)
	if i := slices.IndexFunc(*p, func(old part) bool { return old.id == item.ID }); i >= 0 {
		if !(*p)[i].edited {
			(*p)[i] = block
		}
		return !(*p)[i].edited
	}
	if i := slices.IndexFunc(*p, func(old part) bool { return old.start > block.start }); i >= 0 {
		*p = slices.Insert(*p, i, block)
		return true
	}
	for tail := p.tail(); tail != "" && !strings.HasSuffix(tail, newline+newline); tail += newline {
		*p = append(*p, part{text: newline})
	}
	*p = append(*p, block)
	return true
}

func (p page) tail() string {
	for _, part := range slices.Backward(p) {
		if part.text != "" {
			return part.text
		}
	}
	return ""
}

// remove takes an entry out, unless the user has written in it.
func (p *page) remove(id string) (removed bool) {
	*p = slices.DeleteFunc(*p, func(old part) bool { return old.id == id && !old.edited })
	return !slices.ContainsFunc(*p, func(old part) bool { return old.id == id })
}

// dayChange is what a batch does to one page.
type dayChange struct {
	day   string
	items []index.Item
	gone  []string
	kept  []string // the ids of blocks that the user has edited, once it is applied
}

func (b batch) days() (changes []*dayChange) {
	byDay := map[string]*dayChange{}
	of := func(day string) *dayChange {
		if byDay[day] == nil {
			byDay[day] = &dayChange{day: day}
		}
		return byDay[day]
	}
	for _, item := range b.items {
		change := of(b.ledger.dayOf(item))
		change.items = append(change.items, item)
	}
	for _, id := range b.gone {
		change := of(b.ledger.copies[id].day)
		change.gone = append(change.gone, id)
	}
	for _, day := range slices.Sorted(maps.Keys(byDay)) {
		changes = append(changes, byDay[day])
	}
	return changes
}

func (c *dayChange) apply(text string, render func(index.Item) string) page {
	p, newline := parsePage(text), "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	c.kept = nil
	for _, id := range c.gone {
		if !p.remove(id) {
			c.kept = append(c.kept, id)
		}
	}
	for _, item := range c.items {
		if !p.put(item, render(item), newline) {
			c.kept = append(c.kept, item.ID)
		}
	}
	return p
}

// note enters a change that has been saved.
func (c *dayChange) note(ledger *Ledger) error {
	for _, id := range c.gone {
		ledger.arrived[id] = true
	}
	err := ledger.noteIDs(removed, slices.DeleteFunc(c.gone, func(id string) bool { return slices.Contains(c.kept, id) })...)
	if err == nil {
		err = ledger.noteItems(sent, c.items...)
	}
	if err == nil {
		err = ledger.noteEdited(c.kept)
	}
	return err
}
