package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func teamRoles(t *testing.T, m sandbox.Machine) map[string]string {
	t.Helper()
	roles := map[string]string{}
	for _, member := range jsonLines[struct{ ID, Role, Status string }](t, m.Diary("team", "members", "--json")) {
		if roles[member.ID] = member.Status; member.Status == diary.Active {
			roles[member.ID] = member.Role
		}
	}
	return roles
}

func TestJoiningTakesOneCommandOnEachSide(t *testing.T) {
	t.Parallel()
	host, ada, bo := newSyncHost(t), sandbox.New(t, "Ada").Project("shop"), sandbox.New(t, "Bo").Project("shop")
	founded := ada.Diary("team", "init", "--repo", host.url, "--no-install", "--encrypt")
	assert.Equal(t, 1, strings.Count(founded, app.BackupCommand))
	ada.Diary("team", "share")
	trustNote(t, ada, "From the past")
	ada.Diary("sync")

	join := append(strings.Fields(strings.Replace(strings.Join(syncNextStep(t, founded), " "), "NAME", "bo", 1)), "--no-install")
	admit := syncNextStep(t, bo.Diary(join...))
	bo.Diary("team", "share")
	trustNote(t, bo, "While waiting")
	assert.Contains(t, bo.Diary("sync"), "has asked to join")
	assert.Equal(t, []string{"While waiting"}, syncTitles(t, bo))
	assert.Contains(t, ada.TryDiary("sync").Stderr, strings.Join(admit, " "))
	assert.Equal(t, map[string]string{"ada": "admin", "bo": diary.Waiting}, teamRoles(t, ada))

	assert.Equal(t, 2, ada.TryDiary("team", "add-member", "--name", "bo", "--yes").Exit, "nobody has seen the key")
	assert.Contains(t, syncRefused(t, ada, "team", "add-member", "--name", "bo", "--key", ada.Diary("key")), "check it with them")
	assert.Contains(t, ada.Diary(admit...), "git diary sync")
	assert.Equal(t, "team: joined the diary on its remote; received 1 from ada; sent 1 commit.", bo.Diary("sync"))
	assert.Equal(t, "team: received 1 from bo.", ada.Diary("sync"))
	for _, m := range []sandbox.Machine{ada, bo} {
		assert.Equal(t, []string{"From the past", "While waiting"}, syncTitles(t, m))
		trustVerify(t, m)
	}

	stranger := newUser(t, "Cy")
	assert.Contains(t, syncRefused(t, stranger, "team", "join", "--repo", host.url, "--trust", stranger.Diary("key")), "has not signed")
}

func TestOnlySharedWorkReachesTheTeam(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	home := ada.In(ada.Home)
	hobby, later := home.Project("secret-hobby"), home.Project("later")
	newCaptureSession(t, hobby).turn("Tune the ukulele")
	newCaptureSession(t, later).turn("Old work")
	shop := newCaptureSession(t, ada)
	shop.turn("Add a discount", func() { shop.edit("discount.go", "package shop\n") })
	shop.turn("Change both", func() { shop.edit("cart.go", "package shop\n"); shop.edit(hobby.Path("strings.txt"), "GCEA\n") })
	ada.Diary("reflect", "note", "A message for the agent")
	ada.Diary("memory", "add", "likes", "Porridge at dawn")
	ada.Diary("sync")
	assert.Contains(t, host.reachable(), "Add a discount")
	assert.Empty(t, trustPlaces(t, host.Machine, "hobby", "ukulele", "Old work", "Change both", "A message", "Porridge"))

	assert.Contains(t, later.Diary("team", "share", "--past", "--dry-run"), "Old work")
	assert.NotZero(t, later.TryDiary("team", "share", "--past").Exit, "nobody has agreed")
	ada.Diary("sync")
	assert.Empty(t, trustPlaces(t, host.Machine, "Old work"))
	later.Diary("team", "share", "--past", "--yes")
	ada.Diary("team", "unshare")
	shop.turn("After unsharing")
	ada.Diary("sync")
	assert.Contains(t, host.reachable(), "Old work")
	assert.Empty(t, trustPlaces(t, host.Machine, "After unsharing"))
	assert.Len(t, syncTitles(t, ada, "--kind", "turn"), 5, "a copy counts once")
}

