package replay

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// The ways in which a line comes to be.
const (
	ByEdit      = "edit"
	ByWrite     = "write"
	ByScript    = "script"
	ByFormatter = "formatter"
	ByPerson    = "person"
	Older       = "older" // than the replay
)

// stage is a repository in which an agent and a person work.
type stage struct {
	User
	*rand.Rand
	truth       *truth
	outside     string // a folder that is no part of the repository
	transcripts string
	branch      string
	session     *session
	turns       int
	decks       map[string][]string
}

func newStage(user User, dir, transcripts string, start []change) *stage {
	check(os.MkdirAll(dir, 0o700))
	dir = must(filepath.EvalSymlinks(dir))
	s := &stage{User: user.in(dir), Rand: rand.New(rand.NewPCG(1, 1)), outside: dir + "-scratch", transcripts: transcripts, branch: "main", decks: map[string][]string{}}
	s.truth = newTruth(user.in(s.outside))
	s.git("init", "-q", "-b", s.branch)
	s.git("config", "user.name", "Alice")
	s.git("config", "user.email", "alice@example.com")
	s.git("config", "gc.auto", "0")
	s.git("remote", "add", "origin", "https://git.invalid/team/"+filepath.Base(dir)) // only a name
	s.put(start)
	s.git("add", "-A", "-f")
	earlier := s.User
	yesterday := time.Now().AddDate(0, 0, -1).Format(time.RFC3339)
	earlier.Env = slices.Concat(s.Env, []string{"GIT_AUTHOR_DATE=" + yesterday, "GIT_COMMITTER_DATE=" + yesterday})
	earlier.git("commit", "-q", "--allow-empty", "-m", "Start")
	return s
}

func (s *stage) chance(p float64) bool { return s.Float64() < p }

// draw deals cards in a shuffled order, so that each comes as often as it is given.
func (s *stage) draw(cards ...string) string {
	name := fmt.Sprint(cards)
	deck := s.decks[name]
	if len(deck) == 0 {
		deck = slices.Clone(cards)
		s.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	}
	s.decks[name] = deck[1:]
	return deck[0]
}

// play makes a commit's changes, part by part, and commits them.
func (s *stage) play(subject string, changes []change) {
	var texts []change
	for _, c := range changes {
		if c.isText() {
			texts = append(texts, c)
			continue
		}
		s.put([]change{c})
		delete(s.truth.Files, c.from)
	}
	parts, moving := s.truth.parts(texts)
	isCommitted := false
	for i, part := range parts {
		way := s.draw(ByEdit, ByEdit, ByWrite, ByScript, ByScript, ByFormatter, ByPerson)
		if way == ByPerson {
			s.typeIn("alone", part)
			continue
		}
		isCommitted = i == len(parts)-1 && s.chance(0.25)
		s.turn(job{subject: subject, way: way, changes: part, moving: moving, commits: isCommitted})
	}
	if !isCommitted {
		s.git("add", "-A")
		s.git("commit", "-q", "--allow-empty", "-m", subject)
	}
}

// job is what a turn is to bring about.
type job struct {
	subject, way string
	changes      []change
	moving       map[string]bool
	commits      bool
}

// When the person works in the files of a turn.
const (
	never       = "never"
	beforeTurn  = "uncommitted before"
	beforeCalls = "typed before the calls of"
	afterCalls  = "typed after the calls of"
)

func (s *stage) turn(j job) {
	s.turns++
	this := step{Way: j.way, Detail: s.drawDetail(j), Prompt: fmt.Sprintf("%s (part %d)", j.subject, s.turns)}
	when := s.draw(never, never, never, never, never, never, beforeTurn, beforeTurn, beforeCalls, afterCalls)
	switch {
	case when == beforeCalls && isCopy(this.Detail): // which would overwrite what was typed
		when = afterCalls
	case when == afterCalls && this.Detail == laidOutByPerson:
		when = beforeCalls
	}
	var persons []change
	if when != never {
		persons, j.changes = s.divide(j.changes, j.moving, when != afterCalls)
	}
	personAt := func(now string) {
		if now == when {
			s.typeIn(when+" "+this.name(), persons)
		}
	}

	personAt(beforeTurn)
	s.ask(this.Prompt)
	personAt(beforeCalls)
	number := s.truth.note(this, j.changes)
	s.work(number, j.changes)
	personAt(afterCalls)
	if j.commits {
		s.bash("git add -A && git commit --allow-empty -m " + quote(j.subject))
	}
	s.answer("Done. " + j.subject + ".")
	if this.Detail == laidOutByPerson {
		s.shell(formatters[0])
	}
	if when != afterCalls {
		s.expect(j.changes)
	}
}

func (s *stage) drawDetail(j job) string {
	switch {
	case j.way == ByScript:
		return s.draw(python, python, python, heredoc, heredoc, sed, sed, copyOfDraft, copyOfUnseen, applyPatch)
	case j.way != ByFormatter:
		return ""
	case j.commits:
		return laidOutByTurn
	}
	return s.draw(laidOutByTurn, laidOutByPerson)
}

func (s step) name() string {
	if s.Detail == "" {
		return s.Way
	}
	return s.Way + ": " + s.Detail
}

// work makes the calls of a turn.
func (s *stage) work(number int, changes []change) {
	this, rest := s.truth.Steps[number], s.moveAndRemove(changes)
	switch this.Way {
	case ByEdit:
		s.editAll(rest)
	case ByWrite:
		for _, c := range rest {
			s.write(s.absolute(c.to), c)
		}
	case ByScript:
		s.script(this.Detail, rest)
	case ByFormatter:
		s.draft(number, rest)
	}
	if this.Detail != laidOutByPerson {
		s.expect(changes)
	}
}

// moveAndRemove renames and removes files through the shell, and returns what is left to do.
func (s *stage) moveAndRemove(changes []change) (rest []change) {
	var commands string
	for _, c := range changes {
		switch {
		case c.to == "":
			commands += "rm " + quote(c.from) + "\n"
			continue
		case c.from != "" && c.from != c.to:
			commands += s.mkdir(c.to) + fmt.Sprintf("%s %s %s\n", s.draw("git mv", "mv"), quote(c.from), quote(c.to))
			c.from = c.to
		}
		if c.from == "" || c.before != c.after {
			rest = append(rest, c)
		}
	}
	if commands != "" {
		s.bash(commands)
	}
	return rest
}

// typeIn is the person's work.
func (s *stage) typeIn(detail string, changes []change) {
	s.truth.note(step{Way: ByPerson, Detail: detail}, changes)
	s.put(changes)
}

func (s *stage) put(changes []change) {
	for _, c := range changes {
		if c.from != "" && c.from != c.to {
			check(os.Remove(s.absolute(c.from)))
		}
	}
	for _, c := range changes {
		if c.to != "" {
			writeFile(s.absolute(c.to), c.after)
		}
	}
}

// expect ends the run unless the files are as the truth takes them to be.
func (s *stage) expect(changes []change) {
	for _, c := range changes {
		if c.to != "" && string(must(os.ReadFile(s.absolute(c.to)))) != c.after {
			log.Fatalf("turn %d did not leave %s as its commit has it: see %s", s.turns, s.absolute(c.to), s.session.path)
		}
	}
}

func (s *stage) absolute(path string) string { return filepath.Join(s.Dir, path) }
