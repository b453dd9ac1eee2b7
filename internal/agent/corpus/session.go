package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const home = "/home/dev/"

// project is a code repository.
type project struct {
	name     string
	language language
	files    []*file
	job      *job      // the latest
	free     time.Time // when its last session ended
	pulls    int
}

func newProjects() []*project {
	golang, python := newGo(), newPython()
	return []*project{
		{name: "shop-api", language: golang}, {name: "web-app", language: python}, {name: "infra", language: golang},
		{name: "ml-pipeline", language: python}, {name: "cli-tools", language: golang}, {name: "docs-site", language: python},
	}
}

// job is a piece of work on one branch, in one or more sessions.
type job struct {
	subject, branch, folder string
	topics                  []string
	touched                 []*file
	hasPull                 bool
}

// handover is a plan that ended one session, and that the next carries out.
type handover struct {
	project          *project
	plan, transcript string
}

// session is the transcript being written.
type session struct {
	*job
	project         *project
	id, path, model string
	now             time.Time
	main            thread
	subagent        *subagent         // the one at work
	extras          map[string][]byte // the subagents' files, by path
	tasks           int
	counts          Counts
}

// beginSession starts one when a share of the year has gone.
func (g *generator) beginSession(share float64) {
	project := g.projects[g.rank(len(g.projects))]
	if g.handover != nil {
		project = g.handover.project
	}
	clear(g.said)
	clear(g.filler.said)
	g.rules = project.language.rules
	start := time.Date(2025, 1, 1+int(share*360), 8, 0, g.IntN(9*3600), 0, time.UTC)
	if g.handover != nil || start.Before(project.free) {
		start = project.free.Add(time.Minute)
	}
	g.session = session{
		project: project, id: g.uuid(), now: start, counts: Counts{Sessions: 1},
		model:  g.pick("claude-opus-4-5-20251101", "claude-opus-4-5-20251101", "claude-sonnet-4-5-20250929"),
		main:   thread{text: g.main.text[:0], parent: "null"},
		extras: map[string][]byte{},
	}
	goesOn := g.handover != nil || project.job != nil && g.chance(0.32)
	if !goesOn {
		project.job = g.newJob()
	}
	g.job = project.job
	g.nouns = g.topics
	g.values["it"], g.values["branch"], g.values["folder"], g.values["project"] = g.subject, g.branch, g.folder, project.name
	if g.touched == nil {
		g.chooseFiles()
	}
	g.path = filepath.Join(g.dir, "projects", g.folderName(), g.id+".jsonl")
	if goesOn {
		g.note(`{"type":"summary","summary":%s,"leafUuid":"%s"}`, quote("Work on "+g.subject), g.uuid())
	}
}

// folderName is that of the folder in which Claude Code keeps the session.
func (g *generator) folderName() string {
	return strings.NewReplacer("/", "-", ".", "-").Replace(g.folder)
}

func (g *generator) newJob() *job {
	j := &job{branch: "main", folder: home + g.project.name}
	for len(j.topics) < 8 {
		words := g.rules["anynoun"].patterns
		if noun := words[g.IntN(len(words))][0].text; isASCII(noun) { // it names files and branches
			j.topics = append(j.topics, noun)
		}
	}
	j.subject = j.topics[0] + " " + g.say("aspect")
	if g.chance(0.16) {
		return j
	}
	slug := g.say("verb") + "-" + strings.ReplaceAll(j.subject, " ", "-")
	j.branch = g.pick("feat/", "fix/", "dev/") + slug
	if g.chance(0.17) {
		j.branch = fmt.Sprintf("dev/%s-%d-%s", g.pick("eng", "ops"), 100+g.IntN(900), slug)
	}
	switch place := g.Float64(); {
	case g.isForTests():
	case place < 0.35:
		j.folder += "/.worktrees/" + g.pick("1", "2", slug)
	case place < 0.5:
		j.folder = home + g.pick(g.project.name+"-2", "review/"+g.project.name)
	}
	return j
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
}

func (g *generator) endSession() error {
	g.project.free = g.now
	g.extras[g.path] = g.main.text
	for path, text := range g.extras {
		g.counts.Bytes += int64(len(text))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return err
		}
	}
	g.truth.Counts = g.truth.plus(g.counts)
	g.truth.Projects[g.project.name] = g.truth.Projects[g.project.name].plus(g.counts)
	return nil
}
