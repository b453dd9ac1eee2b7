package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

var (
	seeds     = flag.Int("seeds", 4, "how many histories the property test plays")
	firstSeed = flag.Int("first-seed", 0, "the first of them")
)

// play is one history: ada has two machines and a personal remote; she, bo and cy are a team.
type play struct {
	*rand.Rand
	model
	t              *testing.T
	personal, team *watchedRemote
	machines       []*playMachine
	folders        []string

	stepsTravel bool // the personal diary is as well encrypted as the team's

	mending    bool   // nobody can say who has learnt what
	rolledBack bool   // a remote was restored, and nobody has synced since
	exported   string // an earlier export of ada's
}

type playMachine struct {
	sandbox.Machine
	number  int
	member  string
	remotes []*watchedRemote
	known   knowledge
	turns   map[*modelTurn]captureSession // whose transcripts it has

	backup      string
	backupKnown knowledge
}

var playProjects = []string{"shop", "site"}

// Every push is held against a model of what was ruled out, and in the end nothing else is lost.
func TestOrdersHoldWhateverHappens(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			p := newPlay(t, seed)
			moves := slices.Concat(
				slices.Repeat([]string{"record"}, 12), slices.Repeat([]string{"sync"}, 11), slices.Repeat([]string{"grow"}, 4),
				slices.Repeat([]string{"purge", "delete", "scrub", "level", "back up"}, 2),
				[]string{"skip", "unshare", "past", "export", "import", "rotate", "remove", "restore home", "restore remote", "reinstall"})
			p.Shuffle(len(moves), func(i, j int) { moves[i], moves[j] = moves[j], moves[i] })
			for _, move := range append([]string{"record", "record"}, moves...) {
				m := p.machines[p.IntN(2)]
				if p.IntN(5) == 0 {
					m = p.machines[2+p.IntN(len(p.machines)-2)]
				}
				t.Logf("%s on machine %d", move, m.number)
				p.move(move, m)
			}
			p.end()
		})
	}
}

func newPlay(t *testing.T, seed int) *play {
	p := &play{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), t: t, stepsTravel: seed%4 != 1}
	keys := func() []*crypt.Key { return keysIn(t, p.folders...) }
	p.personal, p.team = newWatchedRemote(t, keys), newWatchedRemote(t, keys)
	for i, member := range []string{"ada", "ada", "bo", "cy"} {
		box := sandbox.New(t, member)
		m := &playMachine{
			Machine: box.With("GIT_DIARY_HOME=" + box.Path("diary")), number: i, member: member,
			remotes: []*watchedRemote{p.team}, known: knowledge{}, turns: map[*modelTurn]captureSession{},
		}
		p.machines, p.folders = append(p.machines, m), append(p.folders, box.Path("diary"))
		for _, project := range playProjects {
			m.In(project).Git("init", "-q")
			m.In(project).Git("remote", "add", "origin", "https://example.com/acme/"+project)
		}
		if member == "ada" {
			m.remotes = []*watchedRemote{p.personal, p.team}
			m.Diary("init", "--no-install", "--repo", p.personal.url, fmt.Sprint("--encrypt=", seed%4 >= 2))
		}
		asked := m.Diary("team", "init", "--no-install", "--repo", p.team.url, "--name", member, fmt.Sprint("--encrypt=", seed%2 == 1))
		if i > 0 {
			p.machines[0].Diary(append(syncNextStep(t, asked), "--yes")...)
		}
		p.route(m, "shop", inFull+modelLevel(p.IntN(2)), false)
		p.exchange(m)
	}
	for _, m := range p.machines {
		p.backUp(m)
	}
	return p
}

// run holds each push of a command against the orders that its machine or the remote knew.
func (p *play) run(m *playMachine, box sandbox.Machine, args ...string) sandbox.Result {
	result := box.TryDiary(args...)
	p.t.Logf("  %d: %s: exit %d\n%s%s", m.number, strings.Join(args, " "), result.Exit, result.Stdout, result.Stderr)
	for _, remote := range m.remotes {
		for _, push := range remote.pushes() {
			// The view shows a refused log as the remote has it.
			if isLog := strings.HasPrefix(push[0], "refs/heads/log/"); isLog || result.Exit == 0 {
				p.check(m, remote, "machine "+fmt.Sprint(m.number)+" has pushed to "+push[0], push[1])
			}
		}
	}
	return result
}

