//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// recordLongSession records a session that is worth a journal entry, which takes its title from the first prompt.
func recordLongSession(t *testing.T, m sandbox.Machine, first string) {
	t.Helper()
	recordTurns(t, m, first, strings.Repeat("Round the barnacle's total. ", 15))
}

func writeJournal(t *testing.T, m sandbox.Machine, text string) {
	t.Helper()
	journalClaude(t, m.In(t.TempDir()), "echo '"+text+"'")
	require.Contains(t, settledRun(t, m, "journal", "--json"), text)
}

func learnMemory(t *testing.T, m sandbox.Machine, text string) {
	t.Helper()
	journalClaude(t, m.In(t.TempDir()), `echo '{"calls": [{"tool": "upsert_preference", "arguments": {"category": "likes", "text": "`+text+`"}},
		{"tool": "update_conversation_summary", "arguments": {"summary": "About `+text+`"}}]}'`)
	require.Contains(t, m.Diary("memory", "learn"), text)
}

func TestJournalAndMemoryFollowAPurge(t *testing.T) {
	t.Parallel()
	for _, made := range []string{"before the purge", "on a stale machine"} {
		t.Run(made, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			desk, laptop := syncTwoMachines(host)
			recordLongSession(t, desk.Project("shop"), "Feed the aardvark")
			desk.Diary("sync")
			laptop.Diary("sync")
			writeJournal(t, laptop, "I fed a cormorant.")
			learnMemory(t, laptop, "dugongs")
			if made == "before the purge" {
				laptop.Diary("sync")
				desk.Diary("sync")
				host.holdsOnly("cormorant")
			}

			purge(desk, turnWith(t, desk, "aardvark"))
			laptop.Diary("sync")
			host.holdsOnly("barnacle", "aardvark", "cormorant", "dugongs")
			for _, m := range []sandbox.Machine{desk, laptop} {
				shown := m.Diary("log", "--json") + m.Diary("log", "--json", "--kind", "journal") + m.Diary("memory") + m.Diary("memory", "conversations")
				hasOnly(t, "the diary", shown, "barnacle", "aardvark", "cormorant", "dugongs")
			}
		})
	}
}

func TestCopiesFollowAPurgeOnAnotherMachine(t *testing.T) {
	t.Parallel()
	desk, laptop := syncTwoMachines(newSyncHost(t))
	folders := map[string]sandbox.Machine{}
	for _, name := range []string{"journal", "mirror", "vault"} {
		folders[name] = sandbox.New(t, "Ada")
	}
	recordLongSession(t, desk.Project("shop"), "Feed the aardvark")
	desk.Diary("config", "journal.dir", folders["journal"].Home)
	writeJournal(t, desk, "I fed the aardvark.")
	settledRun(t, desk, "mirror", folders["mirror"].Home)
	settledRun(t, desk, "config", "--add-exporter", "obsidian", "--vault", folders["vault"].Home)
	settledRun(t, desk, "export", "obsidian")
	settledRun(t, desk, "sync")
	for name, folder := range folders {
		require.NotEmpty(t, trustPlaces(t, folder, "aardvark"), name)
	}

	laptop.Diary("sync")
	purge(laptop, turnWith(t, laptop, "aardvark"))
	settledRun(t, desk, "sync")
	for name, folder := range folders {
		assert.Empty(t, trustPlaces(t, folder, "aardvark"), name)
	}
	assert.NotEmpty(t, trustPlaces(t, folders["mirror"], "barnacle"))
	assert.NotEmpty(t, trustPlaces(t, folders["vault"], "barnacle"))
	assert.NotContains(t, statusText(desk), "not yet gone")
}

func TestJournalOfARoutedProjectStaysWithItsTurns(t *testing.T) {
	t.Parallel()
	own, client := newSyncHost(t), newSyncHost(t)
	ada := newUser(t, "Ada", "--repo", own.url)
	ada.Diary("init", "--diary", "acme", "--repo", client.url)
	billing := ada.Project("billing")
	billing.Diary("route", "--diary", "acme")
	recordLongSession(t, billing, "Feed the aardvark")
	writeJournal(t, ada, "I fed a cormorant.")
	trustNote(t, ada, "For myself")
	ada.Diary("sync")
	own.holdsOnly("For myself", "aardvark", "cormorant", "billing")
	client.holdsOnly("cormorant", "For myself")
}
