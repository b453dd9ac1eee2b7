package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestErasureReachesWhatNoLogHoldsAnyMore(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		leave func(m sandbox.Machine, id string)
		erase func(here, other sandbox.Machine, id string)
	}{
		"deleted unsent, then purged": {
			leave: func(m sandbox.Machine, id string) { m.Diary("delete", "--yes", id) },
			erase: func(here, _ sandbox.Machine, id string) { purge(here, id) },
		},
		"deleted unsent, then scrubbed elsewhere": {
			leave: func(m sandbox.Machine, id string) { m.Diary("delete", "--yes", id) },
			erase: func(here, other sandbox.Machine, _ string) {
				scrub(other, "aardvark")
				here.Diary("sync")
			},
		},
		"masked by a newer rule, then scrubbed": {
			leave: func(m sandbox.Machine, _ string) { m.Diary("config", "--add", "redact.pattern", "aa.dvark") },
			erase: func(here, _ sandbox.Machine, _ string) { scrub(here, "aardvark") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			desk, laptop := syncTwoMachines(newSyncHost(t))
			trustNote(t, desk, "The barnacle")
			id := trustNote(t, desk, "The aardvark")
			c.leave(desk, id)
			desk.Diary("sync")
			require.NotEmpty(t, trustPlaces(t, desk, "aardvark"), "nothing was left behind")

			c.erase(desk, laptop, id)
			assert.Empty(t, trustPlaces(t, desk, "aardvark"))
			readsOnly(t, desk, "barnacle", "aardvark")
			trustVerify(t, desk)
		})
	}
}

func TestPurgeReachesTheDiaryThatAnEntryWasWithdrawnFrom(t *testing.T) {
	t.Parallel()
	ada := newUser(t, "Ada").Project("shop")
	newSyncHost(t).foundWith(ada)
	ada.Diary("team", "share", "--yes")
	id := trustNote(t, ada, "The aardvark")
	ada.Diary("team", "unshare")
	ada.Diary("sync")
	require.Contains(t, trustPlaces(t, ada, "aardvark"), "aardvark in .local/share/git-diary/diaries/team.git")

	purge(ada, id)
	assert.Empty(t, trustPlaces(t, ada, "aardvark"))
}

func TestErasureTakesTagsOnlyIfTheyKeepWhatALogHasDropped(t *testing.T) {
	t.Parallel()
	ada := newUser(t, "Ada", "--repo", newSyncHost(t).url)
	stock := ada.In(ada.Diary("path"))
	trustNote(t, ada, "The barnacle")
	stock.Git("tag", "milestone", "HEAD")
	stock.Git("worktree", "add", "-q", "--detach", ada.Path("reading-room"))
	scrub(ada, "cormorant")
	assert.Equal(t, "milestone", stock.Git("tag"))
	assert.Contains(t, stock.Git("worktree", "list"), "reading-room")

	id := trustNote(t, ada, "The aardvark")
	stock.Git("tag", "unsent", "HEAD")
	ada.Diary("delete", "--yes", id)
	ada.Diary("sync")
	asked := ada.Stdin("aardvark").TryDiary("scrub")
	assert.Contains(t, asked.Stdout+asked.Stderr, "refs/tags/unsent")
	scrub(ada, "aardvark")
	assert.Empty(t, trustPlaces(t, ada, "aardvark"))
}
