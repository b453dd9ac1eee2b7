package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestATeamGetsStepsOnlyAtTheirLevel(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	bo := host.join("bo", ada)
	stepsTurn(t, ada, "In full", "aardvark")
	ada.Diary("team", "share", "--level", "summary")
	stepsTurn(t, ada, "As a summary", "barnacle")
	ada.Diary("team", "share", "--level", "steps")
	stepsTurn(t, ada, "With steps", "capybara")
	ada.Diary("backfill", "--again")
	syncAll(ada, bo)
	host.holdsOnly("capybara", "aardvark", "barnacle")
	hasOnly(t, "the team's clone", everyObject(ada, "--diary", "team"), "In full", "aardvark", "barnacle")
	assert.Len(t, captureEntries(t, ada), 3)
	for _, word := range []string{"aardvark", "barnacle", "capybara"} {
		assert.Equal(t, word, stepsOf(t, ada, turnWith(t, ada, word))[1].Output)
	}
	assert.Contains(t, ada.Diary("search", "aardvark", "--json"), `"diary":"team"`)
	assert.Empty(t, ada.Diary("search", "aardvark", "--diary", "team"))
	assert.Empty(t, stepsOf(t, ada, turnWith(t, ada, "aardvark"), "--diary", "team"))
	assert.Equal(t, "capybara", stepsOf(t, bo, turnWith(t, bo, "capybara"))[1].Output)
	assert.Contains(t, bo.TryDiary("show", turnWith(t, bo, "full"), "--steps").Stderr, "--level steps")

	ada.Diary("team", "share", "--past", "--yes")
	ada.Diary("sync")
	host.holdsOnly("aardvark")
	host.holdsOnly("barnacle")
}

func TestThePastGoesWithoutStepsAndUnsentStepsAreTakenBack(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	m := newUser(t, "Ada").Project("shop")
	stepsTurn(t, m, "Before the team", "aardvark")
	host.foundWith(m)
	m.Diary("team", "share", "--past", "--yes")
	m.Diary("team", "share", "--level", "steps")
	stepsTurn(t, m, "Not sent yet", "barnacle")
	m.Diary("team", "share", "--level", "full")
	m.Diary("sync")
	host.holdsOnly("Before the team", "aardvark")
	host.holdsOnly("Not sent yet", "barnacle")
	assert.Equal(t, "barnacle", stepsOf(t, m)[1].Output)
}

func TestStepsThatLookIntoAnotherProjectFollowItsRules(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	m := host.found("ada")
	m.Diary("team", "share", "--level", "steps")
	m.Diary("config", "--add", "skip.project", "bank")
	m.Diary("config", "--add", "skip.steps", "~/my clinic")
	for _, name := range []string{"bank", "my clinic", "hobby"} {
		m.In(m.Home).Project(name)
	}
	for command, output := range map[string]string{
		"cat ../bank/notes": "aardvark", `grep -r x "$HOME/my clinic"`: "barnacle", "head ~/hobby/notes": "capybara", "cat /etc/hosts ./notes": "dugong",
		"cd .. && cat bank/notes": "aardvark", "cd ..; cat hobby/notes": "capybara", "python ../bank/x.py | tail": "./x.go:1:2: undefined: aardvark",
		"head -1 ~/.claude/projects/p/old.jsonl": "barnacle",
	} {
		s := newCaptureSession(t, m)
		s.turn("Have a look", func() { s.printed(command, output) })
	}
	for note, text := range map[string]string{"projects/p/memory/MEMORY.md": "echidna", "plans/plan.md": "falcon"} {
		s := newCaptureSession(t, m)
		s.turn("Note that", func() { s.wrote(filepath.Join(m.Home, ".claude", note), text) })
	}
	m.Diary("sync")
	host.holdsOnly("dugong", "aardvark", "barnacle", "capybara")
	host.holdsOnly("falcon", "echidna")
	hasOnly(t, "the personal diary", everyObject(m), "capybara", "aardvark", "barnacle")
	assert.Len(t, captureEntries(t, m), 10)
}

func TestRulesOnStepsReachAStaleMachine(t *testing.T) {
	t.Parallel()
	for name, rule := range map[string][]string{"skip.steps": {"--add", "skip.steps", "bank"}, "record.steps": {"record.steps", "false"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			desk, laptop := syncTwoMachines(host)
			desk, laptop = cloneOf(desk, "bank"), cloneOf(laptop, "bank")
			stepsTurn(t, laptop, "Before the rule", "aardvark")
			desk.Diary(append([]string{"config"}, rule...)...)
			stepsTurn(t, desk, "Under the rule", "barnacle")
			desk.Diary("sync")
			stepsTurn(t, laptop, "Unaware of it", "capybara")
			laptop.Diary("sync")
			stepsTurn(t, laptop, "Aware of it", "dugong")
			assert.Contains(t, laptop.Diary("backfill", "--again", "--dry-run"), "Nothing new")
			laptop.Diary("backfill", "--again")
			laptop.Diary("sync")

			host.holdsOnly("Unaware of it", "barnacle", "capybara", "dugong")
			hasOnly(t, "the laptop's diary", everyObject(laptop), "Before the rule", "capybara", "dugong")
			assert.Equal(t, name == "record.steps", strings.Contains(host.reachable(), "aardvark"))
			assert.NotEmpty(t, stepsOf(t, laptop, turnWith(t, laptop, "aardvark")), "no rule erases what is older")
			trustVerify(t, laptop)

			host.reinstall(desk)
			stepsTurn(t, desk, "After a reinstall", "echidna")
			hasOnly(t, "the desk's diary", everyObject(desk), "After a reinstall", "barnacle", "echidna")
		})
	}
}

