//go:build unix

package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/bench/replay"
)

// ownHistory is 128 commits of this project, with new code as well as much that is moved and reworked.
const ownHistory = "b610b045af6e..a926452b05d2"

// replayOptions say which history the part replay takes.
type replayOptions struct {
	repository, revisions string
	onlyScores            bool
}

func (m machine) user() replay.User { return replay.User{Home: m.home, Dir: m.dir, Env: m.env} }

func (b *bench) replay(options replayOptions) {
	const live, backfilled = "replay/live", "replay/backfilled"
	dir, transcripts := filepath.Join(b.dir, "replay"), filepath.Join(b.dir, live, ".claude")
	if !options.onlyScores {
		for _, program := range []string{"bash", "python3", "sed"} {
			must(exec.LookPath(program))
		}
		source := b.existing(live, transcripts).user()
		source.Dir = options.repository
		history, err := replay.ReadHistory(source, options.revisions)
		if err != nil {
			log.Fatalf("The history to replay is not there, as in a shallow clone or an archive. Fetch it, or choose another with -repository and -range.\n%v", err)
		}
		check(os.RemoveAll(dir))
		replay.Play(b.machine(live, transcripts).user(), dir, history)
		b.machine(backfilled, transcripts).expect("Recorded", "backfill")
	}
	for _, run := range []struct{ home, clone string }{{live, replay.InGroups}, {live, replay.AtOnce}, {backfilled, replay.InGroups}} {
		diary := filepath.Base(run.home)
		misses := filepath.Join(dir, fmt.Sprintf("misses-%s-%s.tsv", diary, run.clone))
		score := replay.Judge(b.existing(run.home, transcripts).user(), dir, run.clone, misses)
		name := fmt.Sprintf("Replay, %s, %s", diary, strings.ReplaceAll(run.clone, "-", " "))
		log.Printf("%s\n%v", name, score)
		b.addScore(name, score, run.home == live)
	}
}

func (b *bench) addScore(name string, score replay.Score, isLive bool) {
	const right, wrong = "to the right turn", "to a wrong turn"
	const anyTurn, unmoved = "to any turn", ", if to move is to write"
	for _, r := range []struct {
		group, lines, answer string
		target               float64
		isHeadline           bool
	}{
		{replay.Agent, "the agent's lines", right, 95, true},
		{replay.ByEdit, "lines by edit", right, 90, false},
		{replay.ByWrite, "lines by write", right, 90, false},
		{replay.ByScript, "lines by script", right, 90, true},
		{replay.ByFormatter, "lines by formatter", right, 90, false},
		{replay.Agent, "the agent's lines", wrong, 1, true},
		{replay.ByPerson, "the person's lines", anyTurn, 0.2, true},
		{replay.Older, "lines older than the replay", anyTurn, 0.2, false},
		{replay.AgentMovesCount, "the agent's lines" + unmoved, right, 0, false},
	} {
		tally := score[r.group]
		count := tally.Wrong
		if r.answer == right {
			count = tally.Right
		}
		if !isLive {
			r.target = 0
		}
		if tally.Lines > 0 && (isLive || r.isHeadline) {
			b.addRow(row{
				work: name + ": " + r.answer, against: fmt.Sprintf("%s (%d)", r.lines, tally.Lines),
				figure: tally.Share(count), target: r.target, atLeast: r.answer == right, unit: "%",
			})
		}
	}
}

// blame gives the diary the history of a long file, and asks about that.
func (s *scene) blame() {
	m := s.plain
	m.dir = filepath.Join(m.home, "ledger")
	replay.GrowLongFile(m.user(), m.dir, filepath.Join(m.home, "ledger-transcripts"))
	answers := m.diary("blame", "--json", replay.LongFile).output
	lines, traced := strings.Count(answers, "\n")+1, strings.Count(answers, `"entry":`)
	if traced < lines/2 {
		log.Fatalf("blame traced only %d of %d lines, so its time says nothing", traced, lines)
	}
	times := medians(15,
		func() time.Duration { return m.diary("blame", replay.LongFile).took },
		func() time.Duration { return m.run("git", "blame", replay.LongFile).took })
	log.Printf("  blame traced %d of %d lines in %v; git took %v", traced, lines, times[0].Round(time.Millisecond), times[1].Round(time.Millisecond))
	s.add("`blame` of 3,000 lines, "+entries(s.size), "`git blame`", over(times[0], times[1]), map[int]float64{100_000: 3}[s.size])
}
