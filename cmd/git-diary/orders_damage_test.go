package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestUnreadableOrdersStopPublishingButNotRecording(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(syncHost, sandbox.Machine){
		"a line of the file": func(_ syncHost, m sandbox.Machine) {
			file := filepath.Join(dataFolder(m), "orders")
			m.Write(file, m.Read(file)+"{\"kind\":\"pur\n")
		},
		"a commit on the branch": func(h syncHost, _ sandbox.Machine) { h.commit("orders/ada", "0001.gpg", "Not a message") },
		"a file under the same message": func(h syncHost, _ sandbox.Machine) {
			message := h.Git("log", "-1", "--format=%B", "orders/ada") + "\n"
			h.commit("orders/ada", "0001.gpg", "Not a message")
			h.Git("update-ref", "refs/heads/orders/ada", h.Stdin(message).Git("commit-tree", "-p", "orders/ada^", "orders/ada^{tree}"))
		},
		"the signature": func(h syncHost, _ sandbox.Machine) {
			message := h.Git("log", "-1", "--format=%B", "orders/ada") + "\n"
			h.Git("update-ref", "refs/heads/orders/ada", h.Stdin(message).Git("commit-tree", "orders/ada^{tree}"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := newSyncHost(t)
			ada := newUser(t, "Ada", "--repo", host.url).Project("shop")
			trustNote(t, ada, "The barnacle")
			scrub(ada, "aardvark")
			ada.Diary("sync")
			damage(host, ada)

			assert.Contains(t, syncRefused(t, ada, "sync"), "sync --repair")
			newCaptureSession(t, ada).turn("The cormorant and the aardvark")
			readsOnly(t, ada, "cormorant", "aardvark")
			syncRefused(t, ada, "sync")
			host.holdsOnly("barnacle", "cormorant")
			assert.Regexp(t, "[Nn]othing (is|was) sent", statusText(ada))
			assert.Regexp(t, "[Nn]othing (is|was) sent", ada.TryDiary("doctor").Stdout)

			ada.Diary("sync", "--repair")
			ada.Diary("sync")
			host.holdsOnly("cormorant", "aardvark")
			host.reinstall(ada)
			trustNote(t, ada, "Again the aardvark")
			readsOnly(t, ada, "Again the ****", "aardvark")
		})
	}
}

// The admin can let a machine in under any name, and here it is not the member's.
func TestKeyInAnothersNameHasNoPartInTheirOrdersUntilTheyOwnIt(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	bo := host.join("bo", ada)
	bo.Diary("config", "--add", "redact.word", "aardvark")
	bo.Diary("sync")
	other, _ := host.ask("bo")
	key := other.Diary("key")
	ada.Diary("team", "add-member", "--name", "bo", "--key", key, "--yes")
	bo.Diary("sync")

	assert.Contains(t, syncRefused(t, other, "sync"), "key add "+key)
	assert.Empty(t, trustPlaces(t, other, "aardvark"))
	other.Diary("config", "--add", "redact.word", "barnacle")
	other.Diary("sync", "--repair")
	assert.Contains(t, syncRefused(t, bo, "sync"), "key add "+key)
	assert.Empty(t, trustPlaces(t, bo, "barnacle"))

	bo.Diary("key", "add", key, "--yes")
	syncOrRepair(bo)
	syncAll(other, bo)
	for _, m := range []sandbox.Machine{bo, other} {
		rules := m.Diary("config", "redact.word")
		assert.Contains(t, rules, "aardvark")
		assert.Contains(t, rules, "barnacle")
	}
}

func TestRulesOfAKeyThatAnAdminHasRemovedAreTakenByARepair(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	lost := host.join("bo", ada)
	bo := host.join("bo", lost)
	lost.Diary("config", "--add", "redact.word", "aardvark")
	lost.Diary("sync")
	ada.Diary("key", "remove", lost.Diary("key"), "--yes")

	trustNote(t, bo, "The barnacle sticks. The aardvark sleeps.")
	assert.Contains(t, syncRefused(t, bo, "sync"), "key of yours that was removed")
	assert.Contains(t, settledRun(t, bo, "sync", "--repair"), "Replaced your orders")
	host.holdsOnly("barnacle", "aardvark")
}
