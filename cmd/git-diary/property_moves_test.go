package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func (p *play) move(move string, m *playMachine) {
	project := playProjects[p.IntN(len(playProjects))]
	switch move {
	case "record", "skip":
		p.record(m, project, move == "skip")
	case "grow":
		p.grow(m)
	case "sync":
		p.exchange(m)
	case "purge", "delete":
		p.erase(m, move)
	case "scrub":
		secret := fmt.Sprintf("Secret%dx", p.IntN(3))
		p.give(m.known, modelOrder{kind: move, member: m.member, word: secret})
		p.eraseRemotely(m, secret, "scrub", "--yes")
	case "level", "past":
		p.route(m, project, modelLevel(1+p.IntN(3)), move == "past")
	case "unshare":
		p.unshare(m, "shop")
	case "export":
		p.exported = filepath.Join(p.t.TempDir(), "diary.jsonl")
		p.machines[m.number%2].Diary("export", "--format", "jsonl", "--member", "ada", "-o", p.exported)
	case "import":
		if p.exported != "" && m.member == "ada" {
			p.run(m, m.Machine, "import", p.exported)
		}
	default:
		p.upset(move, m)
	}
}

// upset changes keys and members, or loses data.
func (p *play) upset(move string, m *playMachine) {
	switch move {
	case "rotate":
		p.run(m, m.Machine, "key", "rotate", "--yes") // a restored remote may refuse it
		p.exchange(m)
		m.backup = "" // its key would be out
	case "remove":
		admin := p.machines[m.number%2]
		p.exchange(admin)
		p.must(admin, admin.Machine, "team", "remove-member", "cy", "--yes")
		p.machines = p.machines[:3]
	case "back up":
		p.backUp(m)
	case "restore home":
		if m.backup != "" {
			require.NoError(p.t, os.RemoveAll(m.Path("diary")))
			require.NoError(p.t, os.CopyFS(m.Path("diary"), os.DirFS(m.backup)))
			m.known = union(m.backupKnown)
			p.backfill(m)
		}
	case "restore remote":
		m.remotes[p.IntN(len(m.remotes))].restore()
		p.rolledBack = true
	case "reinstall":
		p.reinstall(p.machines[m.number%2])
	}
}

func (p *play) record(m *playMachine, project string, skip bool) {
	turn := &modelTurn{
		word: fmt.Sprintf("Task%dx", len(p.turns)), secret: fmt.Sprintf("Secret%dx", p.IntN(3)),
		member: m.member, project: project, began: len(p.orders), replies: 1,
	}
	session := newCaptureSession(p.t, m.In(project))
	p.turns, m.turns[turn] = append(p.turns, turn), session
	if skip {
		p.give(m.known, modelOrder{kind: "skip", member: m.member, word: turn.word})
		session.with("GIT_DIARY_SKIP=1").turn(turn.word + " " + turn.secret)
	} else {
		session.prompt(turn.word + " " + turn.secret)
		session.printed("make", turn.word+" Output\n"+turn.word+" "+turn.secret)
		session.reply("Done")
	}
	p.backfill(m)
}

func (p *play) backfill(m *playMachine) {
	for turn := range m.turns {
		turn.entitled = max(turn.entitled, p.level(m.known, m.number, m.member, turn.project, turn.began))
	}
	p.must(m, m.Machine, "backfill")
}

// grow goes on with one of a member's turns, whose transcript may first come from their other machine.
func (p *play) grow(m *playMachine) {
	own := slices.DeleteFunc(slices.Clone(p.turns), func(turn *modelTurn) bool { return turn.member != m.member })
	if len(own) == 0 {
		return
	}
	turn := own[max(0, len(own)-1-p.IntN(4))]
	var longest string
	var from captureSession
	for _, holder := range p.machines {
		if session, has := holder.turns[turn]; has && strings.Count(holder.Read(session.path), "\n") > strings.Count(longest, "\n") {
			from, longest = session, strings.ReplaceAll(holder.Read(session.path), holder.Home, m.Home)
		}
	}
	session := captureSession{t: p.t, m: m.In(turn.project), id: from.id, path: strings.Replace(from.path, from.m.Home, m.Home, 1)}
	m.Write(session.path, longest)
	m.turns[turn] = session
	turn.replies++
	session.ahead = time.Duration(turn.replies) * time.Minute // of two copies, the one that ends later is shown
	session.reply(fmt.Sprint("Reply ", turn.replies))
	p.backfill(m)
}