func (p *play) check(m *playMachine, remote *watchedRemote, what string, commits ...string) {
	known, words := union(m.known, remote.known), remote.reach(commits...)
	for _, found := range words {
		word, secret, _ := strings.Cut(found, " ")
		turn := p.turns[slices.IndexFunc(p.turns, func(turn *modelTurn) bool { return turn.word == word })]
		needs := inFull
		if secret == "Output" {
			needs, secret, word = withSteps, "", found
		}
		shared := func(known knowledge) bool {
			return p.level(known, m.number, m.member, turn.project, len(p.orders)) >= needs
		}
		seen := sighting{
			turn: turn, secret: secret != "", needs: needs, onTeam: remote == p.team, before: remote.had[word],
			sharedNow: p.mending || shared(known) || shared(union(known, p.personal.known)),
		}
		require.Empty(p.t, p.fault(seen, known), what)
	}
	for _, found := range words {
		remote.had[strings.Fields(found)[0]], remote.had[found] = true, true
	}
}

func (p *play) must(m *playMachine, box sandbox.Machine, args ...string) string {
	result := p.run(m, box, args...)
	require.Zero(p.t, result.Exit, result.Stderr)
	return result.Stdout
}

// exchange syncs a machine. If that is refused, as after a restore, everyone repairs.
func (p *play) exchange(m *playMachine) {
	if p.run(m, m.Machine, "sync").Exit == 0 {
		p.learn(m)
		return
	}
	p.mending = true
	for round, calm := 0, 0; calm < 2; round++ {
		require.Less(p.t, round, 8, "the repairs do not end")
		calm++
		for _, m := range p.machines {
			if p.run(m, m.Machine, "sync").Exit != 0 {
				calm = 0
				p.run(m, m.Machine, "sync", "--repair")
			}
		}
	}
	for _, m := range slices.Concat(p.machines, p.machines) {
		p.learn(m)
	}
	p.mending, p.rolledBack = false, false
}

func (p *play) learn(m *playMachine) {
	for _, remote := range m.remotes {
		m.known = union(m.known, p.of(m.member, remote.known))
	}
	for _, remote := range m.remotes {
		remote.known = union(remote.known, m.known)
	}
}

// end brings all together, and looks for what is lost and what is left.
func (p *play) end() {
	for _, m := range slices.Concat(p.machines, p.machines) {
		p.exchange(m)
	}
	var teams []string
	for _, m := range p.machines {
		for _, remote := range m.remotes {
			p.check(m, remote, "a remote holds in the end", "--all")
		}
		p.checkMachine(m)
		trustVerify(p.t, m.Machine)
		assert.NotContains(p.t, m.Diary("status"), "incomplete")
		teams = append(teams, m.Diary("git", "--diary", "team", "for-each-ref", "refs/heads/log", "refs/heads/roster"))
	}
	assert.Len(p.t, slices.Compact(teams), 1, "the clones of the team's diary differ")
}

func (p *play) checkMachine(m *playMachine) {
	replies, ever := map[string]int{}, knowledge{}
	for _, e := range p.entries(m) {
		if len(e.Prompts) > 0 {
			word := strings.Fields(e.Prompts[0])[0]
			require.NotContains(p.t, replies, word)
			replies[word] = len(e.Replies)
		}
	}
	for n := range p.orders {
		ever[n] = true
	}
	gone, whole := []string{"Never written"}, m.Diary("export", "--format", "jsonl")
	for _, turn := range slices.DeleteFunc(slices.Clone(p.turns), func(turn *modelTurn) bool { return turn.member != m.member }) {
		switch {
		case p.has(m.known, m.member, turn.word, "purge", "skip"):
			gone = append(gone, turn.word)
		case p.has(m.known, m.member, turn.word, "delete"):
			assert.NotContains(p.t, replies, turn.word, "it is back on machine %d", m.number)
		case !p.has(ever, m.member, turn.word, "purge", "delete", "skip"): // else its order was lost with a home
			assert.Equal(p.t, turn.replies, replies[turn.word], "the replies of %s on machine %d", turn.word, m.number)
			if _, recordedHere := m.turns[turn]; recordedHere || p.stepsTravel {
				assert.Contains(p.t, whole, turn.word+" Output", "its steps on machine %d", m.number)
			}
		}
		if p.has(m.known, m.member, turn.secret, "scrub") {
			gone = append(gone, turn.word+" "+turn.secret)
		}
	}
	for _, place := range trustPlaces(p.t, m.Machine, gone...) {
		assert.Contains(p.t, place, ".claude/projects/", "only the agent's own transcript may hold it")
	}
}

func (p *play) entries(m *playMachine) []*entry.Entry {
	return jsonLines[*entry.Entry](p.t, m.Diary("log", "-n", "0", "--json"))
}

func (p *play) backUp(m *playMachine) {
	m.backup, m.backupKnown = filepath.Join(p.t.TempDir(), "diary"), union(m.known)
	require.NoError(p.t, os.CopyFS(m.backup, os.DirFS(m.Path("diary"))))
	if !p.rolledBack {
		m.remotes[p.IntN(len(m.remotes))].backUp()
	}
	for _, remote := range m.remotes {
		if remote.backup == "" {
			remote.backUp()
		}
	}
}