func TestSummaryLevelWithholdsTheText(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	ada.Diary("team", "share", "--level", "summary")
	ada.Diary("team", "share") // does not raise the level
	session := newCaptureSession(t, ada)
	session.turn("Placate the aardvark", func() {
		session.edit("discount.go", "package shop\n")
		session.shell("echo barnacle")
		session.reply("The cormorant is fed")
	})
	ada.Diary("sync")
	assert.Contains(t, host.reachable(), "discount.go")
	assert.Empty(t, trustPlaces(t, host.Machine, "aardvark", "barnacle", "cormorant"))
	assert.Contains(t, ada.Diary("search", "aardvark"), "Placate the aardvark")
}

func TestRemoteOfAnEncryptedTeamShowsNothing(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada, truth := trustCorpus(t, host.found("ada", "--encrypt"), 3, 4)
	ada.Diary("team", "rules", "--add", "redact.word", "Falcon")
	ada.Diary("backfill")
	ada.Diary("team", "share", "/", "--past", "--yes")
	trustNote(t, ada, "Placate the aardvark")
	ada.Diary("sync")
	assert.Len(t, syncTitles(t, host.join("bo", ada)), truth.Turns+1)
	assert.Empty(t, trustPlaces(t, host.Machine, append(trustWords(truth), "aardvark", "Falcon", ada.Home)...))
}

func TestRolesDecideWhoChangesWhat(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	bo := host.join("bo", ada)
	_, admitCy := host.ask("cy")
	addRule := []string{"team", "rules", "--add", "redact.word", "Falcon"}
	assert.Contains(t, syncRefused(t, bo, addRule...), "lead")
	ada.Diary("team", "add-member", "bo", "--role", "lead")
	bo.Diary(addRule...)
	assert.Contains(t, syncRefused(t, bo, admitCy...), "admin")
	assert.Contains(t, syncRefused(t, bo, "team", "add-member", "bo", "--role", "admin"), "admin")
	assert.Contains(t, syncRefused(t, bo, "team", "remove-member", "ada", "--yes"), "admin")
	assert.Contains(t, syncRefused(t, ada, "team", "remove-member", "ada", "--yes"), "admin")
	assert.Equal(t, map[string]string{"ada": "admin", "bo": "lead", "cy": diary.Waiting}, teamRoles(t, ada))

	trustNote(t, ada, "Falcon is late. The release slips a week.")
	theirs := trustNote(t, bo, "Mine")
	syncAll(bo, ada)
	assert.Contains(t, host.reachable(), "slips a week")
	assert.NotContains(t, host.Git("log", "-p", "log/ada", "main"), "Falcon")
	assert.NotZero(t, ada.TryDiary("delete", "--yes", theirs).Exit)
}

func TestRemovedMemberNeitherReadsNorWrites(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada", "--encrypt")
	bo, cy := host.join("bo", ada), host.join("cy", ada)
	trustNote(t, bo, "Bo before")
	bo.Diary("sync")
	trustNote(t, cy, "Cy offline, under the old key")
	trustNote(t, bo, "Bo after")
	ada.Diary("team", "remove-member", "bo", "--yes")
	trustNote(t, ada, "Ada after")
	stock := bo.In(bo.Diary("path", "--diary", "team"))
	stock.Git("push", "-q", host.url, "log/bo")
	assert.Contains(t, ada.TryDiary("sync").Stderr, "not accepted")
	syncAll(cy, ada)
	for _, m := range []sandbox.Machine{ada, cy} {
		assert.Equal(t, []string{"Ada after", "Bo before", "Cy offline, under the old key"}, syncTitles(t, m))
		trustVerify(t, m)
	}

	assert.Contains(t, syncRefused(t, bo, "sync"), "was removed")
	sandbox.Need(t, "gpg")
	recipient := func(member string) string {
		file := host.Git("show", "--format=", "--name-only", "log/"+member)
		packets := host.WithGnuPG().Stdin(host.Try("git", "show", "log/"+member+":"+file).Stdout).Try("gpg", "--batch", "--list-packets").Stdout
		require.Equal(t, 1, strings.Count(packets, "keyid"), packets)
		_, rest, _ := strings.Cut(packets, "keyid")
		return strings.Fields(rest)[0]
	}
	assert.NotEqual(t, recipient("bo"), recipient("ada"))
	assert.Equal(t, recipient("ada"), recipient("cy"))
	stock.Git("fetch", "-q", host.url, "+refs/heads/*:refs/heads/*")
	read := bo.TryDiary("log")
	assert.NotContains(t, read.Stdout, "Ada after")
	assert.NotContains(t, read.Stdout, "Cy offline")
}

