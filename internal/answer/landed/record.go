package landed

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/forge"
)

// event is a dealing, with what its command left unsaid filled in from those before it.
type event struct {
	forge.Dealing
	row   *index.Row
	named bool // the command itself names the branch
}

// into returns the branch that another joins, or "" if that is the unknown one of another worktree.
func (e *event) into() string {
	folder := strings.TrimPrefix(e.row.Folder(), "~")
	if stayed := e.Where == "" || folder != "" && strings.HasSuffix(e.Where, folder); stayed && e.Into == "" {
		return e.row.Branch
	}
	return e.Into
}

// subject is a pull request or a branch of a project.
type subject struct {
	project, branch string
	pull            int
}

// record is what turns did with pull requests and branches, oldest first.
type record map[subject][]*event

func newRecord(rows []index.Row) record {
	type place struct{ project, member, name string }
	r := record{}
	pullOf, lastOf := map[place]int{}, map[place]*event{} // by branch, and by session
	for i := range rows {
		row := &rows[i]
		session := place{row.Project, row.Member, row.Session}
		for _, e := range eventsOf(row) {
			if e.Branch == "" && (e.Pull == 0 || e.Deed == forge.Opens) && !coderepo.IsSharedBranch(row.Branch) {
				e.Branch = row.Branch
			}
			if last := lastOf[session]; e.Branch == "" && e.Pull == 0 && last != nil && e.Deed != forge.Opens { // the turn ended on the trunk
				e.Branch, e.Pull = last.Branch, last.Pull
			}
			branch := place{row.Project, row.Member, e.Branch}
			switch {
			case e.Deed == forge.Opens:
				lastOf[session], pullOf[branch] = e, e.Pull
			case e.Pull == 0 && e.Branch != "" && e.Deed != forge.Joins && e.Deed != forge.Deletes:
				e.Pull = pullOf[branch]
			}
			r.add(subject{project: row.Project, branch: e.Branch}, e)
			r.add(subject{project: row.Project, pull: e.Pull}, e)
		}
	}
	return r
}

func (r record) add(s subject, e *event) {
	if s.branch != "" || s.pull != 0 {
		r[s] = append(r[s], e)
	}
}

// eventsOf takes the pull requests that a turn names for opened, and leaves out what it did in other repositories.
func eventsOf(row *index.Row) (events []*event) {
	for _, dealing := range row.Dealings {
		if dealing.Deed != forge.Names && isOwnRepository(row, dealing.Where) {
			events = append(events, &event{Dealing: dealing, row: row, named: dealing.Branch != ""})
		}
	}
	for _, address := range slices.Backward(row.Pulls) {
		pull, _ := forge.ParsePull(address)
		if !coderepo.IsFolder(row.Origin) && !isOwnRepository(row, pull.Repository) {
			continue
		}
		unnumbered := func(e *event) bool { return e.Deed == forge.Opens && e.Pull == 0 }
		if i := lastIndex(events, unnumbered); i >= 0 {
			events[i].Pull = pull.Number
		} else {
			events = slices.Insert(events, 0, &event{Dealing: forge.Dealing{Deed: forge.Opens, Pull: pull.Number}, row: row})
		}
	}
	return events
}

func lastIndex[T any](items []T, wanted func(T) bool) int {
	for i, item := range slices.Backward(items) {
		if wanted(item) {
			return i
		}
	}
	return -1
}

// isOwnRepository reports whether a repository or folder that a command names is that of its entry.
func isOwnRepository(row *index.Row, where string) bool {
	if where == "" || strings.HasPrefix(where, "./") {
		return true
	}
	folder := strings.TrimPrefix(row.Folder(), "~")
	parts := strings.Split(strings.ToLower(strings.TrimSuffix(where, ".git")), "/")
	return slices.Contains(parts, strings.ToLower(path.Base(row.Origin))) || len(folder) > 1 && strings.Contains(where+"/", folder+"/")
}

// told is what the record says of some work.
type told struct {
	state   State
	pull    int
	closed  bool      // someone ended its pull request or merged its branch, since its last change
	doubted bool      // someone may have
	at      time.Time // when that was
}

