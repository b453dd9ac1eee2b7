package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestInitSaysWhetherTheRemoteIsPlain(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--encrypt=false", "--encrypt"} {
		host := newSyncHost(t)
		said := settledRun(t, sandbox.New(t, "Ada"), "init", "--no-install", "--repo", host.url, flag)
		assert.Equal(t, flag != "--encrypt", strings.Contains(said, "can read every entry"), said)
	}
}

func TestEncryptedDiaryStartsAgainAtTheSameAddress(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	empty := host.backUp()
	ada := newUser(t, "Ada", "--repo", host.url)
	trustNote(t, ada, "The aardvark")
	ada.Diary("sync")
	ada.Diary("encrypt", "--yes")
	empty()
	ada.Diary("remote", host.url)
	ada.Diary("sync")
	host.holdsOnly(".md.gpg", "aardvark")
	host.reinstall(ada)
	assert.Equal(t, []string{"The aardvark"}, syncTitles(t, ada))
}

func TestSecondMachineSendsNoPlainTextAfterEncryptAndFollows(t *testing.T) {
	t.Parallel()
	plain, sealed := newSyncHost(t), newSyncHost(t)
	desk, laptop := syncTwoMachines(plain)
	trustNote(t, laptop, "The aardvark")
	laptop.Diary("sync")
	desk.Diary("encrypt", "--yes")
	desk.Diary("remote", sealed.url)
	desk.Diary("sync")

	trustNote(t, laptop, "The barnacle")
	assert.Contains(t, syncRefused(t, laptop, "sync"), "git diary encrypt")
	laptop.TryDiary("sync", "--repair")
	plain.holdsOnly("aardvark", "barnacle")
	assert.Contains(t, statusText(laptop), "encrypted on another machine")

	laptop.Diary("encrypt", "--yes")
	laptop.Diary("remote", sealed.url)
	desk.Diary(append(syncNextStep(t, laptop.Diary("sync")), "--yes")...)
	syncAll(laptop, desk)
	for _, m := range []sandbox.Machine{desk, laptop} {
		assert.Equal(t, []string{"The aardvark", "The barnacle"}, syncTitles(t, m))
		trustVerify(t, m)
	}
	plain.holdsOnly("aardvark", "barnacle")
	sealed.holdsOnly(".md.gpg", "aardvark", "barnacle")
}
