// Package redact takes secrets, and whatever else the user's privacy rules
// name, out of text and entries.
package redact

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// Mask stands in for a secret.
const Mask = "****"

const (
	maskedPath   = "[MASKED]"
	redactedText = "[REDACTED]"
)

// Rules are the user's additions to the built-in masking of secrets.
type Rules struct {
	Patterns     []string // redact.pattern: regular expressions
	Paths        []string // redact.path: globs
	Words        []string // redact.word
	SkipOnWord   bool     // redact.mode is "skip"
	SkipProjects []string // skip.project: names, folders and origins
	Scrubbed     []Fingerprint
	Home         string // what "~" stands for

	// Remotes answers for a folder, or for "" outside any repository. A rule
	// of SkipProjects that may name a remote cannot do without it.
	Remotes func(ctx context.Context, dir string) Remotes
}

// Redactor applies one set of rules. It is safe for concurrent use.
type Redactor struct {
	patterns   []*regexp.Regexp
	paths      pathRules
	words      wordRules
	skipOnWord bool
	skips      skipRules
	scrubbed   []*sieve
}

// New compiles the rules. The error for a bad one names it and its config key.
func New(rules Rules) (*Redactor, error) {
	r, err := compile(rules)
	if err != nil {
		return nil, err
	}
	if addresses := r.skips.addresses.rules; len(addresses) > 0 && rules.Remotes == nil {
		return nil, fmt.Errorf("skip.project `%s` may name a remote, and there is no way to ask for remotes", addresses[0])
	}
	return r, nil
}

// Check returns the error that [New] gives for a bad rule.
func (r Rules) Check() error {
	_, err := compile(r)
	return err
}

func compile(rules Rules) (*Redactor, error) {
	if err := rules.checkEscapes(); err != nil {
		return nil, err
	}
	var patterns []*regexp.Regexp
	for _, pattern := range rules.Patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, badRule("redact.pattern", pattern, err)
		}
		patterns = append(patterns, compiled)
	}
	if err := cmp.Or(checkGlobs("redact.path", rules.Paths), checkGlobs("skip.project", rules.SkipProjects)); err != nil {
		return nil, err
	}
	return &Redactor{
		patterns:   patterns,
		paths:      newPathRules(rules.Paths, rules.Home),
		words:      newWordRules(rules.Words),
		skipOnWord: rules.SkipOnWord,
		skips:      newSkipRules(rules),
		scrubbed:   newSieves(rules.Scrubbed),
	}, nil
}

// checkEscapes refuses \bword and C:\temp as git's config syntax reads them.
// They would compile, and match nothing.
func (r Rules) checkEscapes() error {
	for _, kind := range []struct {
		key, controls string
		rules         []string
	}{{"redact.pattern", "\b", r.Patterns}, {"redact.path", "\b\n\t", r.Paths}, {"skip.project", "\b\n\t", r.SkipProjects}} {
		for _, rule := range kind.rules {
			if strings.ContainsAny(strings.TrimSpace(rule), kind.controls) {
				return fmt.Errorf("%s %q holds a control character: in the config file, a backslash is written twice", kind.key, rule)
			}
		}
	}
	return nil
}

func badRule(key, rule string, cause error) error {
	return fmt.Errorf("%s `%s` does not compile (%w); correct or remove it with `git diary config`", key, rule, cause)
}

// Text applies every rule to s, and counts the places that it replaced.
func (r *Redactor) Text(s string) (masked string, count int) {
	job := masking{Redactor: r}
	return job.prose(s), job.count
}

// Entry masks every text field of e in place and adds to e.Masked. It reports
// false if the entry holds a filter word and the rules say to skip such entries.
func (r *Redactor) Entry(e *entry.Entry) (keep bool) {
	job := masking{Redactor: r, place: r.paths.placeOf(e)}
	// Before anything is replaced, since a filter word may stand in a masked path.
	keep = !r.SkipsEntry(e)

	for i := range e.Files {
		job.file(&e.Files[i])
	}
	if r.paths.covers(e.Cwd, place{}) {
		e.Cwd = maskedPath
		job.count++
	}
	job.keyedValues(e.Fields, notSecret)
	for _, task := range e.Tasks {
		job.keyedValues(task.Metadata, notSecret)
	}
	changeProse(e, job.prose)
	changeNames(e, job.name)
	e.Masked += job.count
	return keep
}

