//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
)

// manyAgents compares a home in which every agent is connected and has sessions with one that has three agents.
func (b *bench) manyAgents() {
	const noise = 1.05
	dir := filepath.Join(b.dir, "agents-corpus")
	realCorpus(dir, b.turns)
	few, many := b.machineWith("three-agents", dir, all.Agents()[:3]), b.machineWith("all-agents", dir, all.Agents())
	name, against := fmt.Sprintf(", %d agents", len(all.Agents())), "3 agents"
	idle := func(m machine) timing {
		return func() time.Duration { return m.expect("Nothing new", "backfill").took }
	}
	b.add("`backfill`, nothing new"+name, against, ratio(200, idle(many), idle(few)), noise)
	b.add("`hook`"+name, against, ratio(200, many.session().hook(), few.session().hook()), noise)
	b.add("`hook --wait`"+name, against, ratio(100, many.session().hook("--wait"), few.session().hook("--wait")), 0)
}

// machineWith gives some agents their hooks and the sample sessions, and records those.
func (b *bench) machineWith(name, transcripts string, agents agent.List) machine {
	m := b.machine(name, transcripts)
	for _, a := range agents {
		for _, home := range must(filepath.Glob(filepath.Join(b.bin, "internal", "agent", "testdata", a.Name, "*", "home"))) {
			walk(home, func(path string, _ fs.FileInfo) {
				placeSample(filepath.Join(m.home, must(filepath.Rel(home, path))), must(os.ReadFile(path)))
			})
		}
		m.diary("install", "--agent", a.Name)
	}
	m.expect("Recorded", "backfill")
	for _, a := range agents[1:] { // the first has the corpus
		if len(must(filepath.Glob(filepath.Join(b.bin, "internal", "agent", "testdata", a.Name, "*", "home")))) > 0 {
			m.expect(`"agent":"`+a.Name, "log", "-n", "1", "--json", "--agent", a.Name)
		}
	}
	return m
}

// placeSample makes a database of a dump. Of several for one place, the first stands.
func placeSample(path string, content []byte) {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	path, isDump := strings.CutSuffix(path, ".sql")
	if _, err := os.Stat(path); err == nil {
		return
	}
	if !isDump {
		check(os.WriteFile(path, content, 0o600))
		return
	}
	conn := must(sqlite3.Open(path))
	check(conn.Exec(string(content) + "; PRAGMA journal_mode=WAL"))
	check(conn.Close())
}
