package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestSyncSaysWhatCameAndWent(t *testing.T) {
	t.Parallel()
	host, desk := newSyncHost(t), newUser(t, "Ada")
	assert.Contains(t, syncRefused(t, desk, "sync"), "git diary remote URL")
	trustNote(t, desk, "One")
	desk.Diary("remote", host.url)
	assert.Equal(t, host.url, desk.Diary("remote"))

	assert.Equal(t, "personal: would start the diary on its remote; would send 1 commit.", desk.Diary("sync", "--dry-run"))
	assert.Empty(t, host.Git("for-each-ref"))
	assert.Equal(t, "personal: started the diary on its remote; sent 1 commit.", desk.Diary("sync"))
	assert.Equal(t, "log/ada\nmain\nroster", host.Git("for-each-ref", "--format=%(refname:short)"))

	before := host.Git("for-each-ref")
	assert.Equal(t, "personal: up to date.", desk.Diary("sync"))
	assert.Equal(t, before, host.Git("for-each-ref"))
	host.Git("fsck", "--strict")
}

func TestSyncJoinsWhatTwoMachinesRecordedApart(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"plain": nil, "encrypted": {"--encrypt"}, "unsigned": {"--no-sign"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			desk, truth := trustCorpus(t, newUser(t, "Ada", flags...), 2, 3)
			laptop := newUser(t, "Ada Byron", flags...).With(desk.Env[len(desk.Env)-1])
			// Both have the same sessions, and the desk has only the start of the last turn.
			trustRecordInTwoSteps(desk, truth.Markers[5], func() {
				desk.Diary("init", "--no-install", "--repo", host.url)
				laptop.Diary("backfill")
			})
			trustNote(t, laptop, "Before joining")
			if asked := laptop.Diary("init", "--no-install", "--repo", host.url); name != "unsigned" {
				trustNote(t, laptop, "While waiting")
				assert.NotContains(t, host.reachable(), "Before joining")
				desk.Diary(append(syncNextStep(t, asked), "--yes")...)
			} else {
				trustNote(t, laptop, "While waiting")
			}
			trustNote(t, desk, "At the desk")
			syncAll(laptop, desk)

			assert.Len(t, syncTitles(t, desk), truth.Turns+3)
			assert.Equal(t, trustEntries(t, desk), trustEntries(t, laptop))
			assert.Equal(t, []string{"At the desk", "Before joining", "While waiting"}, syncTitles(t, desk, "--kind", "note"))
			assert.NotEmpty(t, trustEntries(t, laptop)[truth.Markers[5].ID].Replies)
			assert.NotContains(t, host.Git("for-each-ref"), "join/")
			trustVerify(t, desk)
			trustVerify(t, laptop)
		})
	}
}

func TestSyncKeepsADeletionAgainstALaterAmendment(t *testing.T) {
	t.Parallel()
	for _, deleterFirst := range []bool{true, false} {
		host := newSyncHost(t)
		desk, laptop := syncTwoMachines(host)
		desk, truth := trustCorpus(t, desk, 1, 2)
		trustRecordInTwoSteps(desk, truth.Markers[1], func() { syncAll(desk, laptop) })
		laptop.Diary("delete", "--yes", truth.Markers[1].ID)
		if deleterFirst {
			laptop.Diary("sync")
		}
		syncAll(desk, laptop)
		desk.Diary("backfill")
		for _, m := range []sandbox.Machine{desk, laptop} {
			assert.Equal(t, []string{truth.Markers[0].ID}, syncIDs(t, m))
			trustVerify(t, m)
		}
	}
}

