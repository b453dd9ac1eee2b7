//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// session plays Claude Code in a code repository.
type session struct {
	machine
	id, path string
}

func (m machine) session() *session {
	id := entry.NewID()
	m.dir = filepath.Join(m.home, "shop")
	if os.Mkdir(m.dir, 0o700) == nil {
		m.run("git", "init", "-q")
		m.run("git", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-q", "--allow-empty", "-m", "Start")
	}
	return &session{machine: m, id: id, path: filepath.Join(m.home, id+".jsonl")}
}

func (s *session) turn(padding int) {
	file, tool := must(os.OpenFile(s.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)), entry.NewID()
	defer file.Close()
	for _, line := range [][2]string{
		{"user", `"Add coupon codes to the cart, and test that an expired one is refused"`},
		{"assistant", fmt.Sprintf(`[{"type":"tool_use","id":%q,"name":"Bash","input":{"command":"go test ./..."}}]`, tool)},
		{"user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q,"content":"ok%s"}]`, tool, strings.Repeat(" ok", padding/3))},
		{"assistant", `[{"type":"text","text":"Done"}],"stop_reason":"end_turn"`},
	} {
		must(fmt.Fprintf(file, `{"type":%q,"uuid":%q,"sessionId":%q,"cwd":%q,"timestamp":%q,"message":{"content":%s}}`+"\n",
			line[0], entry.NewID(), s.id, s.dir, time.Now().Format(time.RFC3339Nano), line[1]))
	}
}

// hook times the Stop hook of a new turn.
func (s *session) hook(flags ...string) timing {
	return func() time.Duration {
		s.turn(2000)
		s.stdin = fmt.Sprintf(`{"hook_event_name":"Stop","session_id":%q,"transcript_path":%q,"cwd":%q,"last_assistant_message":"Done"}`, s.id, s.path, s.dir)
		return s.diary(append([]string{"hook", "claude"}, flags...)...).took
	}
}

func (b *bench) hooks() {
	const rounds, target = 60, 1.3
	m := b.machine("hooks", b.dir)
	small, large := m.session(), m.session()
	for range 500 {
		large.turn(100_000)
	}
	times := medians(rounds, m.version, small.hook(), large.hook(), small.hook("--wait"), large.hook("--wait"))
	m.expect(fmt.Sprint(`"entries":`, 500+4*(rounds+1)), "stats", "--json")
	m.expectSteps(true)
	b.add("`hook`", versionName, over(times[1], times[0]), target)
	b.add("`hook`, 50 MB transcript", versionName, over(times[2], times[0]), target)
	for _, name := range []string{"heartbeat", "rest", "compaction", "end"} {
		m.diary("config", "checkin."+name, "true")
	}
	b.add("`hook`, check-ins on", versionName, ratio(rounds, small.hook(), m.version), target)
	b.add("`hook --wait`", versionName, over(times[3], times[0]), 5)
	b.add("`hook --wait`, 50 MB transcript", versionName, over(times[4], times[0]), 5)
}

// singleCommits compares a diary that grew a turn at a time, and packed itself, with one that was backfilled.
func (b *bench) singleCommits() {
	const days, turnsADay = 365, 10
	grown, filled := b.machine("grown", b.dir), b.machine("filled", b.dir)
	for range days {
		hook := grown.session().hook("--wait")
		for range turnsADay {
			hook()
		}
	}
	filled.expect(fmt.Sprint("Recorded ", days*turnsADay), "backfill", "--transcripts", grown.home)
	grown.expectSteps(true)
	const name, against = "A year of single commits, ", "the same, backfilled"
	b.add(name+"`hook --wait`", against, ratio(40, grown.session().hook("--wait"), filled.session().hook("--wait")), 0)
	for _, args := range [][]string{{"audit", "--verify"}, {"reindex"}} {
		of := func(m machine) timing { return func() time.Duration { return m.diary(args...).took } }
		b.add(name+"`"+strings.Join(args, " ")+"`", against, ratio(5, of(grown), of(filled)), 0)
	}
}
