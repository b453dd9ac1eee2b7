package diary

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/repo"
)

// policy is the user's orders and diaries at one moment.
type policy struct {
	shelf   *Shelf
	book    *orders.Book
	logs    []*ownLog // the personal one first
	routes  router
	finder  func() *coderepo.Finder
	filters map[*ownLog]*filter
}

func (r *Rules) policy(book *orders.Book, logs []*ownLog) *policy {
	return &policy{
		shelf: r.shelf, book: book, logs: logs, routes: r.router(book), filters: map[*ownLog]*filter{},
		finder: sync.OnceValue(func() *coderepo.Finder { return coderepo.NewFinder(r.config.Home) }),
	}
}

func (p *policy) log(name string) *ownLog {
	if i := slices.IndexFunc(p.logs, func(log *ownLog) bool { return log.Name == name }); i >= 0 {
		return p.logs[i]
	}
	return nil
}

// holdings returns what each log has of an entry, and whether any has its tombstone.
func (p *policy) holdings(ctx context.Context, draft Draft) (held map[*ownLog]*holding, deleted bool, err error) {
	held = map[*ownLog]*holding{}
	for _, log := range p.logs {
		h, err := log.holding(ctx, draft.began, draft.Entry.ID)
		if err != nil || h != nil && h.file.Form == repo.Tombstone {
			return nil, err == nil, err
		}
		if h != nil {
			held[log] = h
		}
	}
	return held, false, nil
}

// ruling says where an entry may be.
type ruling struct {
	against *orders.Order // if it may be nowhere
	home    string        // the diary of the user's own that may have all of it
	team    *ownLog       // the team that may have it, or nil
	level   Level         // how much of it
}

// decide is the one answer to where an entry may be, and at which level.
// Recording, copying the past, importing and every push ask it. held is where
// the entry is already. Of its route when it began and its route now, the
// stricter holds; in doubt it stays on this machine. Rules that mask or skip are the [filter]'s.
func (p *policy) decide(ctx context.Context, draft Draft, held map[*ownLog]*holding) ruling {
	r := ruling{against: p.against(draft), home: Personal}
	if len(p.routes.orders) == 0 && len(held) == 0 || r.against != nil {
		r.home = p.follow(draft, r.home)
		return r
	}
	own, others := p.projectsOf(ctx, draft)
	now := p.target(own, time.Time{}, draft)
	then := p.startOf(own, draft, held, now)
	visited := p.visited(ctx, draft)
	switch {
	case visited.isOwn() && !visited.sameAs(then) && !then.held:
		r.home = Withheld
		if visited.log != nil && !then.isOwn() {
			r.home = visited.log.Name
		}
	case then.isOwn() && then.log != nil && (then.sameAs(now) || !now.known):
		r.home = then.log.Name
	case then.isOwn():
		r.home = Withheld
	case then.held && !now.known && draft.stored && !safefile.Exists(p.expand(folderOf(draft.Entry))): // no order speaks of it, so it stays as it was decided
		r.team, r.level = then.log, then.level
	case then.sameAs(now) && draft.mayBeShared():
		r.team, r.level = p.share(draft, others, now, then)
		if r.level == LevelSteps && !p.sharesSteps(ctx, draft, now) {
			r.level = LevelFull
		}
		if r.level == LevelFull && draft.Entry.HasSteps() && held[p.logs[0]] == nil && p.wouldExpose(r.team) {
			r.home = Withheld
		}
	}
	r.home = p.follow(draft, r.home)
	return r
}

// visited returns the route that held for the folder of a turn that ran outside its session's project.
func (p *policy) visited(ctx context.Context, draft Draft) target {
	if draft.Entry.CwdOrigin == "" {
		return target{}
	}
	return p.target(p.projectAt(ctx, draft.Entry.Cwd, draft.Entry.CwdOrigin), draft.began, draft)
}