func (p *play) erase(m *playMachine, kind string) {
	var words []string
	ids := map[string]string{}
	for _, e := range p.entries(m) {
		i := slices.IndexFunc(p.turns, func(turn *modelTurn) bool { return isEntryOf(e, turn) })
		if i >= 0 && p.turns[i].member == m.member {
			words, ids[p.turns[i].word] = append(words, p.turns[i].word), e.ID
		}
	}
	if len(words) == 0 {
		return
	}
	word := words[p.IntN(min(len(words), 4))] // the newest are the likeliest to be unsent
	p.give(m.known, modelOrder{kind: kind, member: m.member, word: word})
	if kind == "delete" {
		p.must(m, m.Machine, "delete", "--yes", ids[word])
		return
	}
	p.eraseRemotely(m, "", "delete", "--purge", "--yes", ids[word])
}

func isEntryOf(e *entry.Entry, turn *modelTurn) bool {
	return len(e.Prompts) > 0 && strings.HasPrefix(e.Prompts[0], turn.word)
}

// eraseRemotely is sometimes offline. Where the command exits with 0, no ref of any remote may reach the text.
func (p *play) eraseRemotely(m *playMachine, input string, args ...string) {
	if p.IntN(3) == 0 {
		offline := m.With("GIT_ALLOW_PROTOCOL=none").Stdin(input)
		require.Equal(p.t, 1, p.run(m, offline, args...).Exit)
		require.Contains(p.t, m.Diary("status"), "a purge is incomplete")
		return
	}
	if p.run(m, m.Stdin(input), args...).Exit == 0 {
		for _, remote := range m.remotes {
			p.check(m, remote, "it is said to be gone", "--all")
		}
	}
	p.exchange(m)
}

func (p *play) route(m *playMachine, project string, level modelLevel, past bool) {
	p.give(m.known, modelOrder{kind: "route", member: m.member, word: project, machine: m.number, level: level})
	name := map[modelLevel]string{summaryOnly: "summary", inFull: "full", withSteps: "steps"}[level]
	p.must(m, m.In(project), "team", "share", "--yes", "--level", name, fmt.Sprint("--past=", past))
	for _, turn := range p.turns {
		if past && turn.member == m.member && turn.project == project {
			turn.entitled = max(turn.entitled, level)
		}
	}
}

func (p *play) unshare(m *playMachine, project string) {
	if !strings.Contains(p.must(m, m.In(project), "team", "unshare"), "already") {
		p.give(m.known, modelOrder{kind: "route", member: m.member, word: project, machine: m.number})
	}
}

// reinstall keeps only the key's backup, the projects and the transcripts.
func (p *play) reinstall(m *playMachine) {
	if p.rolledBack { // the remote may lack this machine's key
		for _, m := range p.machines {
			p.exchange(m)
		}
	}
	key := filepath.Join(p.t.TempDir(), "key.asc")
	m.Write(key, m.Diary("key", "export", "--secret"))
	require.NoError(p.t, os.RemoveAll(m.Path("diary")))
	m.known = knowledge{}
	p.must(m, m.Machine, "init", "--no-install", "--repo", p.personal.url, "--key", key)
	m.known = union(p.personal.known)
	p.backfill(m)
	p.must(m, m.Machine, "team", "join", "--no-install", "--repo", p.team.url, "--name", m.member)
	p.exchange(m)
}
