package main

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestPurgeReachesADiaryThatTheMachineLacks(t *testing.T) {
	t.Parallel()
	own, team := newSyncHost(t), newSyncHost(t)
	desk, laptop := syncTwoMachines(own)
	shop := desk.Project("shop")
	recordTurns(t, shop, "The aardvark", "The barnacle")
	team.foundWith(desk)
	shop.Diary("team", "share", "--past", "--yes")
	desk.Diary("sync")
	laptop.Diary("sync")
	team.holdsOnly("aardvark")

	purge(laptop, turnWith(t, laptop, "aardvark"))
	desk.Diary("sync")
	readsOnly(t, desk, "barnacle", "aardvark")
	team.holdsOnly("barnacle", "aardvark")
	own.holdsOnly("barnacle", "aardvark")
}

func TestPurgeOfASharedTurnOutlastsAReinstall(t *testing.T) {
	t.Parallel()
	own, team := newSyncHost(t), newSyncHost(t)
	ada := newUser(t, "Ada", "--repo", own.url).Project("shop")
	team.foundWith(ada)
	ada.Diary("team", "share", "--yes")
	recordTurns(t, ada, "The aardvark", "The barnacle")
	ada.Diary("sync")
	purge(ada, turnWith(t, ada, "aardvark"))

	own.reinstall(ada, "--backfill")
	readsOnly(t, ada, "barnacle", "aardvark")
	assert.Contains(t, ada.Diary("team", "join", "--repo", team.url, "--name", "ada", "--no-install"), "the team gets:\n  ~/shop")
	ada.Diary("sync")
	team.holdsOnly("barnacle", "aardvark")
	assert.NotContains(t, own.reachable(), "aardvark")
}

func TestPurgedTurnIsNotImportedFromAnotherTool(t *testing.T) {
	t.Parallel()
	ada := newUser(t, "Ada").Project("shop")
	s, day, page := newCaptureSession(t, ada), time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC), ""
	for hour, prompt := range []string{"Feed the aardvark", "Scrape the barnacle"} {
		at := day.Add(time.Duration(hour) * time.Hour)
		orderTurn(s, at, 0, prompt)
		page += importDayEntry(at.Add(3*time.Second), "shop", s.id, prompt)
	}
	page += importDayEntry(day.Add(5*time.Hour), "shop", "another-session", "Dry the cormorant")
	ada.Write("old/2026-07-01.md", "# 📓 Work Diary — 2026-07-01 (Wed)\n\n---\n\n"+page)
	ada.Diary("backfill")
	purge(ada, turnWith(t, ada, "aardvark"))
	ada.Diary("import", "old", "--zone", "UTC")
	assert.Equal(t, []string{"Dry the cormorant", "Scrape the barnacle"}, syncTitles(t, ada))
}

func TestScrubReachesWhatTheMachineHadNotSeen(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk, laptop := syncTwoMachines(host)
	growing := newCaptureSession(t, desk.Project("shop"))
	growing.turn("Deploy with aardvark")
	desk.Diary("sync")
	trustNote(t, desk, "Unsent, with aardvark")
	trustNote(t, laptop, "Here too: aardvark")

	scrub(laptop, "aardvark")
	host.holdsOnly("Deploy with ****", "aardvark")

	growing.shell("true")
	growing.reply("It failed on the barnacle")
	growing.hook("Stop")
	desk.Diary("sync")
	host.holdsOnly("barnacle", "aardvark")
	syncAll(laptop, desk)
	host.holdsOnly("barnacle", "aardvark")
	for _, m := range []sandbox.Machine{desk, laptop} {
		assert.Equal(t, []string{"Deploy with ****", "Here too: ****", "Unsent, with ****"}, syncTitles(t, m))
		readsOnly(t, m, "barnacle", "aardvark")
		trustVerify(t, m)
	}
}

func TestErasureIsNotCalledGoneUntilTheRemoteShowsIt(t *testing.T) {
	t.Parallel()
	refuse := func(h syncHost) func() { return h.hook("pre-receive", "exit 1") }
	for name, scene := range map[string]struct {
		fail   func(syncHost) (mend func())
		purges bool
		again  bool // else a plain sync finishes it
	}{
		"scrub offline, and again": {fail: syncHost.unplug, again: true},
		"scrub refused":            {fail: refuse},
		"purge offline":            {fail: syncHost.unplug, purges: true},
		"purge refused, and again": {fail: refuse, purges: true, again: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			ada := newUser(t, "Ada", "--repo", host.url).Stdin("aardvark")
			id, erase := trustNote(t, ada, "The aardvark"), []string{"scrub", "--yes"}
			if scene.purges {
				erase = []string{"delete", "--purge", "--yes", id}
			}
			trustNote(t, ada, "The barnacle")
			ada.Diary("sync")

			mend := scene.fail(host)
			for range 2 {
				result := ada.TryDiary(erase...)
				assert.Equal(t, 1, result.Exit, result.Stdout)
				assert.NotContains(t, result.Stdout, "gone from the remote")
			}
			assert.Contains(t, statusText(ada), "incomplete")
			readsOnly(t, ada, "barnacle", "aardvark")

			if mend(); scene.again {
				assert.Contains(t, ada.Diary(erase...), "gone from the remote")
			} else {
				ada.Diary("sync")
			}
			host.holdsOnly("barnacle", "aardvark")
			assert.NotContains(t, statusText(ada), "incomplete")
		})
	}
}

