package memory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Limits on what is stored, in characters and items.
const (
	maxText    = 500
	maxSummary = 2000
	maxLabel   = 100 // a context or a keyword
	maxLabels  = 20
)

// ErrFull is a category that has reached its cap.
var ErrFull = errors.New("full")

// ErrCategory is a category that the caller did not set up.
var ErrCategory = errors.New("unknown category")

// Change is a request to [Service.Save].
type Change struct {
	Category string
	// ID names a stored preference, as pref001 or likes/pref001, which is then
	// confirmed, and rewritten if there is a Text. Without it one is added.
	ID       string
	Text     string
	Contexts []string // added to those it has
	Session  string   // where it came from

	Force           bool // add it although a similar one is there
	ReplaceContexts bool
	KeepCount       bool // a correction, not a confirmation
}

// Saved is the outcome of a [Change].
type Saved struct {
	Preference
	Similar []Match `json:"similar,omitempty"` // in any category; one may say the opposite
	Used    int     `json:"used"`              // places taken in its category
	Max     int     `json:"max"`
}

// NearlyFull reports whether four fifths of the category's places are taken.
func (s Saved) NearlyFull() bool { return s.Used*5 >= s.Max*4 }

// DuplicateError refuses a new preference that resembles one of its category.
type DuplicateError struct {
	Matches []Match // the best five of the category, then of the others
}

func (e *DuplicateError) Error() string {
	return "something similar is already stored: " + describe(e.Matches)
}

func describe(matches []Match) string {
	list := lists.Map(matches, func(m Match) string { return fmt.Sprintf("%s %s (%d%%)", flatten(m.Name()), quote(m.Text), m.Score) })
	return strings.Join(list, ", ")
}

func (s *Service) apply(m *Memory, c Change, now time.Time) (Saved, error) {
	text, err := s.clean("the text", c.Text, maxText)
	if err != nil {
		return Saved{}, err
	}
	saved := Saved{Max: s.options.MaxPreferences}
	var p Preference
	if c.ID == "" {
		if saved.Similar, err = s.admit(m, c, text); err != nil {
			return Saved{}, err
		}
		p = Preference{Category: c.Category, Count: 1, Created: now, CreatedBy: c.Session}
	} else {
		stored, err := m.find(c.Category, c.ID)
		if err != nil {
			return Saved{}, err
		}
		p = *stored
		if !c.KeepCount {
			p.Count++
		}
	}
	if c.ReplaceContexts {
		p.Contexts = nil
	}
	if p.Contexts, err = s.addLabels("context", p.Contexts, c.Contexts); err != nil {
		return Saved{}, err
	}
	p.Text, p.Updated, p.UpdatedBy = cmp.Or(text, p.Text), later(p.Updated, now), c.Session
	if c.ID == "" {
		p = m.Add(p)
	} else {
		*m.preference(p.Name()) = p
	}
	saved.Preference, saved.Used = p, m.used(p.Category)
	return saved, nil
}

// admit decides whether a new preference may be added, and returns those like it.
func (s *Service) admit(m *Memory, c Change, text string) ([]Match, error) {
	if err := s.checkCategory(c.Category); err != nil {
		return nil, err
	}
	if text == "" {
		return nil, errors.New("a new preference needs a text")
	}
	if used := m.used(c.Category); used >= s.options.MaxPreferences {
		return nil, fmt.Errorf("%s is %w (%d/%d): forget or rewrite one of its preferences",
			c.Category, ErrFull, used, s.options.MaxPreferences)
	}
	matches := m.similar(c.Category, text)
	if !c.Force && len(matches) > 0 && matches[0].Category == c.Category {
		return nil, &DuplicateError{Matches: matches}
	}
	return matches, nil
}

func (s *Service) checkCategory(name string) error {
	names := lists.Map(s.options.Categories, func(c Category) string { return c.Name })
	if !slices.Contains(names, name) {
		return fmt.Errorf("%w %.40q: use one of %s", ErrCategory, name, strings.Join(names, ", "))
	}
	return nil
}