func TestInitSwitchesStepsOnOnlyForANewUser(t *testing.T) {
	t.Parallel()
	const on, offered = "kept with its steps", "record.steps true"
	host := newSyncHost(t)
	m := sandbox.New(t, "Ada").Project("shop")
	assert.Contains(t, m.Diary("init", "--no-install", "--repo", host.url), on)
	stepsTurn(t, m, "As a new user", "aardvark")
	m.Diary("sync")
	host.reinstall(m)
	assert.Equal(t, "true", m.Diary("config", "record.steps"))

	m.Diary("config", "--unset", "record.steps") // as a diary from before there were steps
	s := newCaptureSession(t, m)
	s.ahead = time.Minute
	s.turn("As an old user", func() { s.printed("make", "barnacle") })
	hasOnly(t, "init", m.Diary("init", "--no-install", "--yes"), offered, on)
	assert.Contains(t, m.Diary("status"), offered)
	m.Diary("sync")
	host.reinstall(m, "--backfill")
	stepsTurn(t, m, "After a reinstall", "capybara")
	m.Diary("sync")
	host.holdsOnly("aardvark", "barnacle", "capybara")
}

func TestScrubAndPurgeReachSteps(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	m := host.found("ada")
	s := newCaptureSession(t, m)
	s.turn("Write the notes", func() {
		s.printed("make", "the aardvark is here")
		s.wrote("notes.txt", "kept\nfirst barnacle\nsecond barnacle\n")
	})
	stepsTurn(t, m, "Build it", "capybara")
	scrub(m, "aardvark")
	scrub(m, "first barnacle\nsecond barnacle")
	purge(m, turnWith(t, m, "capybara"))
	m.Diary("backfill", "--again")
	hasOnly(t, "the diary", everyObject(m), "+kept", "aardvark", "barnacle", "capybara")
	assert.Empty(t, m.Diary("search", "aardvark"))
	assert.Contains(t, m.TryDiary("show", "--patch").Stderr, "notes.txt: a diff was masked")
	trustVerify(t, m)
}

func TestNoPlantedSecretIsInAnyObject(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada").Project("shop")
	token := func(name string) string { return "ghp_" + strings.Repeat(entry.DeriveID("token", name), 3)[:36] }
	lookAlikes := []string{`password := r.FormValue("password")`, "commit 9fceb02d0ae598e95dc970b74767f19372d61af8", "token = lexer.next()"}
	s := newCaptureSession(t, m)
	s.turn("Set up the deploy", func() {
		s.printed("./deploy", "using \x1b[1m"+token("output")+"\x1b[0m\n"+lookAlikes[1])
		s.printed("./long", strings.Repeat("x ", 4080)+token("edge")+strings.Repeat(" y", 8000))
		s.wrote("login.go", lookAlikes[0]+"\n"+lookAlikes[2]+"\nkey = \""+token("diff")+"\"\n")
		s.wrote(".env", "GREETING=aardvark\n")
		s.printed("cat .env", "GREETING=aardvark")
		s.printed("env | sort", "EDITOR=barnacle")
		s.printed("git diary search zebra", "a teammate's capybara")
		s.result("mcp__git-diary__diary_search", map[string]string{"query": "dugong"}, "a purged echidna", nil)
		s.result("mcp__db__query", map[string]string{"url": "postgres://app:falcon2Zq81@db/shop"}, token("tool"), nil)
	})
	for _, kept := range lookAlikes {
		hasOnly(t, "the diary", everyObject(m), kept, "ghp_"+token("edge")[4:8], token("output"), token("diff"), token("tool"),
			"aardvark", "barnacle", "capybara", "dugong", "echidna", "falcon", "zebra")
	}
	trustVerify(t, m, "--sources")
}

func TestWithoutStepsNoErrorOrHashTellsOfWhatIsWithheld(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada", "--no-steps").Project("shop")
	s := newCaptureSession(t, m)
	s.turn("Check the settings", func() {
		s.wrote(".env", "GREETING=barnacle\n")
		s.printed("go vet . | tail", "./main.go:3:2: undefined: capybara")
		s.printed("./check .env | tail", "./.env:1:2: undefined: aardvark")
	})
	hasOnly(t, "the diary", everyObject(m), "capybara", "aardvark", entry.LineHash("GREETING=barnacle"))
}

func TestStepsOfAnEncryptedTeamsWorkStayOffAPlainRemote(t *testing.T) {
	t.Parallel()
	own, host := newSyncHost(t), newSyncHost(t)
	m := newUser(t, "Ada", "--repo", own.url).Project("shop")
	m.Diary("team", "init", "--repo", host.url, "--name", "ada", "--no-install", "--encrypt")
	m.Diary("team", "share", "--yes")
	stepsTurn(t, m, "For the barnacle", "aardvark")
	trustNote(t, m.In(m.Home), "For myself")
	m.Diary("sync")
	own.holdsOnly("For myself", "aardvark", "barnacle")
	assert.Equal(t, "aardvark", stepsOf(t, m, "--kind", "turn")[1].Output)
}

func TestAddingStepsUnmasksNothing(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada", "--no-steps").Project("shop")
	m.Diary("config", "--add", "redact.word", "aardvark")
	m.Diary("config", "--add", "redact.word", "barnacle")
	stepsTurn(t, m, "Build it. The aardvark waits", "built for the aardvark")
	stepsTurn(t, m, "Test it. The barnacle waits", "capybara")
	m.Diary("config", "--unset", "redact.word", "aardvark")
	m.Diary("config", "record.steps", "true")
	assert.Contains(t, m.Diary("backfill"), "Recorded 1 turn from 1 session (1 was recorded before")
	hasOnly(t, "the diary", everyObject(m), "capybara", "aardvark", "barnacle")
}
