package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func (h syncHost) joinAsAdmin(name string, by sandbox.Machine) sandbox.Machine {
	h.t.Helper()
	m, admit := h.ask(name)
	by.Diary(append(admit, "--role", "admin", "--yes")...)
	m.Diary("sync")
	return m
}

// allSettleOn checks that plain syncs succeed again, and that every machine has the same sound diary.
func allSettleOn(t *testing.T, titles []string, machines ...sandbox.Machine) {
	t.Helper()
	syncAll(machines...)
	for _, m := range machines {
		assert.Equal(t, titles, syncTitles(t, m))
		trustVerify(t, m)
	}
}

func TestForkCutsNoMemberOff(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	cy := host.joinAsAdmin("cy", ada)
	restore := host.backUp()
	bo := host.join("bo", ada)
	trustNote(t, bo, "Bo")
	bo.Diary("sync")
	ada.Diary("sync")
	restore()
	di := host.join("di", cy)
	trustNote(t, di, "Di")
	di.Diary("sync")

	syncOrRepair(ada, cy, bo, di)
	allSettleOn(t, []string{"Bo", "Di"}, ada, bo, cy, di)
	assert.Equal(t, map[string]string{"ada": "admin", "bo": "member", "cy": "admin", "di": "member"}, teamRoles(t, cy))
}

func TestRemovalStandsThroughAFork(t *testing.T) {
	t.Parallel()
	for _, witness := range []string{"an admin", "only a member"} {
		t.Run("known to "+witness, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			ada := host.found("ada", "--encrypt")
			bo, cy, knows := host.join("bo", ada), host.joinAsAdmin("cy", ada), ada
			if witness != "an admin" {
				knows = host.join("di", ada)
			}
			trustNote(t, cy, "Before")
			syncAll(cy, bo)
			restore := host.backUp()
			ada.Diary("team", "remove-member", "bo", "--yes")
			knows.Diary("sync")
			restore()
			cy.Diary("team", "rules", "--add", "redact.word", "Falcon")

			trustNote(t, knows, "During")
			assert.Contains(t, syncRefused(t, knows, "sync"), "sync --repair")
			bo.TryDiary("sync")
			syncOrRepair(knows, cy)
			trustNote(t, cy, "Later. The Falcon is late.")
			syncOrRepair(cy, knows)
			syncAll(cy, knows)
			readsOnly(t, knows, "Later", "Falcon")
			readsOnly(t, cy, "During")
			assert.Equal(t, "removed", teamRoles(t, cy)["bo"])
			trustVerify(t, cy)

			syncRefused(t, bo, "sync")
			readsOnly(t, bo, "Before", "During", "Later")
			bo.In(bo.Diary("path", "--diary", "team")).Git("fetch", "-q", host.url, "+refs/heads/*:refs/heads/*")
			assert.NotRegexp(t, "During|Later", bo.TryDiary("log").Stdout)
		})
	}
}

func TestRemovedAdminDoesNotComeBackThroughAFork(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada", "--encrypt")
	bo := host.joinAsAdmin("bo", ada)
	restore := host.backUp()
	ada.Diary("team", "remove-member", "bo", "--yes")
	restore()
	friend := host.joinAsAdmin("eve", bo)

	trustNote(t, ada, "The aardvark")
	syncRefused(t, ada, "sync")
	bo.TryDiary("sync", "--repair")
	friend.TryDiary("sync", "--repair")
	ada.Diary("sync", "--repair")
	for _, m := range []sandbox.Machine{bo, friend} {
		syncRefused(t, m, "sync", "--repair")
		assert.NotContains(t, m.TryDiary("log").Stdout, "aardvark")
	}
	ada.Diary("sync")
	assert.Equal(t, map[string]string{"ada": "admin", "bo": "removed", "eve": "removed"}, teamRoles(t, ada))
	allSettleOn(t, []string{"The aardvark"}, ada, host.join("cy", ada))
}

