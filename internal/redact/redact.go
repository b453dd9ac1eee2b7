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
)

// Mask stands in for a secret.
const Mask = "****"

const (
	maskedPath   = "[MASKED]"
	redactedText = "[REDACTED]"
)

// CountMasks counts the places in a text that look as if a rule had replaced them.
func CountMasks(text string) int {
	return strings.Count(text, Mask) + strings.Count(text, maskedPath) + strings.Count(text, redactedText)
}

// Rules are the user's additions to the built-in masking of secrets.
type Rules struct {
	Patterns     []string // redact.pattern: regular expressions
	Paths        []string // redact.path: globs
	Words        []string // redact.word
	SkipOnWord   bool     // redact.mode is "skip"
	SkipProjects []string // skip.project: names, folders and origins
	Scrubbed     []Fingerprint
	Home         string   // what "~" stands for
	Own          []string // the folders of git-diary itself, and globs for other files with the diary's text

	// Remotes answers for a folder, or for "" outside any repository. A rule
	// of SkipProjects that may name a remote cannot do without it.
	Remotes func(ctx context.Context, dir string) Remotes
}

// Redactor applies one set of rules. It is safe for concurrent use.
type Redactor struct {
	patterns   []*regexp.Regexp
	paths      pathRules
	own        pathRules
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
		own:        newOwnRules(rules),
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