// find takes an id with or without its category. An empty category is any.
func (m *Memory) find(category, id string) (*Preference, error) {
	var names []string
	for _, p := range m.Preferences {
		if (id == p.ID || id == p.Name()) && (category == "" || category == p.Category) {
			names = append(names, p.Name())
		}
	}
	switch len(names) {
	case 0:
		return nil, fmt.Errorf("preference %.60q %w", id, ErrNotFound)
	case 1:
		return m.preference(names[0]), nil
	}
	return nil, fmt.Errorf("%q could be %s: name one of them", id, flatten(strings.Join(names, " or ")))
}

// clean masks a text and makes one line of it.
func (s *Service) clean(what, text string, limit int) (string, error) {
	if n := utf8.RuneCountInString(text); n > limit {
		return "", fmt.Errorf("%s has %d characters, and the limit is %d: shorten it", what, n, limit)
	}
	return flatten(s.options.Mask(text)), nil
}

// addLabels returns a new list, in order and without repeats.
func (s *Service) addLabels(what string, labels, more []string) ([]string, error) {
	labels = slices.Clone(labels)
	for _, label := range more {
		label, err := s.clean("a "+what, label, maxLabel)
		if err != nil {
			return nil, err
		}
		if label == "" || slices.Contains(labels, label) {
			continue
		}
		labels = append(labels, label)
		if len(labels) > maxLabels {
			return nil, fmt.Errorf("the limit is %d %ss: replace them with fewer", maxLabels, what)
		}
	}
	return labels, nil
}

func flatten(text string) string { return clip.OneLine(strings.ToValidUTF8(text, "\uFFFD")) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Threshold is the [Similarity] from which a new preference counts as a
// possible duplicate. Opposites can score 100, so nothing is merged on it.
const Threshold = 70

const maxMatches = 5

// Match is a stored preference that resembles a text.
type Match struct {
	Preference
	Score int `json:"score"`
}

// Similarity is the token-set ratio of two texts, from 0 to 100: it ignores
// case, punctuation and the order and repetition of words.
func Similarity(a, b string) int {
	first, second := wordSet(a), wordSet(b)
	if len(first) == 0 || len(second) == 0 {
		return 0
	}
	shared, onlyFirst := split(first, second)
	_, onlySecond := split(second, first)
	spell := func(rest []string) []rune { return []rune(strings.Join(slices.Concat(shared, rest), " ")) }
	common, x, y := spell(nil), spell(onlyFirst), spell(onlySecond)
	return max(ratio(common, x), ratio(common, y), ratio(x, y))
}

func wordSet(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	slices.Sort(words)
	return slices.Compact(words)
}

func split(words, sorted []string) (shared, rest []string) {
	for _, word := range words {
		if _, found := slices.BinarySearch(sorted, word); found {
			shared = append(shared, word)
		} else {
			rest = append(rest, word)
		}
	}
	return shared, rest
}

// ratio is the share of both texts in their longest common subsequence, rounded.
func ratio(x, y []rune) int {
	longest := make([]int, len(y)+1)
	for _, r := range x {
		diagonal := 0
		for j, s := range y {
			next := max(longest[j], longest[j+1])
			if r == s {
				next = diagonal + 1
			}
			diagonal, longest[j+1] = longest[j+1], next
		}
	}
	total := len(x) + len(y)
	return (400*longest[len(y)] + total) / (2 * total)
}

// similar returns the best matches, those of the category first.
func (m *Memory) similar(category, text string) []Match {
	var own, others []Match
	for _, p := range m.Preferences {
		switch match := (Match{p, Similarity(text, p.Text)}); {
		case match.Score < Threshold:
		case p.Category == category:
			own = append(own, match)
		default:
			others = append(others, match)
		}
	}
	return append(best(own), best(others)...)
}

func best(matches []Match) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
	return matches[:min(len(matches), maxMatches)]
}