// SkipsEntry reports whether e holds a filter word and the rules say to skip such entries.
func (r *Redactor) SkipsEntry(e *entry.Entry) bool {
	return r.skipOnWord && anyString(e, r.words.shownIn)
}

// masking is the state of one call of Text or Entry.
type masking struct {
	*Redactor
	place place
	count int
}

// maxPasses bounds the search for text that becomes a match only once its
// neighbour is masked.
const maxPasses = 8

func (m *masking) prose(s string) string {
	return m.mask(s, m.place)
}

func (m *masking) name(s string) string {
	if m.words.shownIn(s) {
		m.count++
		return redactedText
	}
	return m.mask(s, place{})
}

// mask lets all rules see the same text, so that none can cut another's match
// in two and leave a part of it standing.
func (m *masking) mask(s string, at place) string {
	for range maxPasses {
		masked, replaced := replace(s, m.find(s, at))
		if replaced == 0 {
			break
		}
		s, m.count = masked, m.count+replaced
	}
	return s
}

// find returns all that the rules match in a text, whatever terminal codes stand in it.
func (m *masking) find(text string, at place) (found []span) {
	scans := []scan{scanText(view{text: text})}
	for _, v := range viewsOf(text, scans[0].codes) {
		scans = append(scans, scanText(v))
	}
	for i := range scans {
		t, s := &scans[i], scans[i].text
		var spans []span
		for _, pattern := range m.patterns {
			for _, match := range pattern.FindAllStringIndex(s, -1) {
				spans = append(spans, span{match[0], match[1], Mask})
			}
		}
		for _, sieve := range m.scrubbed {
			spans = append(spans, sieve.find(s)...)
		}
		// Those two may spell out a code. The others would take one for a part of a value.
		if i > 0 || len(t.codes) == 0 {
			spans = append(spans, t.found...)
			spans = append(spans, m.paths.find(s, at)...)
			spans = append(spans, m.words.find(s)...)
		}
		found = append(found, t.cuts.restore(spans)...)
	}
	return found
}

func (m *masking) file(f *entry.File) {
	root := place{root: m.place.root}
	if !m.paths.covers(f.Path, root) && !m.paths.covers(f.RepoPath, place{}) {
		return
	}
	m.place.hidden = append(m.place.hidden, f.Path)
	f.Path, f.LineHashes = maskedPath, nil
	if f.RepoPath != "" {
		f.RepoPath = maskedPath
	}
	m.count++
}

// span is a stretch of text and the mask that takes its place.
type span struct {
	start, end int
	mask       string
}

// replace puts each span's mask in its place, and counts the places. Spans
// that touch become one, under the mask of the widest rule among them.
func replace(s string, spans []span) (string, int) {
	spans = slices.DeleteFunc(spans, func(sp span) bool { return sp.start >= sp.end || withinMask(s, sp) })
	if len(spans) == 0 {
		return s, 0
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })

	var out strings.Builder
	copied, count := 0, 0
	for i := 0; i < len(spans); count++ {
		merged := spans[i]
		for i++; i < len(spans) && spans[i].start <= merged.end; i++ {
			merged.end = max(merged.end, spans[i].end)
			if len(spans[i].mask) > len(merged.mask) {
				merged.mask = spans[i].mask
			}
		}
		out.WriteString(s[copied:merged.start])
		out.WriteString(merged.mask)
		copied = merged.end
	}
	out.WriteString(s[copied:])
	return out.String(), count
}

// withinMask reports whether sp covers nothing but a mask, or part of one.
func withinMask(s string, sp span) bool {
	return slices.ContainsFunc([]string{Mask, maskedPath, redactedText}, func(mask string) bool {
		return sp.end-sp.start <= len(mask) && strings.Contains(s[max(0, sp.end-len(mask)):min(len(s), sp.start+len(mask))], mask)
	})
}
