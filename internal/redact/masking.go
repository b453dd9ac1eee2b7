package redact

// Text applies every rule to s, and counts the places that it replaced.
func (r *Redactor) Text(s string) (masked string, count int) {
	job := masking{Redactor: r}
	return job.mask(s, place{})
}

// masking is the state of one call of Text or Entry.
type masking struct {
	*Redactor
	place place
	count int
	// known is set for an entry. It is filled while its texts are first read, and only then searched for.
	known   *knownSecrets
	spreads bool
}

// maxPasses bounds the search for text that becomes a match only once its
// neighbour is masked.
const maxPasses = 8

// mask lets all rules see the same text, so that none can cut another's match
// in two and leave a part of it standing.
func (m *masking) mask(s string, at place) (masked string, count int) {
	for range maxPasses {
		masked, replaced := replace(s, m.find(s, at))
		if replaced == 0 {
			break
		}
		s, count = masked, count+replaced
	}
	return s, count
}

// find returns all that the rules match in a text, whatever stands before its lines.
func (m *masking) find(text string, at place) []span {
	sides := sidesOf(text)
	if sides == nil {
		return m.findListed(text, at)
	}
	found := sides.restore(m.findListed(sides.text, at))
	// A pattern or a scrubbed text may spell out the signs, which stay.
	return append(found, spareSigns(text, m.findSpelled(text))...)
}

// findListed reads a text again without its gutters, if a rule may have missed something for them.
func (m *masking) findListed(text string, at place) []span {
	found, suspect := m.findShown(text, at)
	if !suspect && len(m.scrubbed)+len(m.patterns)+len(m.words) == 0 {
		return found
	}
	if bare := withoutGutters(text); bare != nil {
		more, _ := m.findShown(bare.text, at)
		found = append(found, bare.restore(more)...)
	}
	return found
}

// findShown sees through terminal codes. A text is suspect if it has a secret's name or the heading of a key.
func (m *masking) findShown(text string, at place) (found []span, suspect bool) {
	scans := []scan{scanText(view{text: text})}
	for _, v := range viewsOf(text, scans[0].codes) {
		scans = append(scans, scanText(v))
	}
	for i := range scans {
		t, s := &scans[i], scans[i].text
		spans := m.findSpelled(s)
		// Those may spell out a code. The others would take one for a part of a value.
		if i > 0 || len(t.codes) == 0 {
			spans = append(spans, m.secrets(t)...)
			spans = append(spans, m.paths.find(s, at)...)
			spans = append(spans, m.words.find(s)...)
		}
		found, suspect = append(found, t.cuts.restore(spans)...), suspect || t.suspect
	}
	return found, suspect
}

// findSpelled returns what the user's patterns and scrubs match.
func (m *masking) findSpelled(s string) (spans []span) {
	for _, pattern := range m.patterns {
		for _, match := range pattern.FindAllStringIndex(s, -1) {
			spans = append(spans, span{match[0], match[1], Mask})
		}
	}
	for _, sieve := range m.scrubbed {
		spans = append(spans, sieve.find(s)...)
	}
	return spans
}

func (m *masking) secrets(t *scan) []span {
	switch {
	case m.spreads:
		return append(t.found, m.known.find(t)...)
	case m.known != nil:
		for _, sp := range t.found {
			m.known.learn(t.text[sp.start:max(sp.start, sp.end)])
		}
	}
	return t.found
}
