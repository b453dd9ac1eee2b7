package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// leakyTeam has a text in the synced entries of an admin and of a member.
func leakyTeam(host syncHost, flags ...string) (ada, bo sandbox.Machine, boID string) {
	ada = host.found("ada", flags...)
	bo = host.join("bo", ada)
	trustNote(host.t, ada, "Ada has aardvark")
	boID = trustNote(host.t, bo, "Bo has aardvark")
	syncAll(ada, bo)
	return ada.Stdin("aardvark"), bo.Stdin("aardvark"), boID
}

func TestOwnScrubNamesTeammatesAndLeavesTheirEntries(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada, bo, _ := leakyTeam(host)
	assert.Contains(t, syncRefused(t, bo, "team", "scrub", "--yes"), "neither a lead nor an admin")
	readsOnly(t, bo, "Bo has aardvark")

	said := bo.Diary("scrub", "--yes")
	assert.Contains(t, said, "1 entry of ada")
	assert.NotContains(t, said, "gone from the remote")
	ada.Diary("sync")
	host.holdsOnly("Ada has aardvark", "Bo has aardvark")
}

func TestTeamScrubIsFinishedByEachMembersSync(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--encrypt=false", "--encrypt"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			ada, bo, boID := leakyTeam(host, flag)
			trustNote(t, bo, "Unsent aardvark")
			assert.Contains(t, syncRefused(t, ada, "team", "scrub", "--yes"), "log of bo:")
			assert.Contains(t, statusText(ada), "log of bo:")

			bo.Diary("sync")
			ada.Diary("sync")
			assert.NotRegexp(t, "not yet|incomplete", statusText(ada))
			ada.Diary("team", "scrub", "--yes")

			// A new clone with the key shows all that the remote holds, encrypted or not.
			cy := host.join("cy", ada)
			trustNote(t, cy, "Cy has aardvark")
			cy.Diary("sync")
			assert.Equal(t, []string{"Ada has ****", "Bo has ****", "Cy has ****", "Unsent ****"}, syncTitles(t, cy))
			for _, m := range []sandbox.Machine{ada, bo, cy} {
				hasOnly(t, "the history", m.Diary("show", boID, "--history"), "Bo has ****", "aardvark")
				trustVerify(t, m)
				if flag != "--encrypt" {
					assert.Empty(t, trustPlaces(t, m, "aardvark"))
				}
			}
			if flag != "--encrypt" {
				host.holdsOnly("Cy has ****", "aardvark")
			}
		})
	}
}

func TestTeamScrubThatWasOfflineIsHandedOnByALaterSync(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada, bo, _ := leakyTeam(host)
	plugIn := host.unplug()
	syncRefused(t, ada, "team", "scrub", "--yes")
	assert.Contains(t, statusText(ada), "incomplete")
	plugIn()
	ada.Diary("sync")
	assert.Contains(t, statusText(ada), "log of bo:")
	syncAll(bo, ada)
	host.holdsOnly("Bo has ****", "aardvark")
	assert.NotRegexp(t, "not yet|incomplete", statusText(ada))
}

func TestTeamScrubIsNotGoneWhileATagHoldsATeammatesEntry(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--encrypt=false", "--encrypt"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			ada, bo, _ := leakyTeam(host, flag)
			host.Git("tag", "v1", "log/bo")
			syncRefused(t, ada, "team", "scrub", "--yes")
			syncRefused(t, bo, "sync")
			assert.Contains(t, syncRefused(t, ada, "sync"), "v1 still holds")
			assert.Contains(t, statusText(ada), "incomplete")
			host.Git("tag", "-d", "v1")
			syncAll(ada, bo)
			assert.NotContains(t, statusText(ada), "incomplete")
		})
	}
}
