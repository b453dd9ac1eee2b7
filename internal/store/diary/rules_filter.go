package diary

import (
	"context"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// Redactor returns the user's privacy rules, for text that leaves by another
// way than a diary. A rule that does not compile is an error.
func (r *Rules) Redactor() (*redact.Redactor, error) {
	f, err := r.filter(r.Orders(context.Background()), team.Rules{})
	if err != nil {
		return nil, err
	}
	return f.Redactor, nil
}

// RedactorFor is [Rules.Redactor] with the rules and scrubs of a diary's team, which a member may not yet have obeyed.
func (r *Rules) RedactorFor(ctx context.Context, d *Diary) (*redact.Redactor, error) {
	log, err := d.ownLog()
	if err != nil {
		return nil, err
	}
	f, err := r.policy(r.Orders(ctx), nil).filter(log)
	if err != nil {
		return nil, err
	}
	return f.Redactor, nil
}

// rulesIn returns the rules that some orders set.
func (r *Rules) rulesIn(list []*orders.Order) redact.Rules {
	finder := coderepo.NewFinder(r.config.Home)
	rules := redact.Rules{
		Home:    r.config.Home,
		Own:     []string{r.config.Data, r.config.State, r.config.Cache, r.config.File},
		Remotes: func(ctx context.Context, dir string) redact.Remotes { return finder.Remotes(ctx, dir) },
	}
	// A transcript still has what was purged or skipped.
	for _, reader := range all.Agents().Readers(r.config.Home) {
		rules.Own = append(rules.Own, reader.Dirs()...)
	}
	// These folders may hold the user's own notes too. The diary's files are named by their day.
	const year = "/[0-9][0-9][0-9][0-9]"
	for files, setting := range map[string]config.Setting{year + "-*.md": config.MirrorDir, year + year + "-*.md": config.JournalDir} {
		if dir := r.config.Get(setting); dir != "" {
			rules.Own = append(rules.Own, dir+files)
		}
	}
	for _, order := range list {
		if !order.Ended {
			addRule(&rules, order.Setting, order.Value)
		}
	}
	return rules
}

func addRule(rules *redact.Rules, key, value string) {
	lists := map[string]*[]string{
		config.RedactPattern.Key: &rules.Patterns,
		config.RedactPath.Key:    &rules.Paths,
		config.RedactWord.Key:    &rules.Words,
		config.SkipProject.Key:   &rules.SkipProjects,
	}
	if list := lists[key]; list != nil && !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
	if key == config.RedactMode.Key && value == "skip" {
		rules.SkipOnWord = true
	}
}

// filter turns drafts into what may be stored under one set of rules.
type filter struct {
	*redact.Redactor
	paths      config.Paths
	categories map[string][]string
	scrubs     *scrubs
	stepless   *redact.Redactor // it skips the projects of skip.steps; nil if there are none
	skipping   bool             // it has rules of skip.project
	custom     bool             // it has rules besides those for secrets
}

func (r *Rules) filter(book *orders.Book, shared team.Rules) (*filter, error) {
	// A route with a fault must stop the write too.
	file, err := settingsIn(r.config)
	if err != nil {
		return nil, err
	}
	rules := r.rulesIn(book.Rules())
	ended := map[config.Pair]bool{}
	for _, order := range book.Rules() {
		ended[config.Pair{Key: order.Setting, Value: order.Value}] = order.Ended
	}
	for pair := range file.rules { // before there is a diary, and in a dry run, they are no orders yet
		if !ended[pair] {
			addRule(&rules, pair.Key, pair.Value)
		}
	}
	f := &filter{paths: r.config.Paths, categories: r.config.Categories(), scrubs: scrubsIn(book)}
	f.custom = len(rules.Patterns)+len(rules.Paths)+len(rules.Words)+len(rules.SkipProjects) > 0 || !shared.Empty()
	f.skipping = len(rules.SkipProjects) > 0
	rules.Patterns, rules.Paths = append(rules.Patterns, shared.Patterns...), append(rules.Paths, shared.Paths...)
	rules.Words, rules.Scrubbed = append(rules.Words, shared.Words...), f.scrubs.texts
	if f.stepless, err = r.steplessIn(book.Rules(), file); err != nil {
		return nil, err
	}
	f.Redactor, err = redact.New(rules)
	return f, err
}

// filter returns the rules for one log: the user's, and its team's.
func (p *policy) filter(log *ownLog) (*filter, error) {
	if p.filters[log] != nil {
		return p.filters[log], nil
	}
	shared, scrubs, err := teamOrders(log.roster, log.writer)
	if err != nil {
		return nil, err
	}
	book := p.book
	if scrubs != nil {
		book = book.With(scrubs...)
	}
	f, err := p.shelf.Rules.filter(book, shared)
	if err == nil {
		p.filters[log] = f
	}
	return f, err
}

// teamOrders returns what a team asks of every member.
func teamOrders(roster *team.Roster, writer repo.Writer) (rules team.Rules, scrubs []string, err error) {
	if !roster.Team || writer.Key == nil {
		return rules, nil, nil
	}
	rules, err = roster.Rules(writer.Key)
	if err == nil && roster.Format > 1 {
		scrubs, err = roster.Scrubs(writer.Key)
	}
	return rules, scrubs, err
}

// Preview returns drafts as the user's rules would store them; nil for one that they skip.
func (r *Rules) Preview(drafts ...Draft) ([]*entry.Entry, error) {
	f, err := r.filter(r.Orders(context.Background()), team.Rules{})
	if err != nil {
		return nil, err
	}
	entries := lists.Map(drafts, func(draft Draft) *entry.Entry { return f.apply(draft.complete()) })
	return entries, nil
}

// skips reports whether any project that the work touched is never to be recorded.
func (f *filter) skips(draft Draft) bool { return f.touches(draft, f.Redactor) }

// touches reports whether some rules skip any project that the work touched.
func (f *filter) touches(draft Draft, rules *redact.Redactor) bool {
	e, dirs := draft.Entry, slices.Clone(draft.Work.Dirs)
	for _, dir := range []string{e.Cwd, e.Began} {
		if dir != "" {
			dirs = append(dirs, f.paths.Expand(dir))
		}
	}
	reached := slices.Concat(draft.projects(), draft.Work.Perhaps)
	for _, origin := range append([]string{e.CwdOrigin}, e.Pushed...) {
		if origin != "" {
			reached = append(reached, coderepo.Project{Origin: origin})
		}
	}
	isSkipped := func(p coderepo.Project) bool { return rules.SkipsProject(p.Name, p.Origin, p.Root, p.CommonDir) }
	inDoubt := draft.Work.Blurred != "" && rules.MaySkip(draft.Work.Blurred)
	return inDoubt || rules.SkipsProject(e.Project, e.Origin, dirs...) || slices.ContainsFunc(reached, isSkipped)
}

// rulesOut reports whether the rules skip a draft, for its project or for a word in it.
func (f *filter) rulesOut(draft Draft) bool {
	return f.skips(draft) || f.SkipsEntry(draft.Entry)
}

// apply masks first and cuts last, so that no cut leaves half a secret. It
// returns nil for a draft that the rules skip.
func (f *filter) apply(draft Draft) *entry.Entry {
	if f.skips(draft) {
		return nil
	}
	if f.skipsSteps(draft) {
		draft = draft.WithoutSteps()
	}
	whole, mask := *draft.Entry, f.Entry
	if draft.unkept != nil {
		whole.Steps, mask = draft.unkept, f.EntryWithoutSteps
	}
	e := whole.Clone()
	f.withholdGlances(e, draft.unkept == nil)
	for i, file := range e.Files {
		if lines := draft.Work.Code[file.Path]; len(lines) > 0 {
			e.Files[i].LineHashes = lists.Union(file.LineHashes, f.hashLines(lines)...)
		}
	}
	f.scrubs.dropLines(e)
	if !mask(e) {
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
