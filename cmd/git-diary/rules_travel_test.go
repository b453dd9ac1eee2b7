package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestNewRuleReachesUnsentEntries(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	bo := host.join("bo", ada)
	bank := bo.In(bo.Home).Project("bank")
	bank.Diary("team", "share")
	trustNote(t, bo, "The aardvark is late. So is the barnacle. Ticket 4711-X is kept open.")
	recordTurns(t, bank, "The cormorant")

	ada.Diary("team", "rules", "--add", "redact.word", "aardvark")
	bo.Diary("config", "--add", "redact.pattern", `\d+-X`)
	bo.Diary("config", "--add", "skip.project", "bank")
	bo.Diary("sync")
	host.holdsOnly("barnacle", "aardvark is late", "4711-X", "cormorant")
	trustVerify(t, bo)
}

func TestRulesAndTheirEndsTravel(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk, laptop := syncTwoMachines(host)
	for _, rule := range [][2]string{
		{"skip.project", "bank"}, {"redact.word", "aardvark"}, {"redact.pattern", "barn[a]cle"}, {"redact.path", "**/burrow/**"}, {"redact.word", "dugong"},
	} {
		desk.Diary("config", "--add", rule[0], rule[1])
	}
	desk.Diary("sync")
	laptop.Diary("sync")
	assert.NotRegexp(t, `aardvark|barn\[a|burrow`, host.reachable(), "a rule gives its text away")
	laptop.Diary("config", "--unset", "redact.word", "dugong")
	laptop.Diary("sync")
	desk.Diary("sync")

	obeys := func(m sandbox.Machine, name string) {
		t.Helper()
		home := m.In(name)
		newCaptureSession(t, home.Project("bank")).unannounced("The cormorant")
		s := newCaptureSession(t, home.Project("shop"))
		s.turn("The aardvark sleeps. The barnacle sticks. The dugong swims "+name+".", func() { s.edit("burrow/egret.txt", "x\n") })
		m.Diary("backfill")
		readsOnly(t, m, "The dugong swims "+name, "aardvark", "barnacle", "cormorant", "egret")
	}
	obeys(laptop, "second")
	obeys(desk, "first")
	host.reinstall(desk, "--backfill")
	obeys(desk, "reinstalled")
}

func TestConfigFileThatIsLostOrOlderTakesNoRuleAway(t *testing.T) {
	t.Parallel()
	for _, fate := range []string{"lost", "older"} {
		t.Run(fate, func(t *testing.T) {
			t.Parallel()
			ada := sandbox.New(t, "Ada")
			ada = ada.With("GIT_DIARY_HOME=" + ada.Path("diary"))
			ada.Diary("init", "--no-install")
			ada.Diary("config", "--add", "redact.word", "aardvark")
			file := ada.Diary("config", "--file")
			older := ada.Read(file)
			ada.Diary("config", "--add", "skip.project", "bank")
			ada.Diary("config", "--add", "redact.word", "cormorant")
			if ada.Write(file, older); fate == "lost" {
				require.NoError(t, os.Remove(file))
			}

			newCaptureSession(t, ada.Project("bank")).turn("The dugong")
			newCaptureSession(t, ada.Project("shop")).turn("The barnacle sticks. The aardvark sleeps. The cormorant dives.")
			readsOnly(t, ada, "barnacle", "aardvark", "cormorant", "dugong")
			if fate == "lost" { // an older one looks like a file that has yet to show another machine's rules
				assert.Contains(t, statusText(ada), "config file")
			}
			assert.Contains(t, ada.Read(file), "cormorant")
			trustVerify(t, ada)
		})
	}
}

func TestRuleThatIsEditedOutOfTheFileEndsEverywhere(t *testing.T) {
	t.Parallel()
	desk, laptop := syncTwoMachines(newSyncHost(t))
	desk.Diary("config", "--add", "redact.word", "aardvark")
	desk.Diary("config", "--add", "redact.word", "barnacle")
	desk.Diary("sync")
	laptop.Diary("sync")
	file := desk.Diary("config", "--file")
	desk.Write(file, regexp.MustCompile(`(?m)^.*barnacle.*\n`).ReplaceAllString(desk.Read(file), ""))
	for i, m := range []sandbox.Machine{desk, laptop} {
		m.Diary("sync")
		kept := fmt.Sprintf("The barnacle sticks to machine %d.", i)
		trustNote(t, m, kept+" The aardvark sleeps.")
		readsOnly(t, m, kept, "aardvark")
	}
}

func TestFormerScrubsAndSkipsAreTakenOverAndTravel(t *testing.T) {
	t.Parallel()
	// A turn has the same id on every machine, so another one can tell it beforehand.
	probe := newUser(t, "Ada").Project("shop")
	transcript := probe.Read(recordTurns(t, probe, "The cormorant", "The dugong").path)
	fingerprint, err := redact.NewFingerprint("aardvark").MarshalText()
	require.NoError(t, err)

	host := newSyncHost(t)
	desk, laptop := syncTwoMachines(host)
	data := dataFolder(desk)
	desk.Write(filepath.Join(data, "scrubbed"), string(fingerprint)+"\n"+entry.NewID()+"\n")
	desk.Write(filepath.Join(data, "skipped"), turnWith(t, probe, "cormorant")+"\n")
	for i, m := range []sandbox.Machine{desk, laptop} {
		m.Diary("sync")
		m.Write(".claude/projects/p/old.jsonl", transcript)
		m.Diary("backfill")
		trustNote(t, m, fmt.Sprint("The aardvark ", i))
		readsOnly(t, m, fmt.Sprint("The **** ", i), "aardvark", "cormorant")
		m.Diary("sync")
	}
	host.holdsOnly("dugong", "aardvark", "cormorant")
}

func TestSkipRuleKeepsBackWhatAChangeOfKeysHasPinned(t *testing.T) {
	t.Parallel()
	host, ada := newSyncHost(t), newUser(t, "Ada")
	recordTurns(t, ada.Project("bank"), "The aardvark")
	trustNote(t, ada, "The barnacle")
	ada.Diary("key", "rotate", "--yes")
	ada.Diary("config", "--add", "skip.project", "bank")
	ada.Diary("remote", host.url)
	assert.Contains(t, settledRun(t, ada, "sync"), "kept from this remote: 1")
	host.holdsOnly("barnacle", "aardvark", "bank")
	assert.Equal(t, []string{"The aardvark", "The barnacle"}, syncTitles(t, ada))
	trustVerify(t, ada)
}

func TestAnotherMachinesSkipRuleDropsOnlyWhatCanBeRecordedAgain(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk, laptop := syncTwoMachines(host)
	desk.Diary("config", "--add", "skip.project", "bank")
	desk.Diary("sync")
	bank := laptop.Project("bank")
	recordTurns(t, bank, "The aardvark")
	trustNote(t, bank, "The barnacle")
	assert.Contains(t, settledRun(t, laptop, "sync"), "backfill --again")
	assert.NotRegexp(t, "aardvark|barnacle", host.reachable())
	assert.Equal(t, []string{"The barnacle"}, syncTitles(t, laptop))

	laptop.Diary("config", "--unset", "skip.project", "bank")
	laptop.Diary("backfill", "--again")
	assert.Equal(t, []string{"The aardvark", "The barnacle"}, syncTitles(t, laptop))
}