func TestSyncCarriesAScrubToTheOtherMachine(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk, laptop := syncTwoMachines(host)
	trustNote(t, desk, "The door code is quokka-lantern today")
	syncAll(desk, laptop)
	trustNote(t, laptop, "Unsent")
	require.Contains(t, host.reachable(), "quokka-lantern")

	desk.Stdin("quokka-lantern\n").Diary("scrub", "--yes")
	assert.NotContains(t, host.reachable(), "quokka")
	syncAll(laptop, desk)
	assert.NotContains(t, host.reachable(), "quokka")
	assert.Empty(t, trustPlaces(t, laptop, "quokka"))
	assert.Len(t, syncTitles(t, laptop), 2)
	trustVerify(t, laptop)
}

func TestSyncHoldsYoungEntriesBack(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk := newUser(t, "Ada", "--repo", host.url)
	desk.Diary("config", "sync.hold", "1h")
	regretted := trustNote(t, desk, "Regretted")
	trustNote(t, desk, "Meant")
	assert.Equal(t, "personal: held back 2 (sync.hold).", desk.Diary("sync"))

	desk.Diary("delete", "--purge", "--yes", regretted)
	assert.NotContains(t, host.reachable(), "Meant")
	desk.Diary("config", "--unset", "sync.hold")
	desk.Diary("sync")
	assert.Contains(t, host.reachable(), "Meant")
	assert.Empty(t, trustPlaces(t, host.Machine, "Regretted"))
	trustVerify(t, desk)
}

func TestSyncFollowsRecordingWhenAutomatic(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk := newUser(t, "Ada", "--repo", host.url)
	desk.Diary("config", "sync.auto", "true")
	session := newCaptureSession(t, desk)
	session.unannounced("Rename the walrus")
	captureStart(t, desk.Stdin(session.payload("Stop", "Done")).Command("git-diary", "hook", "claude"))()
	assert.Contains(t, host.reachable(), "Rename the walrus")
}

func TestRouteKeepsEachProjectToItsOwnRemote(t *testing.T) {
	t.Parallel()
	own, client := newSyncHost(t), newSyncHost(t)
	desk := newUser(t, "Ada", "--repo", own.url)
	assert.Contains(t, syncRefused(t, desk, "init", "--diary", "acme", "--repo", own.url), "each diary needs one of its own")
	desk.Diary("init", "--diary", "acme", "--repo", client.url)
	billing, hobby := desk.Project("billing"), desk.Project("hobby")
	billing.Diary("route", "--diary", "acme")
	billing.Git("worktree", "add", "-q", desk.Path("elsewhere"))
	trustNote(t, desk.In("elsewhere"), "For the client")
	trustNote(t, hobby, "For myself")
	desk.Diary("sync")

	assert.Contains(t, client.reachable(), "For the client")
	assert.Contains(t, own.reachable(), "For myself")
	assert.Empty(t, trustPlaces(t, client.Machine, "For myself", "hobby"))
	assert.Empty(t, trustPlaces(t, own.Machine, "For the client", "billing"))
	assert.Len(t, syncTitles(t, desk), 2)
}

func TestRecoveryKeyBringsBackADiaryWhoseMachineIsLost(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	lost := newUser(t, "Ada", "--encrypt", "--repo", host.url)
	trustNote(t, lost, "From before the flood")
	recovery, lostKey := lost.Diary("key", "add", "--recovery", "--yes"), lost.Diary("key")
	lost.Diary("sync")

	fresh := sandbox.New(t, "Ada")
	fresh.Diary("init", "--no-install", "--repo", host.url, "--key", fresh.Write("recovery-key.asc", recovery))
	assert.Equal(t, []string{"From before the flood"}, syncTitles(t, fresh))

	fresh.Diary("key", "remove", lostKey, "--yes")
	trustNote(t, fresh, "After")
	fresh.Diary("sync")
	assert.Contains(t, syncRefused(t, lost, "sync"), "was removed")
	assert.NotContains(t, lost.TryDiary("log").Stdout, "After")
	trustVerify(t, fresh)
}

