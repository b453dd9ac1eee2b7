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

// dayEdit is what a batch does to one page.
type dayEdit struct {
	day   string
	items []index.Item
	gone  []string
	kept  []string // the ids of blocks that the user has edited, once it is applied
}

func (b batch) days() []*dayEdit {
	byDay := map[string]*dayEdit{}
	of := func(day string) *dayEdit {
		if byDay[day] == nil {
			byDay[day] = &dayEdit{day: day}
		}
		return byDay[day]
	}
	for _, item := range b.items {
		edit := of(b.ledger.dayOf(item))
		edit.items = append(edit.items, item)
	}
	for _, id := range b.gone {
		edit := of(b.ledger.copies[id].day)
		edit.gone = append(edit.gone, id)
	}
	return slices.SortedFunc(maps.Values(byDay), func(a, b *dayEdit) int { return strings.Compare(a.day, b.day) })
}

func (d *dayEdit) apply(text string, render func(index.Item) string) page {
	p, newline := parsePage(text), "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	d.kept = nil
	for _, id := range d.gone {
		p = slices.DeleteFunc(p, func(old part) bool { return old.id == id && !old.edited })
		if slices.ContainsFunc(p, func(old part) bool { return old.id == id }) {
			d.kept = append(d.kept, id)
		}
	}
	for _, item := range d.items {
		if !p.put(item, render(item), newline) {
			d.kept = append(d.kept, item.ID)
		}
	}
	return p
}

// note enters an edit that has been saved.
func (d *dayEdit) note(ledger *Ledger) error {
	for _, id := range d.gone {
		ledger.arrived[id] = true
	}
	err := ledger.noteIDs(removed, slices.DeleteFunc(d.gone, func(id string) bool { return slices.Contains(d.kept, id) })...)
	if err == nil {
		err = ledger.noteItems(sent, d.items...)
	}
	if err == nil {
		err = ledger.noteEdited(d.kept)
	}
	return err
}
