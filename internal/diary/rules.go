package diary

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/describe"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/team"
)

// Redactor returns the user's privacy rules, for text that leaves by another
// way than a diary. A rule that does not compile is an error.
func (s *Shelf) Redactor() (*redact.Redactor, error) {
	return s.redactor(team.Rules{})
}

func (s *Shelf) redactor(shared team.Rules) (*redact.Redactor, error) {
	if err := s.Config.CheckRules(); err != nil {
		return nil, err
	}
	mode, err := s.Config.Strict(config.RedactMode)
	if err != nil {
		return nil, err
	}
	scrubs, err := s.scrubs()
	if err != nil {
		return nil, err
	}
	return redact.New(redact.Rules{
		Patterns:     slices.Concat(s.Config.All(config.RedactPattern), shared.Patterns),
		Paths:        slices.Concat(s.Config.All(config.RedactPath), shared.Paths),
		Words:        slices.Concat(s.Config.All(config.RedactWord), shared.Words),
		SkipOnWord:   mode == "skip",
		SkipProjects: s.Config.All(config.SkipProject),
		Scrubbed:     scrubs.fingerprints,
		Home:         s.Config.Home,
	})
}

// filter turns drafts into what may be stored under one set of rules.
type filter struct {
	*redact.Redactor
	paths      config.Paths
	categories map[string][]string
}

func (s *Shelf) filter(shared team.Rules) (*filter, error) {
	redactor, err := s.redactor(shared)
	categories := map[string][]string{}
	for _, name := range s.Config.Subsections(config.CategoryWord) {
		categories[name] = s.Config.All(config.CategoryWord.Of(name))
	}
	return &filter{Redactor: redactor, paths: s.Config.Paths, categories: categories}, err
}

// Preview returns drafts as the user's rules would store them; nil for one that they skip.
func (s *Shelf) Preview(drafts ...Draft) ([]*entry.Entry, error) {
	f, err := s.filter(team.Rules{})
	if err != nil {
		return nil, err
	}
	entries := make([]*entry.Entry, len(drafts))
	for i, draft := range drafts {
		entries[i] = f.apply(draft.complete())
	}
	return entries, nil
}

// skips reports whether any project that the work touched is never to be recorded.
func (f *filter) skips(draft Draft) bool {
	e, dirs := draft.Entry, slices.Clone(draft.Work.Dirs)
	if e.Cwd != "" {
		dirs = append(dirs, f.paths.Expand(e.Cwd))
	}
	if f.SkipsProject(e.Project, e.Origin, dirs...) {
		return true
	}
	for _, project := range draft.projects() {
		if f.SkipsProject(project.Name, project.Origin, project.Root, project.CommonDir) {
			return true
		}
	}
	return false
}

// apply masks first and cuts last, so that no cut leaves half a secret. It
// returns nil for a draft that the rules skip.
func (f *filter) apply(draft Draft) *entry.Entry {
	if f.skips(draft) {
		return nil
	}
	e := draft.Entry.Clone()
	for i, file := range e.Files {
		if lines := draft.Work.Code[file.Path]; len(lines) > 0 {
			e.Files[i].LineHashes = f.hashLines(lines)
		}
	}
	if !f.Entry(e) {
		return nil
	}
	if e.Title == "" {
		e.Title = describe.Title(e)
	}
	if e.Categories == nil && !e.Kind.Personal() {
		e.Categories = describe.Categories(e, f.categories)
	}
	cut(e)
	return e
}

// hashLines leaves out lines that a rule would mask: a hash could confirm a guess at them.
func (f *filter) hashLines(lines []string) []string {
	lines = lines[:min(len(lines), maxHashedLines)]
	if masked, count := f.Text(strings.Join(lines, "\n")); count > 0 {
		survives := map[string]bool{}
		for line := range strings.SplitSeq(masked, "\n") {
			survives[line] = true
		}
		lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !survives[line] })
	}
	var hashes []string
	seen := make(map[string]bool, len(lines))
	for _, line := range lines {
		if hash := entry.LineHash(line); hash != "" && !seen[hash] {
			hashes, seen[hash] = append(hashes, hash), true
		}
	}
	return hashes
}
