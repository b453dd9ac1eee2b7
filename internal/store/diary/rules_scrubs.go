package diary

import (
	"slices"
	"sync"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// scrubs are texts that stay masked, with the hashes of the code lines that hold them.
type scrubs struct {
	orders   []*orders.Order
	texts    []redact.Fingerprint
	lines    map[string]bool
	redactor func() *redact.Redactor
	each     func() []*scrubs // one for each order
}

func scrubsIn(books ...*orders.Book) *scrubs {
	var list []*orders.Order
	for _, book := range books {
		list = append(list, book.Of(orders.Scrub)...)
	}
	return scrubsOf(list...)
}

func scrubsOf(list ...*orders.Order) *scrubs {
	s := &scrubs{orders: list, lines: map[string]bool{}}
	for _, order := range list {
		s.texts = append(s.texts, order.Texts...)
		for _, hash := range order.Lines {
			s.lines[hash] = true
		}
	}
	s.redactor = sync.OnceValue(func() *redact.Redactor {
		redactor, _ := redact.New(redact.Rules{Scrubbed: s.texts}) // only a rule can fail to compile
		return redactor
	})
	s.each = sync.OnceValue(func() (each []*scrubs) {
		return lists.Map(list, func(order *orders.Order) *scrubs { return scrubsOf(order) })
	})
	return s
}

func (s *scrubs) holds(e *entry.Entry) bool {
	hasLine := func(file entry.File) bool { return slices.ContainsFunc(file.LineHashes, s.hasLine) }
	return len(s.texts) > 0 && !isEnvelope(e) && (slices.ContainsFunc(e.Files, hasLine) || s.redactor().HoldsScrubbed(e))
}

func (s *scrubs) hasLine(hash string) bool { return s.lines[hash] }

// dropLines takes out the hashes that could confirm a guess at a scrubbed text.
func (s *scrubs) dropLines(e *entry.Entry) {
	for i, file := range e.Files {
		if slices.ContainsFunc(file.LineHashes, s.hasLine) {
			e.Files[i].LineHashes = slices.DeleteFunc(slices.Clone(file.LineHashes), s.hasLine)
		}
	}
}

// mask returns a copy of an entry without the texts. One that speaks of a text
// loses all its hashes, unless it is known which of its lines hold that.
func (s *scrubs) mask(e *entry.Entry) *entry.Entry {
	unchecked := func(one *scrubs) bool {
		return !slices.Contains(one.orders[0].Checked, e.ID) && one.redactor().HoldsScrubbed(e)
	}
	masked := remask(e, s.redactor())
	s.dropLines(masked)
	if len(e.Files) > 0 && slices.ContainsFunc(s.each(), unchecked) {
		for i := range masked.Files {
			masked.Files[i].LineHashes = nil
		}
	}
	return masked
}

// remask returns a copy of a stored entry under further rules.
func remask(e *entry.Entry, redactor *redact.Redactor) *entry.Entry {
	masked := e.Clone()
	// A title that was cut from the prompt may end in the middle of a match.
	masked.Title = ""
	derived := IsRecordedTurn(e) || describe.Title(masked) == e.Title
	if !derived {
		masked.Title = e.Title
	}
	redactor.Entry(masked)
	if derived {
		masked.Title = describe.Title(masked)
	}
	return masked
}
