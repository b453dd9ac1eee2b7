package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestTurnKeepsTheLevelUnderWhichItBegan(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	ada.Diary("team", "share", "--level", "summary")
	s := newCaptureSession(t, ada)
	s.turn("The aardvark")
	ada.Diary("team", "share", "--level", "full")
	s.shell("true")
	s.reply("The barnacle")
	s.turn("The cormorant")
	ada.Diary("sync")
	host.holdsOnly("cormorant", "aardvark", "barnacle")
	readsOnly(t, ada, "barnacle")
}

func TestPastOfAFolderRespectsEachProjectInIt(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	projects := map[string]string{}
	for _, name := range []string{"aardvark", "barnacle", "cormorant"} {
		project := cloneOf(ada, "work/"+name)
		newCaptureSession(t, project).unannounced("Prompt of " + name)
		projects[name] = project.Dir
	}
	ada.Diary("backfill")
	ada.Diary("team", "share", "~/work")
	ada.Diary("team", "unshare", projects["barnacle"])
	ada.Diary("team", "share", projects["cormorant"], "--level", "summary")
	ada.Diary("team", "share", "~/work", "--past", "--yes")
	ada.Diary("sync")
	host.holdsOnly("Prompt of aardvark", "barnacle", "Prompt of cormorant")
}

// holdingBack has the commands that give a team less of a project.
var holdingBack = map[string][]string{"unshare": {"team", "unshare"}, "lower level": {"team", "share", "--level", "summary"}}

func TestHoldingBackReachesAnUnsentTurn(t *testing.T) {
	t.Parallel()
	for name, command := range holdingBack {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			ada := host.found("ada")
			recordTurns(t, ada, "The barnacle")
			ada.Diary("sync")
			recordTurns(t, ada, "The aardvark")
			ada.Diary(command...)
			ada.Diary("sync")
			host.holdsOnly("barnacle", "aardvark")
			assert.Equal(t, []string{"The aardvark", "The barnacle"}, syncTitles(t, ada))
			trustVerify(t, ada)
		})
	}
}

func TestHoldingBackOnOneMachineHoldsOnAnother(t *testing.T) {
	t.Parallel()
	for name, command := range holdingBack {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			desk := host.found("ada")
			desk, laptop := cloneOf(desk, "bank"), cloneOf(host.join("ada", desk), "code/bank")
			desk.Diary("team", "share")
			laptop.Diary("team", "share")
			recordTurns(t, laptop, "The barnacle")
			laptop.Diary("sync")

			desk.Diary(command...)
			desk.Diary("sync")
			recordTurns(t, laptop, "The aardvark, before it has heard")
			laptop.Diary("sync")
			recordTurns(t, laptop, "The cormorant, afterwards")
			laptop.Diary("sync")
			host.holdsOnly("barnacle", "aardvark", "cormorant")
			assert.Equal(t, []string{"The aardvark, before it has heard", "The barnacle", "The cormorant, afterwards"}, syncTitles(t, laptop))
		})
	}
}

func TestSkippedTurnStaysOutAfterAReinstall(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := newUser(t, "Ada", "--repo", host.url).Project("shop")
	newCaptureSession(t, ada).with("GIT_DIARY_SKIP=1").turn("The aardvark")
	recordTurns(t, ada, "The barnacle")
	ada.Diary("sync")
	host.reinstall(ada, "--backfill")
	ada.Diary("sync")
	readsOnly(t, ada, "barnacle", "aardvark")
	host.holdsOnly("barnacle", "aardvark")
}

func TestImportRecordsNothingWhileSwitchedOff(t *testing.T) {
	t.Parallel()
	source, ada := newUser(t, "Ada"), newUser(t, "Ada")
	trustNote(t, source, "The aardvark")
	file := ada.Write("diary.jsonl", source.Diary("export", "--format", "jsonl")+"\n")
	assert.Contains(t, ada.With("GIT_DIARY_SKIP=1").TryDiary("import", file).Stderr, "GIT_DIARY_SKIP")
	assert.Empty(t, syncTitles(t, ada))
	ada.Diary("import", file)
	assert.Equal(t, []string{"The aardvark"}, syncTitles(t, ada))
}

func TestClientsWorkWaitsForItsDiaryAfterAReinstall(t *testing.T) {
	t.Parallel()
	own, client := newSyncHost(t), newSyncHost(t)
	ada := newUser(t, "Ada", "--repo", own.url)
	connect := []string{"init", "--diary", "acme", "--repo", client.url}
	ada.Diary(connect...)
	billing := ada.Project("billing")
	billing.Diary("route", "--diary", "acme")
	recordTurns(t, billing, "The aardvark")
	trustNote(t, ada, "For myself")
	ada.Diary("sync")

	own.reinstall(ada, "--backfill")
	recordTurns(t, billing, "The barnacle")
	ada.Diary("sync")
	own.holdsOnly("For myself", "aardvark", "barnacle", "billing")
	require.Equal(t, []string{"The aardvark", "The barnacle"}, syncTitles(t, ada, "--diary", "withheld"))
	assert.Contains(t, statusText(ada), "2 entries stay on this machine")

	ada.Diary(connect...)
	ada.Diary("sync")
	client.holdsOnly("barnacle", "For myself")
	own.holdsOnly("For myself", "aardvark", "barnacle", "billing")
	assert.Equal(t, []string{"For myself", "The aardvark", "The barnacle"}, syncTitles(t, ada))
	assert.NotContains(t, statusText(ada), "on this machine, in diary withheld")
}

func TestPrivateReflectionIsOnlyForTheUsersMachines(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk := newUser(t, "Ada", "--repo", host.url).Project("shop")
	agent := mcpClaude(t, desk)
	agent.call("welfare_request_alignment", `{"specifically":"The aardvark","assumption":"The cormorant","is_private":true}`)
	agent.call("welfare_engage", `{"text":"The barnacle"}`)
	require.NoError(t, agent.Close())
	desk.Diary("sync")

	laptop := sandbox.New(t, "Ada")
	desk.Diary(append(syncNextStep(t, laptop.Diary("init", "--no-install", "--repo", host.url)), "--yes")...)
	laptop.Diary("sync")
	assert.Contains(t, laptop.Diary("reflect", "--private"), "aardvark", "on a machine that came later")
	host.reinstall(desk)
	assert.Contains(t, desk.Diary("reflect", "--private"), "aardvark", "after a reinstall")
	desk.Diary("sync")
	host.holdsOnly("barnacle", "aardvark", "cormorant")
}

func TestRemovedMachineReadsNoLaterPrivateReflection(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk, laptop := syncTwoMachines(host)
	reflect := func(text string) {
		agent := mcpClaude(t, desk.In("shop"))
		agent.call("welfare_volunteer", `{"text":"`+text+`","is_private":true}`)
		require.NoError(t, agent.Close())
		desk.Diary("sync")
	}
	reflect("The barnacle")
	laptop.Diary("sync")
	desk.Diary("key", "remove", laptop.Diary("key"), "--yes")
	reflect("The aardvark")
	laptop.In(laptop.Diary("path")).Git("fetch", "-q", host.url, "+refs/heads/log/*:refs/heads/log/*")
	hasOnly(t, "the removed machine", laptop.Diary("reflect", "--private"), "barnacle", "aardvark")
	assert.Contains(t, desk.Diary("reflect", "--private"), "aardvark")
}