// tell goes through the events that bear on some work.
func (r record) tell(w *work, isTrunk func(branch string) bool) (t told) {
	events := r[subject{project: w.project, branch: w.Branch}]
	if t.pull = cmp.Or(w.Pull, w.pullAmong(events)); t.pull != 0 {
		t.state = Open
		events = slices.Concat(events, r[subject{project: w.project, pull: t.pull}])
		slices.SortStableFunc(events, func(a, b *event) int { return a.row.Time.Compare(b.row.Time) })
	}
	for _, e := range events {
		if e.Pull != 0 && e.Pull != t.pull {
			if e.Deed == forge.Opens && e.row.Member == w.last.Member && e.row.Time.After(w.last.Time) {
				w.outlived = true // the branch's name serves other work from here on
			}
			continue
		}
		if e.Pull != 0 || !w.outlived && w.isMeantBy(e) {
			t.follow(e, w, isTrunk)
		}
	}
	return t
}

// pullAmong returns the pull request that took up the work: the last of its own time, or else the next, or else one that was open before.
func (w *work) pullAmong(events []*event) int {
	before, own := 0, 0
	for _, e := range events {
		opens := e.Deed == forge.Opens && e.Pull != 0 && w.isMeantBy(e)
		switch {
		case e.row.Time.Before(w.Rows[0].Time):
			if opens {
				before = e.Pull
			} else if e.Deed != forge.Opens && e.Deed != forge.Reopens {
				before = 0
			}
		case !e.row.Time.After(w.last.Time):
			if opens {
				own = e.Pull
			}
		case own != 0 || before != 0 || e.Deed != forge.Opens:
			return cmp.Or(own, before)
		case opens:
			return e.Pull
		}
	}
	return cmp.Or(own, before)
}

// isMeantBy reports whether an event on a branch of the work's name is about the work.
func (w *work) isMeantBy(e *event) bool {
	isNear := e.row.Time.Sub(ended(w.Rows[len(w.Rows)-1])) < longestPause
	return isNear && (e.row.Member == w.last.Member || e.named && e.Deed != forge.Deletes)
}

func (t *told) follow(e *event, w *work, isTrunk func(string) bool) {
	isLate := !e.row.Time.Before(w.last.Time)
	end := func(state State) {
		switch {
		case t.state == Merged:
		case isLate:
			t.state, t.closed, t.at = state, true, e.row.Time
		case e.Pull != 0 || !e.row.Time.Before(w.Rows[0].Time): // the work went on afterwards
			t.state, t.at = "", e.row.Time
		}
	}
	switch e.Deed {
	case forge.Opens:
		if e.Pull == 0 && t.state == "" && !e.row.Time.Before(w.Rows[0].Time) {
			t.state = Open
		}
	case forge.Reopens:
		if t.state != Merged {
			t.state, t.closed = Open, false
		}
	case forge.Merges:
		end(Merged)
	case forge.Drops:
		end(Dropped)
	case forge.Joins:
		if isTrunk(e.into()) && len(w.Commits) > 0 {
			end(Merged)
		}
	case forge.MayClose:
		t.doubted = true
	case forge.Deletes:
		if isLate && t.state == "" && t.at.IsZero() {
			t.state = Dropped
		}
		t.doubted = t.doubted || isLate
	}
}

// isUsualTrunk goes by the name alone.
func isUsualTrunk(branch string) bool {
	return branch != "" && branch != "HEAD" && coderepo.IsSharedBranch(branch)
}

// alone returns the state where no repository can be asked.
func (t told) alone(w *work) State {
	committedOnTrunk := func(row *index.Row) bool { return len(row.Commits) > 0 && isUsualTrunk(row.Branch) }
	switch {
	case t.state == Open && t.doubted:
		return ""
	case t.state == "" && t.pull == 0 && w.Branch == "" && slices.ContainsFunc(w.Rows, committedOnTrunk):
		return Merged
	case !t.closed && w.last.Kind == entry.KindCommit && committedOnTrunk(w.last): // such as the branch's squash
		return Merged
	}
	return t.state
}