func (p *policy) against(draft Draft) *orders.Order {
	for _, source := range draft.Sources {
		if order := p.book.On(source.ID); order != nil && order.Kind != orders.Skip {
			return order
		}
	}
	e := draft.Entry
	if e.Title == "" && e.Source != "" && p.book.HasSessions() {
		titled := *e
		titled.Title = describe.Title(e)
		e = &titled
	}
	return p.book.Against(e)
}

// follow keeps an entry with those that it is made from, or in the diary that it was exported from.
func (p *policy) follow(draft Draft, home string) string {
	diaries := []string{draft.into}
	for _, source := range draft.Sources {
		diaries = append(diaries, source.Diary)
	}
	for _, name := range diaries {
		switch log := p.log(name); {
		case log == nil || log.Team || name == Personal || name == home:
		case home == Personal && log.closed == nil:
			home = name
		default:
			home = Withheld
		}
	}
	return home
}

// target is where a route leads.
type target struct {
	known bool    // some order covers the project
	away  bool    // from the personal diary
	log   *ownLog // nil if that diary is not here, or cannot be written
	team  bool
	level Level
	held  bool // it is known from the entry's being there
}

func (t target) isOwn() bool { return t.away && !t.team }

func (t target) sameAs(other target) bool { return t.log != nil && t.log == other.log }

func (p *policy) target(project coderepo.Project, at time.Time, draft Draft) target {
	order := p.routes.find(project, at, draft.stored)
	if order == nil || order.Ended || order.Diary == Personal {
		return target{known: order != nil}
	}
	t := target{known: true, away: true, team: order.Team, level: levelOfWay(order.Way)}
	for _, log := range p.logs[1:] {
		if log.closed == nil && log.isMeantBy(order.Way) {
			t.log, t.team = log, log.Team
		}
	}
	return t
}

// isMeantBy goes by more than a name, which another machine or a reinstall may give to another diary.
func (o *ownLog) isMeantBy(way *orders.Way) bool {
	if way.DiaryID == "" {
		return way.Diary == o.Name
	}
	sameID := way.DiaryID == o.roster.Diary.String() || slices.Contains(o.formerIDs, way.DiaryID)
	sameRemote := way.Remote != "" && way.Remote == remoteDigest(o.Remote)
	sameRole := o.Team || way.Diary == o.Name
	return way.Team == o.Team && (sameID || sameRemote && sameRole)
}

// startOf returns the route under which an entry began. A diary that has the entry is the best witness.
func (p *policy) startOf(project coderepo.Project, draft Draft, held map[*ownLog]*holding, now target) target {
	if draft.past {
		return now
	}
	then := p.target(project, draft.began, draft)
	for _, log := range p.logs[1:] {
		if held[log] == nil || log.Name == Withheld {
			continue
		}
		// Today's diary is believed before any other, and a team's not against a route to one of the user's own.
		outranked := held[now.log] != nil || log.Team && then.isOwn()
		if log != now.log && outranked {
			continue
		}
		level := LevelSummary
		if stored := held[log].quietly(); stored != nil {
			level = levelOf(stored)
		} else if then.log == log {
			level = then.level
		}
		then = target{known: true, away: true, team: log.Team, level: level, held: true}
		if log.closed == nil {
			then.log = log
		}
	}
	return then
}

// share returns the team, if all else that an entry touched goes there too, and the strictest level among them.
func (p *policy) share(draft Draft, others []coderepo.Project, now, then target) (team *ownLog, level Level) {
	level = min(now.level, then.level)
	for _, project := range others {
		times := []time.Time{{}, draft.began}
		if draft.past || then.held {
			times = times[:1]
		}
		for _, at := range times {
			t := p.target(project, at, draft)
			if !t.sameAs(now) {
				return nil, LevelSummary
			}
			level = min(level, t.level)
		}
	}
	return now.log, level
}

