package install

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newCommitter(t *testing.T) *user {
	t.Helper()
	u := newUser(t)
	u.placeProgram(awkward + "/git-diary")
	u.Machine = u.Project("shop")
	u.Installer.Dir = u.In("src").Dir
	return u
}

// commit returns what the hooks logged.
func (u *user) commit() string {
	u.t.Helper()
	calls := u.Write(u.Home+"/calls", "")
	assert.Zero(u.t, u.Try("git", "commit", "-q", "--allow-empty", "-m", "Work"))
	return u.Read(calls)
}

func TestTheCommitHookRunsBesideAnother(t *testing.T) {
	t.Parallel()
	const path, logsItsName = ".git/hooks/post-commit", `printf %s "${0##*/}" >>"$HOME/calls"`
	for name, test := range map[string]struct {
		place func(*user)
		want  string
	}{
		"none":           {func(*user) {}, ""},
		"shell":          {func(u *user) { u.script(path, "#!/bin/sh -e\n"+logsItsName+"\nexit 0") }, "post-commit"},
		"not executable": {func(u *user) { u.Write(path, "#!/bin/sh\n"+logsItsName) }, ""},
		"other language": {func(u *user) {
			u.script(path, "#!"+u.script(u.Home+"/lang", "#!/bin/sh\nprintf lang >>\"$HOME/calls\"")+"\n(")
		}, "lang"},
		"link": {func(u *user) {
			u.script(".git/hooks/manager", "#!/bin/sh\n"+logsItsName)
			require.NoError(u.t, os.Symlink("manager", u.Path(path)))
		}, "post-commit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newCommitter(t)
			test.place(u)
			before := u.files(".git/hooks")
			u.install("git")
			assert.Empty(t, u.install("git").Changed)
			assert.True(t, u.Installer.Installed("git"))
			assert.Regexp(t, "^ok: ", u.findings("git"))
			assert.Equal(t, "hook|git|"+test.want, u.commit())

			require.NoError(t, os.Remove(u.Installer.Program))
			assert.Equal(t, test.want, u.commit())
			assert.Regexp(t, "^fail: .*missing", u.findings("git"))

			u.uninstall("git")
			assert.Equal(t, before, u.files(".git/hooks"))
			assert.NoDirExists(t, u.Path(".git/hooks"+aliasSuffix))
		})
	}
}

func TestSharedHooksFoldersNeedForce(t *testing.T) {
	t.Parallel()
	for dir, want := range map[string]string{"../hooks": "outside this repository", ".githooks": "committed for everyone"} {
		u := newCommitter(t)
		u.Git("config", "core.hooksPath", dir)
		_, err := u.Installer.Install(t.Context(), "git")
		require.ErrorContains(t, err, want)
		u.Installer.Force = true
		u.install("git")
		assert.Equal(t, "hook|git|", u.commit())
	}
}

func TestAnIgnoredHooksFolderIsUsed(t *testing.T) {
	t.Parallel()
	u := newCommitter(t)
	u.Write(".husky/_/.gitignore", "*")
	u.Git("config", "core.hooksPath", ".husky/_")
	u.install("git")
	assert.Equal(t, "hook|git|", u.commit())
}

func TestAWorktreeSharesTheHook(t *testing.T) {
	t.Parallel()
	u := newCommitter(t)
	u.Git("worktree", "add", "-q", "../tree")
	u.Installer.Dir = u.Path("../tree")
	u.install("git")
	assert.Equal(t, "hook|git|", u.commit())
}

func TestTheCommitHookNeedsARepository(t *testing.T) {
	t.Parallel()
	_, err := newUser(t).Installer.Install(t.Context(), "git")
	require.ErrorContains(t, err, "run this inside it")
}
