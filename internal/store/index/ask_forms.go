package index

import (
	"slices"

	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/wordform"
)

// alike is a word of the lexicon that may stand for one of a question.
type alike struct {
	headword
	likeness wordform.Likeness
}

// isItself is false for a word that is only related.
func (a alike) isItself() bool { return a.likeness >= wordform.Mistyped }

func (a *asking) formsOf(k keyword) []alike {
	bare := entriesAmong(a.segments)
	forms := a.formsIn(bare, k, wordform.Of)
	// A word that very many entries have tells little, and in their steps less.
	const common = 10_000
	listed := 0
	for _, form := range lists.Keep(forms, alike.isItself) {
		listed += form.list[1] - form.list[0]
	}
	if holders := listed / 2; holders > max(common, len(a.docs)/5) {
		return forms
	}
	// Steps have too many words for one that is only related to mean anything.
	return append(forms, a.formsIn(a.segments[len(bare):], k, wordform.Closest)...)
}

func (a *asking) formsIn(segments []segment, k keyword, familyOf func(string) wordform.Family) (forms []alike) {
	switch {
	case k.open || k.fixed:
		for h := range a.headwords(segments, k.text, k.open) {
			forms = append(forms, alike{h, wordform.Same})
		}
		return forms
	case k.made:
		return a.membersOf(wordform.Closest(k.text), segments)
	}
	return a.membersOf(familyOf(k.text), segments)
}

func (a *asking) membersOf(family wordform.Family, segments []segment) (forms []alike) {
	known := map[string]wordform.Likeness{}
	for start, open := range family.Starts() {
		for h := range a.headwords(segments, start, open) {
			likeness, met := known[h.text]
			if !met {
				likeness = family.Likeness(h.text)
				known[h.text] = likeness
			}
			if likeness > 0 {
				forms = append(forms, alike{h, likeness})
			}
		}
	}
	return forms
}

// nearForms returns what a word that no entry has may have been meant for, with the fewest slips.
func (a *asking) nearForms(word string) (forms []alike) {
	const most = 6 // a pasted text has many such words, and each takes a pass over a part of the lexicon
	if wordform.Slips(word) == 0 || a.guessed == most {
		return nil
	}
	a.guessed++
	for _, meant := range a.meantBy(word) {
		for _, h := range a.formsOf(keyword{text: meant}) {
			isNew := !slices.ContainsFunc(forms, func(known alike) bool { return known.headword == h.headword })
			if h.likeness >= wordform.Form && isNew {
				forms = append(forms, alike{h.headword, wordform.Mistyped})
			}
		}
	}
	return forms
}

func (a *asking) meantBy(word string) []string {
	const most = 5
	segments := entriesAmong(a.segments)
	var near []string
	for h := range a.headwords(segments, string([]rune(word)[0]), true) {
		if wordform.IsNear(word, h.text, wordform.Slips(word)) && !slices.Contains(near, h.text) && wordform.Weight(h.text) > 0 && a.competes(h) {
			near = append(near, h.text)
		}
	}
	if nearest := lists.Keep(near, func(other string) bool { return wordform.IsNear(word, other, 1) }); len(nearest) > 0 {
		near = nearest
	}
	if len(near) > 0 {
		return near[:min(len(near), most)]
	}
	for _, other := range wordform.OtherBeginnings(word) {
		for h := range a.headwords(segments, other, false) {
			if a.competes(h) {
				return []string{other}
			}
		}
	}
	return nil
}

// competes reports whether a document that competes has a word. The lexicon also has those of other projects, and of deleted entries.
func (a *asking) competes(h headword) bool {
	holders := a.weighWord([]headword{h})
	defer a.release(holders)
	return len(holders.docs) > 0
}
