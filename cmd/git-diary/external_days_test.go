package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/repo"
)

// twoDays is a turn that two machines were sent with times on different days, before they had synced.
type twoDays struct {
	host          syncHost
	first, second sandbox.Machine // the second has more of it
	id            string
}

func newTwoDays(t *testing.T) twoDays {
	d := twoDays{host: newSyncHost(t)}
	desk, laptop := syncTwoMachines(d.host)
	d.first, d.second = desk.Project("shop"), laptop.Project("shop")
	for _, m := range []sandbox.Machine{d.first, d.second} {
		m.Diary("config", "sync.auto", "false")
	}
	captureHook(t, d.first, "external", externalTurn("1", "2025-01-31T10:00:00Z", "The aardvark")+externalTurn("2", "", "The barnacle"))
	captureHook(t, d.second, "external", externalTurn("1", "", "The aardvark", externalReply))
	d.id = captureEntries(t, d.second)[0].ID
	return d
}

func (d twoDays) sync() {
	for _, m := range []sandbox.Machine{d.first, d.second, d.first} {
		m.Diary("sync")
	}
}

func filesOn(host syncHost, id string) int {
	log := strings.TrimSpace(host.Git("for-each-ref", "--format=%(refname)", repo.LogRefs))
	return strings.Count(host.Git("ls-tree", "-r", log), id)
}

func TestATurnOfTwoDaysIsOneEntry(t *testing.T) {
	t.Parallel()
	d := newTwoDays(t)
	d.sync()
	assert.Equal(t, 1, filesOn(d.host, d.id))
	assert.Contains(t, d.first.Diary("show", d.id), "Done")
	d.first.Diary("reindex")
	assert.Len(t, captureEntries(t, d.first), 2)
	d.first.Diary("audit", "--verify")

	assert.Equal(t, 1, strings.Count(d.first.Diary("export", "--format", "jsonl"), d.id))
	d.first.Diary("init", "--diary", "acme", "--no-install")
	for range 2 {
		d.first.Diary("route", "--diary", "acme", "--past", "--yes")
	}
	assert.Contains(t, d.first.Diary("log", "--diary", "acme"), "aardvark")

	team := newSyncHost(t)
	team.foundWith(d.second)
	d.second.Diary("team", "share", "--past", "--level", "summary", "--yes")
	d.second.Diary("team", "share", "--past", "--level", "full", "--yes")
	d.second.Stdin("aardvark").Diary("scrub", "--yes")
	d.sync()
	for _, host := range []syncHost{d.host, team} {
		assert.Equal(t, 1, filesOn(host, d.id))
		host.holdsOnly("Done", "aardvark")
	}
	d.second.Diary("audit", "--verify")
}

func TestATurnOfTwoDaysIsPurged(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(twoDays) sandbox.Machine{
		"long after the merge": func(d twoDays) sandbox.Machine {
			d.sync()
			d.first.Diary("delete", "--yes", trustNote(d.host.t, d.first, "A note"))
			d.sync()
			return d.first
		},
		"before the other has synced": func(d twoDays) sandbox.Machine { return d.first },
		"after the other has synced":  func(d twoDays) sandbox.Machine { d.second.Diary("sync"); return d.first },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newTwoDays(t)
			prepare(d).Diary("delete", "--purge", "--yes", d.id)
			d.sync()
			d.host.holdsOnly("barnacle", "aardvark")
			assert.Equal(t, 1, filesOn(d.host, d.id), "its tombstone")
			for _, m := range []sandbox.Machine{d.first, d.second} {
				readsOnly(t, m, "barnacle", "aardvark")
				m.Diary("audit", "--verify")
			}
		})
	}
}
