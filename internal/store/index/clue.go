package index

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/text/forge"
)

// A clue is something that entries say of their origin, and that may show it to be one project with another.
type clue struct {
	witness     string // the teammate who says so; "" for the user
	origin      string // as [qualified] has it
	kind, value string
}

// The kinds of clue.
const (
	clueRoot    = "root"
	clueClone   = "clone"
	cluePush    = "push"
	cluePull    = "pull"    // the repository of a pull request
	clueFolder  = "folder"  // where its top lay
	clueAsked   = "asked"   // git was there to be asked
	clueBranch  = "branch"  // a branch was checked out, so it was no plain folder
	clueReached = "reached" // another project's turn changed its files
)

func witnessOf(own bool, member string) string {
	if own {
		return ""
	}
	return member
}

const ofMember = ":"

// qualified tells a teammate's home from the user's, as in "bob:~/shop".
func qualified(witness, origin string) string {
	if witness != "" && strings.HasPrefix(origin, "~") {
		return witness + ofMember + origin
	}
	return origin
}

// bare undoes [qualified].
func bare(origin string) string {
	if witness, rest, ok := strings.Cut(origin, ofMember+"~"); ok && !strings.ContainsAny(witness, `/\`) {
		return "~" + rest
	}
	return origin
}

// completed returns an entry without its steps, but with the pull requests and pushes that only they name.
func completed(stored *entry.Entry) *entry.Entry {
	e := *stored
	for step := range entry.Walk(e.Steps) {
		if len(stored.Pulls) == 0 {
			e.Pulls = forge.Opened(e.Pulls, step.Command, step.Output)
		}
		if len(stored.Pushed) == 0 {
			e.Pushed = coderepo.Pushed(e.Pushed, step.Command, step.Output)
		}
	}
	return e.WithoutSteps()
}

// testimony is what one entry says of its origin.
type testimony struct {
	clues   []clue
	commits []entry.Commit // those that are surely its origin's
}

func testimonyOf(witness string, e *entry.Entry, home string) (t testimony) {
	add := func(origin, kind, value string) {
		if value != "" && isKnown(origin) && isKnown(value) {
			t.clues = append(t.clues, clue{witness, qualified(witness, origin), kind, value})
		}
	}
	for _, file := range e.Files {
		if file.Origin != e.Origin {
			add(file.Origin, clueReached, "yes")
		}
	}
	if !isKnown(e.Origin) {
		return t
	}
	add(e.Origin, clueRoot, e.RootCommit)
	add(e.Origin, clueClone, e.CloneID)
	add(e.Origin, clueFolder, qualified(witness, topFolder(e)))
	if onBranch(e) {
		add(e.Origin, clueBranch, "yes")
	}
	asked := e.RootCommit+e.CloneID != "" || slices.ContainsFunc(e.Commits, func(c entry.Commit) bool { return c.Origin == "" && len(c.Hash) >= wholeHash })
	if asked {
		add(e.Origin, clueAsked, "yes")
	}
	stayed := (len(e.Pushed)+len(e.Pulls) > 0 || len(e.Commits) > 0 && !asked) && !mayHaveLeft(e, home)
	for _, commit := range e.Commits {
		if commit.Origin == "" && (stayed || len(commit.Hash) >= wholeHash) {
			t.commits = append(t.commits, commit)
		}
	}
	if !stayed {
		return t
	}
	for _, origin := range e.Pushed {
		add(e.Origin, cluePush, origin)
	}
	for _, address := range e.Pulls {
		pull, _ := forge.ParsePull(address)
		if strings.EqualFold(path.Base(pull.Repository), path.Base(e.Origin)) || !slices.ContainsFunc(e.Commands, namesRepository) {
			add(e.Origin, cluePull, pull.Repository)
		}
	}
	return t
}

const wholeHash = 40

// isKnown is false for a name that a mask has made equal to others.
func isKnown(name string) bool { return name != "" && redact.CountMasks(name) == 0 }

func onBranch(e *entry.Entry) bool { return e.Branch != "" && e.Branch != "HEAD" }

func namesRepository(c entry.Command) bool {
	opens := strings.Contains(c.Command, "pr create") || strings.Contains(c.Command, "mr create")
	return opens && (strings.Contains(c.Command, " -R") || strings.Contains(c.Command, " --repo") || strings.Contains(c.Command, "GH_REPO="))
}

// mayHaveLeft reports whether an entry's commands may have run in another repository, which may lie below its folder.
func mayHaveLeft(e *entry.Entry, home string) bool {
	if e.CwdOrigin != "" || e.Began != "" && !onBranch(e) {
		return true
	}
	cwd := e.Cwd
	if rest, inHome := strings.CutPrefix(cwd, "~"); inHome {
		cwd = home + rest
	}
	return slices.ContainsFunc(e.Commands, func(c entry.Command) bool { return coderepo.Leaves(c.Command, cwd, home) })
}

// topFolder takes the folder that bears the project's name for its top, or else the one that the session began in.
func topFolder(e *entry.Entry) string {
	dir := coderepo.Slashed(cmp.Or(e.Began, e.Cwd))
	for _, nest := range coderepo.Nests(dir, "") {
		if !nest.Loose && nest.Name == e.Project {
			return cmp.Or(nest.Main, nest.Holder)
		}
	}
	if at := strings.LastIndex(dir+"/", "/"+e.Project+"/"); at >= 0 && e.Project != "" {
		return dir[:at+1+len(e.Project)]
	}
	return dir
}

// tally counts the entries behind a clue.
type tally struct {
	entries int
	last    int64 // the key of the latest
}

// note counts an entry's testimony in or out.
func (w *writer) note(t testimony, f facets, key int64, step int) {
	for _, c := range t.clues {
		w.clues[c] = tally{w.clues[c].entries + step, max(w.clues[c].last, key)}
	}
	witness := f.witness()
	for _, commit := range t.commits {
		if step < 0 {
			w.exec("DELETE FROM made WHERE origin = ? AND n = ?", qualified(witness, f.origin), key)
			return
		}
		w.exec("INSERT OR IGNORE INTO made VALUES (?, ?, ?, ?, ?)", qualified(witness, f.origin), key, commit.Hash, commit.Subject, witness)
	}
	asked := slices.ContainsFunc(t.clues, func(c clue) bool { return c.kind == clueAsked })
	w.strays = w.strays || len(t.commits) > 0 && !asked
}

func (w *writer) saveClues() {
	known := w.number("SELECT count(*) FROM clues")
	for c, t := range w.clues {
		w.exec("INSERT INTO clues VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET entries = entries + ?5, last = max(last, ?6)",
			c.witness, c.origin, c.kind, c.value, t.entries, t.last)
	}
	if w.strays || w.number("SELECT count(*) FROM clues") > known {
		w.exec("UPDATE rounds SET round = round + ?, due = due + 1", w.strays)
	}
	w.exec("DELETE FROM clues WHERE entries <= 0")
}