func TestPurgeReachesEveryClone(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	bo, laptop := host.join("bo", ada), host.join("ada", ada)
	first, second := trustNote(t, ada, "The aardvark"), trustNote(t, ada, "The barnacle")
	trustNote(t, ada, "Kept")
	syncAll(ada, bo, laptop)
	require.Len(t, syncTitles(t, bo), 3)
	trustNote(t, laptop, "Offline")

	ada.Diary("delete", "--purge", "--yes", first)
	assert.NotContains(t, host.reachable(), "aardvark")
	host.Git("config", "receive.denyNonFastForwards", "true")
	assert.Contains(t, syncRefused(t, ada, "delete", "--purge", "--yes", second), "the purge is incomplete")
	assert.Contains(t, ada.TryDiary("status").Stdout, "purge")
	host.Git("config", "receive.denyNonFastForwards", "false")
	host.Git("tag", "backup", "main")
	assert.Contains(t, syncRefused(t, ada, "sync"), "refs/tags/backup still holds")
	host.Git("tag", "-d", "backup")

	syncAll(ada, laptop, bo)
	assert.NotRegexp(t, "aardvark|barnacle", host.reachable())
	for _, m := range []sandbox.Machine{ada, bo, laptop, host.join("cy", ada)} {
		assert.Equal(t, []string{"Kept", "Offline"}, syncTitles(t, m))
		assert.Empty(t, trustPlaces(t, m, "aardvark", "barnacle"))
		trustVerify(t, m)
	}
}

func TestDroppedLogLeavesEveryClone(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	bo, cy := host.join("bo", ada), host.join("cy", ada)
	trustNote(t, bo, "The aardvark")
	syncAll(bo, cy, ada)
	ada.Diary("team", "remove-member", "bo", "--drop-log", "--yes")
	cy.Diary("sync")
	assert.NotContains(t, host.reachable(), "aardvark")
	for _, m := range []sandbox.Machine{ada, cy} {
		assert.Empty(t, trustPlaces(t, m, "aardvark"))
		trustVerify(t, m)
	}
}

func TestSixteenMembersSyncAtOnce(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	members := []sandbox.Machine{host.found("m0")}
	for i := 1; i < 16; i++ {
		m, admit := host.ask(fmt.Sprint("m", i))
		members[0].Diary(admit...)
		members = append(members, m)
	}
	atOnce := func(work func(i int) [][]string) {
		var group sync.WaitGroup
		for i, m := range members {
			group.Go(func() {
				for _, args := range work(i) {
					output, err := m.Command("git-diary", args...).CombinedOutput()
					assert.NoError(t, err, "%s", output)
				}
			})
		}
		group.Wait()
	}
	atOnce(func(i int) [][]string {
		return [][]string{{"write", "-m", fmt.Sprint("First of ", i)}, {"sync"}, {"write", "-m", fmt.Sprint("Second of ", i)}, {"sync"}}
	})
	atOnce(func(int) [][]string { return [][]string{{"sync"}} })
	for _, m := range members {
		assert.Len(t, jsonLines[*entry.Entry](t, m.Diary("log", "--json")), 2*len(members))
		trustVerify(t, m)
	}
	assert.Len(t, strings.Fields(host.Git("ls-tree", "-r", "--name-only", "main:members")), 2*len(members))
}