func TestSyncFinishesAfterEachKindOfFailure(t *testing.T) {
	t.Parallel()
	// The hook's grandparent is the user's git, or a shell that it started.
	const killPusher = `p=$PPID; until ps -o args= -p $p | grep -q 'git.* push '; do p=$(ps -o ppid= -p $p | tr -d ' '); done; kill -9 $p`
	for name, test := range map[string]struct {
		fail    func(syncHost) (mend func())
		message string
	}{
		"the remote is gone": {func(h syncHost) func() {
			require.NoError(h.t, os.Rename(h.url, h.url+".away"))
			return func() { require.NoError(h.t, os.Rename(h.url+".away", h.url)) }
		}, "cannot fetch from"},
		"the push is refused": {func(h syncHost) func() { return h.hook("pre-receive", "echo Quota is used up >&2; exit 1") }, "Quota is used up"},
		"main is protected": {func(h syncHost) func() {
			return h.hook("update", `[ "$1" != refs/heads/main ]`)
		}, "the entries are synced, but not the view"},
		"the push is killed before it lands":    {func(h syncHost) func() { return h.hook("pre-receive", killPusher+"; exit 1") }, "cannot push"},
		"the push is killed once it has landed": {func(h syncHost) func() { return h.hook("post-receive", killPusher) }, "cannot push"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			desk, laptop := syncTwoMachines(host)
			trustNote(t, desk, "One")
			mend := test.fail(host)
			assert.Contains(t, syncRefused(t, desk, "sync"), test.message)
			mend()

			trustNote(t, laptop, "Two")
			trustNote(t, desk, "Three")
			syncAll(laptop, desk)
			assert.Equal(t, []string{"One", "Three", "Two"}, syncTitles(t, laptop))
			assert.Equal(t, "3", host.Git("rev-list", "--count", "log/ada"))
			assert.Equal(t, host.Git("rev-parse", "log/ada^{tree}"), host.Git("rev-parse", "main:members/ada"))
			trustVerify(t, desk)
		})
	}
}

func TestSyncLeavesAnotherProjectAlone(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	host.commit("main", "main.go", "package main\n")
	before := host.Git("for-each-ref")
	desk := newUser(t, "Ada")
	trustNote(t, desk, "Private")
	assert.Contains(t, syncRefused(t, desk, "team", "init", "--repo", host.url), "not a diary")
	desk.Diary("remote", host.url)
	assert.Contains(t, syncRefused(t, desk, "sync"), "not a diary")
	assert.Equal(t, before, host.Git("for-each-ref"))
	assert.Empty(t, trustPlaces(t, desk, "package main"))
}

func TestPersonalEntriesNeverGoToATeamsRemote(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	host.found("ada")
	other := newUser(t, "Ada")
	trustNote(t, other, "Private")
	assert.Contains(t, syncRefused(t, other, "init", "--repo", host.url), "git diary team init")
	assert.Empty(t, trustPlaces(t, host.Machine, "Private"))
}

func TestURLsAndNamesAreNeitherOptionsNorPaths(t *testing.T) {
	t.Parallel()
	host, m := newSyncHost(t), newUser(t, "Ada")
	touched := m.Path("touched")
	for _, url := range []string{"--upload-pack=touch " + touched, "ext::touch " + touched, "-oProxyCommand=touch " + touched + ":x", "a\nb"} {
		assert.Equal(t, 2, m.TryDiary("remote", "--", url).Exit, url)
		assert.Equal(t, 2, m.TryDiary("team", "init", "--repo="+url).Exit, url)
	}
	for _, name := range []string{"../roster", "--force", "a/b", "a b", "con", "a.lock"} {
		assert.Equal(t, 2, m.TryDiary("team", "init", "--repo", host.url, "--name="+name).Exit, name)
		assert.Equal(t, 2, m.TryDiary("team", "add-member", "--name="+name).Exit, name)
		assert.Equal(t, 2, m.TryDiary("init", "--diary="+name).Exit, name)
	}
	assert.NoFileExists(t, touched)
	assert.Empty(t, host.Git("for-each-ref"))
}
