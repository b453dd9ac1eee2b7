package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/team"
)

var archive = flag.Bool("archive", false, "archive this format's diaries, unless that has been done")

// Each archive is a GIT_DIARY_HOME as a release left it, with keys made for the purpose, and what that release read from it.
func TestReleasedDiariesOpenWhole(t *testing.T) {
	t.Parallel()
	archives, err := filepath.Glob("testdata/released/*.tar.gz")
	require.NoError(t, err)
	require.Contains(t, archives, releasedPath("team"), "see TestArchiveThisFormat")
	for _, path := range archives {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			m := sandbox.New(t, "Alice")
			path, _ := filepath.Abs(path)
			m.Run("tar", "-xzf", path)
			m = m.With("GIT_DIARY_HOME=" + m.Path("home"))
			then, now := jsonLines[map[string]any](t, m.Read("entries.jsonl")), jsonLines[map[string]any](t, importAll(m))
			require.Len(t, now, len(then))
			for _, old := range then {
				i := slices.IndexFunc(now, func(e map[string]any) bool { return e["id"] == old["id"] && e["member"] == old["member"] })
				require.NotEqual(t, -1, i, old["id"])
				assert.Subset(t, now[i], old)
			}
			releasedInOrder(t, m, then, now)
			settings := m.TryDiary("config")
			assert.Empty(t, settings.Stderr)
			assert.Subset(t, strings.Split(settings.Stdout, "\n"), strings.Split(m.Read("settings.txt"), "\n"))
			trustVerify(t, m, "--since", "checkpoint.txt")

			id := trustNote(t, m, "Written today for ACME-1234")
			assert.NotContains(t, m.Diary("show", id), "ACME", "its privacy rules still hold")
			if _, err := os.Stat(m.Path("remote.git")); err == nil {
				m.Diary("remote", "--diary", "team", m.Path("remote.git"))
				m.Diary("sync")
			}
			trustVerify(t, m, "--since", "checkpoint.txt")
		})
	}
}

// releasedInOrder holds the seconds to the release's order, and the entries of one second to that of their first commits.
func releasedInOrder(t *testing.T, m sandbox.Machine, then, now []map[string]any) {
	t.Helper()
	commits := m.Git("-C", m.Diary("path"), "log", "--reverse", "--format=%(trailers:key=Diary-Entry,valueonly)", "log/alice")
	start := func(e map[string]any) int64 { return queryTime(t, e["time"].(string)).Unix() }
	ties := 0
	for i, e := range now {
		assert.Equal(t, start(then[i]), start(e))
		if i == 0 || e["diary"] != "personal" || now[i-1]["diary"] != "personal" || start(now[i-1]) != start(e) {
			continue
		}
		ties++
		assert.Less(t, strings.Index(commits, now[i-1]["id"].(string)), strings.Index(commits, e["id"].(string)))
	}
	assert.Positive(t, ties)
}

func releasedPath(name string) string {
	return filepath.Join("testdata", "released", fmt.Sprintf("format%d-%s.tar.gz", team.Format, name))
}

func TestArchiveThisFormat(t *testing.T) {
	if _, err := os.Stat(releasedPath("team")); err == nil || !*archive {
		t.Skip("run with -archive once a new format is released")
	}
	for _, name := range []string{"plain", "encrypted", "team"} {
		box := sandbox.New(t, "Alice")
		m := box.With("GIT_DIARY_HOME=" + box.Path("home"))
		m.Diary(append([]string{"init", "--no-install"}, map[string][]string{"encrypted": {"--encrypt"}}[name]...)...)
		for _, pair := range []string{
			`redact.pattern=ACME-\d+`, "redact.path=*.env", "redact.word=initech", "skip.project=~/clients", "ui.gitmoji=true",
			"category.ops.keyword=pager", "project.Shop.origin=example.com/acme/shop", "sync.timeout=2m", "journal.voice=Dry; \"plain\".",
		} {
			m.Diary("config", "--set", pair)
		}
		m, truth := trustCorpus(t, m, 2, 3)
		trustRecordInTwoSteps(m, truth.Markers[2], func() {})
		importSample(t, m, ".", "old")
		m.Diary("import", "old")
		parts := []string{"home", "entries.jsonl", "settings.txt", "checkpoint.txt"}
		if name == "team" {
			releasedTeam(t, m)
			parts = append(parts, "remote.git")
		}
		m.Diary("delete", "--yes", truth.Markers[0].ID)
		m.Diary("delete", "--yes", "--purge", truth.Markers[1].ID)
		m.Stdin(truth.Markers[3].Word).Diary("scrub", "--yes")
		m.Diary("key", "rotate", "--yes")
		m.Diary("gc")
		trustNote(t, m, "A loose one")
		m.Write("entries.jsonl", importAll(m))
		m.Write("settings.txt", m.Diary("config"))
		m.Write("checkpoint.txt", trustVerify(t, m).Checkpoint)
		path, _ := filepath.Abs(releasedPath(name))
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		m.Run("tar", append([]string{"--owner=0", "--group=0", "--numeric-owner", "-czf", path}, parts...)...)
	}
}

// releasedTeam has a member who stays, one who was removed on one side of a merged fork, and a scrub for all.
func releasedTeam(t *testing.T, alice sandbox.Machine) {
	host := syncHost{t: t, url: alice.Path("remote.git")}
	alice.Git("init", "-q", "--bare", "--template=", host.url)
	alice.Diary("team", "init", "--repo", host.url, "--name", "alice", "--encrypt", "--no-install")
	shop := alice.Project("shop")
	shop.Diary("team", "share", "--yes", "--level", "summary")
	shop.Diary("write", "-m", "Shared as a summary")
	bob, carol := host.joinAsAdmin("bob", alice), host.join("carol", alice)
	bob.Diary("write", "-m", "By bob, with aardvark")
	carol.Diary("write", "-m", "By carol")
	syncAll(bob, carol, alice)
	restore := host.backUp()
	alice.Diary("team", "remove-member", "--name", "carol", "--yes")
	restore()
	bob.Diary("team", "rules", "--add", "redact.word", "Falcon")
	alice.Diary("sync", "--repair")
	syncRefused(t, alice.Stdin("aardvark"), "team", "scrub", "--yes") // bob has yet to
	syncAll(bob, alice)
}