func TestDeletedEntryThatWasNeverSentLeavesNoHistoryOnTheRemote(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(syncHost) sandbox.Machine{
		"personal": func(h syncHost) sandbox.Machine { return newUser(h.t, "Ada", "--repo", h.url) },
		"team":     func(h syncHost) sandbox.Machine { return h.found("ada") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			ada := start(host)
			ada.Diary("delete", "--yes", trustNote(t, ada, "The aardvark"))
			trustNote(t, ada, "The barnacle")
			ada.Diary("sync")
			host.holdsOnly("barnacle", "aardvark")

			ada.Diary("config", "sync.hold", "1h")
			held := trustNote(t, ada, "The cormorant")
			trustNote(t, ada, "The dugong")
			ada.Diary("sync")
			ada.Diary("delete", "--yes", held)
			ada.Diary("sync")
			host.holdsOnly("barnacle", "cormorant", "dugong")
			ada.Diary("config", "--unset", "sync.hold")
			ada.Diary("sync")
			host.holdsOnly("dugong", "cormorant")
			trustVerify(t, ada)
		})
	}
}

func TestDeletedSessionTakesAnotherMachinesUnsentTurn(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk, laptop := syncTwoMachines(host)
	s := recordTurns(t, desk.Project("shop"), "The aardvark")
	desk.Diary("sync")
	laptop.Diary("sync")
	s.turn("The barnacle")
	recordTurns(t, s.m, "The cormorant")

	laptop.Diary("delete", "--session", s.id, "--yes")
	laptop.Diary("sync")
	desk.Diary("sync")
	host.holdsOnly("cormorant", "barnacle")
	desk.Diary("backfill", "--again")
	assert.Equal(t, []string{"The cormorant"}, syncTitles(t, desk))
}

func TestRemovedMemberPurgesOnTheirOwnMachine(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	bo := host.join("bo", ada)
	id := trustNote(t, bo, "The aardvark")
	trustNote(t, bo, "The barnacle")
	bo.Diary("sync")
	ada.Diary("team", "remove-member", "bo", "--yes")
	require.Contains(t, syncRefused(t, bo, "sync"), "was removed")

	assert.Contains(t, syncRefused(t, bo, "delete", "--purge", "--yes", id), "--drop-log", "the remote keeps it")
	assert.Empty(t, trustPlaces(t, bo, "aardvark"))
	bo.TryDiary("sync")
	assert.Empty(t, trustPlaces(t, bo, "aardvark"), "a sync has fetched it again")
	readsOnly(t, bo, "barnacle", "aardvark")
}

func TestTagsAndWorktreesAreNamedBeforeAnErasure(t *testing.T) {
	t.Parallel()
	ada := newUser(t, "Ada").Stdin("aardvark")
	id, stock := trustNote(t, ada, "The aardvark"), ada.In(ada.Diary("path"))
	stock.Git("tag", "milestone", "HEAD")
	stock.Git("worktree", "add", "-q", "--detach", ada.Path("reading-room"))
	for _, args := range [][]string{{"delete", "--purge", id}, {"delete", "--purge", "--dry-run", id}, {"scrub"}} {
		result := ada.TryDiary(args...)
		assert.Regexp(t, `(?s)milestone.*reading-room`, result.Stdout+result.Stderr, args)
		assert.Equal(t, "milestone", stock.Git("tag"), "nobody has agreed")
	}
	purge(ada, id)
	assert.Empty(t, stock.Git("tag"))
	assert.Contains(t, statusText(ada), "removed from diary personal: refs/tags/milestone")
}

func TestScrubDropsTheHashOfTheLine(t *testing.T) {
	t.Parallel()
	const leaky, harmless = "const doorCode = \"aardvark\"\n", "func openTheDoorSlowly() {}\n"
	for _, transcript := range []string{"there", "gone"} {
		t.Run("transcript "+transcript, func(t *testing.T) {
			t.Parallel()
			ada := newUser(t, "Ada").Project("shop")
			s := newCaptureSession(t, ada)
			s.turn("Use aardvark", func() { s.edit("code.go", leaky); s.edit("door.go", harmless) })
			s.turn("Copy it", func() { s.edit("copy.go", leaky) })
			files := captureEntries(t, ada)[0].Files
			require.Len(t, files, 2)
			require.Len(t, files[0].LineHashes, 1)
			require.Len(t, files[1].LineHashes, 1)
			if transcript == "gone" {
				require.NoError(t, os.Remove(s.path))
			}

			scrub(ada, "aardvark")
			ada.Diary("backfill", "--again")
			history := ada.Diary("git", "cat-file", "--batch-all-objects", "--batch")
			hasOnly(t, "the history", history, "door.go", files[0].LineHashes[0])
			if transcript == "there" {
				assert.Contains(t, history, files[1].LineHashes[0], "`why` needs the other line's")
			}
		})
	}
}