// wouldExpose reports whether the personal diary sends in the clear what a team, which may be nil, keeps encrypted.
func (p *policy) wouldExpose(team *ownLog) bool {
	personal := p.logs[0]
	return team != nil && team.roster.Encrypted && !personal.roster.Encrypted && personal.Remote != ""
}

// sharesSteps reports whether a team gets the steps of every repository that a turn has looked into.
func (p *policy) sharesSteps(ctx context.Context, draft Draft, now target) bool {
	return !slices.ContainsFunc(p.glancedAt(ctx, draft.Entry), func(project coderepo.Project) bool {
		t := p.target(project, time.Time{}, draft)
		return !t.sameAs(now) || t.level != LevelSteps
	})
}

// mayBeShared is false for what was imported, and where the project is a guess, until the user shares the past.
func (d Draft) mayBeShared() bool {
	placed := d.Work.Project.Root != "" && !d.Work.Guessed
	return !d.Entry.Kind.Personal() && !d.Unshared && (placed || d.stored)
}

// projectsOf returns an entry's own project, and the others that it touched.
func (p *policy) projectsOf(ctx context.Context, draft Draft) (own coderepo.Project, others []coderepo.Project) {
	if len(p.routes.orders) == 0 {
		return own, nil
	}
	if draft.Work.Project.Root == "" {
		return p.projectsIn(ctx, draft.Entry)
	}
	projects := draft.projects()
	for _, dir := range draft.Work.Dirs {
		if !slices.ContainsFunc(projects, func(p coderepo.Project) bool { return p.CommonDir != "" && safefile.Within(p.Root, dir) }) {
			projects = append(projects, coderepo.Project{Root: dir})
		}
	}
	return projects[0], projects[1:]
}

// projectsIn works them out from what an entry says.
func (p *policy) projectsIn(ctx context.Context, e *entry.Entry) (own coderepo.Project, others []coderepo.Project) {
	own = p.projectAt(ctx, folderOf(e), e.Origin)
	if e.CwdOrigin != "" {
		others = append(others, p.projectAt(ctx, e.Cwd, e.CwdOrigin))
	}
	for _, file := range e.Files {
		place := p.expand(file.Path)
		inside := !path.IsAbs(file.Path) && !filepath.IsAbs(place)
		if inside {
			place = filepath.Join(own.Root, place)
		}
		if !inside || file.Origin != "" {
			others = append(others, p.projectAt(ctx, filepath.Dir(place), file.Origin))
		}
	}
	for _, commit := range e.Commits {
		placed := slices.ContainsFunc(e.Files, func(file entry.File) bool { return file.Origin == commit.Origin })
		if commit.Origin != "" && !placed {
			others = append(others, p.projectAt(ctx, commit.Origin, commit.Origin))
		}
	}
	return own, others
}

// folderOf returns a folder of an entry's own project.
func folderOf(e *entry.Entry) string {
	if e.CwdOrigin != "" {
		return e.Began
	}
	return e.Cwd
}

// projectAt does not take a folder for what it was, if another repository lies there now.
func (p *policy) projectAt(ctx context.Context, dir, origin string) coderepo.Project {
	dir = p.expand(dir)
	if !filepath.IsAbs(dir) {
		return coderepo.Project{Origin: origin}
	}
	project := p.finder().Project(ctx, dir)
	// A repository without a remote is known by its path, and may have got one since.
	hadNoRemote := filepath.IsAbs(p.expand(origin))
	if origin != "" && project.Origin != origin && (project.CommonDir == "" || !hadNoRemote) {
		return coderepo.Project{Root: dir, Origin: origin}
	}
	return project
}

// expand turns a path as an entry has it into one of this machine.
func (p *policy) expand(path string) string { return p.shelf.config.Expand(filepath.FromSlash(path)) }

func (d Draft) projects() []coderepo.Project {
	if d.Work.Project.Root == "" {
		return d.Work.Others
	}
	return append([]coderepo.Project{d.Work.Project}, d.Work.Others...)
}