func TestKeyChangesOfOnePersonsMachinesMerge(t *testing.T) {
	t.Parallel()
	for name, change := range map[string][]string{"rotate": {"key", "rotate", "--yes"}, "add": {"key", "add", "--recovery", "--yes"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			desk, laptop := newUser(t, "Ada", "--encrypt", "--repo", host.url), sandbox.New(t, "Ada")
			desk.Diary(append(syncNextStep(t, laptop.Diary("init", "--no-install", "--repo", host.url)), "--yes")...)
			laptop.Diary("sync")
			restore, keys := host.backUp(), map[string]diary.KeyUse{}
			for i, m := range []sandbox.Machine{desk, laptop} {
				restore()
				m.Diary(change...)
				trustNote(t, m, fmt.Sprint("Machine ", i))
				m.Diary("sync")
				for fingerprint, use := range keyUses(t, m) {
					use.Removed = use.Removed || keys[fingerprint].Removed
					keys[fingerprint] = use
				}
			}
			require.Len(t, keys, 4)

			syncOrRepair(desk, laptop)
			allSettleOn(t, []string{"Machine 0", "Machine 1"}, desk, laptop)
			merged := keyUses(t, laptop)
			for fingerprint, use := range keys {
				require.Contains(t, merged, fingerprint)
				assert.Equal(t, use.Removed, merged[fingerprint].Removed, fingerprint)
			}
		})
	}
}

func TestRestoredRemoteIsPurgedAgain(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	bo := host.join("bo", ada)
	id := trustNote(t, ada, "The aardvark")
	trustNote(t, ada, "The barnacle")
	ada.Diary("sync")
	bo.Diary("sync")
	restore := host.backUp()
	purge(ada, id)
	restore()

	syncRefused(t, ada, "sync")
	assert.Contains(t, statusText(ada), "a purge is incomplete")
	readsOnly(t, ada, "barnacle", "aardvark")
	ada.Diary("sync", "--repair")
	host.holdsOnly("barnacle", "aardvark")
	assert.NotContains(t, statusText(ada), "incomplete")

	// The teammate has never heard of the purge, and has the only copy that is left.
	host.Git("update-ref", "-d", "refs/heads/log/ada")
	bo.Diary("sync", "--repair")
	syncOrRepair(ada, bo)
	allSettleOn(t, []string{"The barnacle"}, ada, bo)
	host.holdsOnly("barnacle", "aardvark")
	assert.Empty(t, trustPlaces(t, bo, "aardvark"))
}

func TestTeammatesWhoSawTwoSidesOfARestoredLogComeTogether(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	desk := host.found("ada")
	laptop, bo, cy := host.join("ada", desk), host.join("bo", desk), host.join("cy", desk)
	syncAll(desk, laptop, bo, cy)
	restore := host.backUp()
	trustNote(t, desk, "The aardvark")
	desk.Diary("sync")
	bo.Diary("sync")
	restore()
	trustNote(t, laptop, "The barnacle")
	laptop.Diary("sync")
	cy.Diary("sync")

	syncOrRepair(bo)
	host.holdsOnly("aardvark") // the remote lacked it, so this copy went back
	for range 3 {
		syncOrRepair(desk, laptop, cy, bo)
	}
	allSettleOn(t, []string{"The aardvark", "The barnacle"}, desk, laptop, bo, cy)
}

func TestRemovalThatARestoreHasUndoneStopsEveryonesPushes(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	host.join("bo", ada)
	cy := host.join("cy", ada)
	restore := host.backUp()
	ada.Diary("team", "remove-member", "bo", "--yes")
	restore()
	syncRefused(t, ada, "sync")

	trustNote(t, cy, "The aardvark")
	assert.Contains(t, syncRefused(t, cy, "sync"), "lost a removal")
	assert.NotContains(t, host.reachable(), "aardvark")
	cy.Diary("sync", "--repair")
	assert.Equal(t, "removed", teamRoles(t, cy)["bo"])
	allSettleOn(t, []string{"The aardvark"}, ada, cy)
}

// An earlier release follows first parents, and stops at a format that it does not know.
func TestSideOfAForkThatLacksARemovalGetsTheNewerFormat(t *testing.T) {
	t.Parallel()
	changes := [][]string{{"team", "remove-member", "bo", "--yes"}, {"team", "rules", "--add", "redact.word", "Falcon"}}
	for i, name := range []string{"the remote's", "the lost one"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			ada := host.found("ada")
			host.join("bo", ada)
			cy, restore := host.joinAsAdmin("cy", ada), host.backUp()
			var tips []string
			for n, m := range []sandbox.Machine{ada, cy} {
				restore()
				m.Diary(changes[(i+n)%2]...)
				tips = append(tips, host.Git("rev-parse", "roster"))
			}
			raised := "roster"
			if syncRefused(t, ada, "sync"); i == 1 {
				ada.Diary("sync", "--repair")
				raised = "roster^"
			}
			assert.Equal(t, tips[1-i], host.Git("rev-parse", raised+"^"))
			assert.Contains(t, host.Git("show", raised+":roster.json"), `"format": 2`)
		})
	}
}
