package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// RealClients is set by TestMain.
var RealClients func(home string) []Client

func installerIn(home string) Installer { return Installer{Clients: RealClients(home), Home: home} }

// user is a machine with a stand-in for git-diary, which logs its arguments.
type user struct {
	sandbox.Machine
	Installer Installer
	t         *testing.T
}

func newUser(t *testing.T) *user {
	t.Helper()
	m := sandbox.New(t, "Dev")
	u := &user{Machine: m, t: t, Installer: installerIn(m.Home)}
	u.Installer.Dir = m.Home
	u.placeProgram("bin/git-diary")
	return u
}

func (u *user) placeProgram(path string) {
	u.Installer.Program = u.script(filepath.Join(u.Home, path), "#!/bin/sh\nprintf '%s|' \"$@\" >>\"$HOME/calls\"\n")
}

func (u *user) script(path, text string) string {
	path = u.Write(path, text)
	require.NoError(u.t, os.Chmod(path, 0o755))
	return path
}

func (u *user) install(agent string) Report {
	u.t.Helper()
	report, err := u.Installer.Install(u.t.Context(), agent)
	require.NoError(u.t, err)
	return report
}

func (u *user) uninstall(agent string) Report {
	u.t.Helper()
	report, err := u.Installer.Uninstall(u.t.Context(), agent)
	require.NoError(u.t, err)
	return report
}

func (u *user) settings(agent string) string {
	c, err := u.Installer.client(agent)
	require.NoError(u.t, err)
	return c.Hooks.Path
}

// files maps each file below a folder to its mode and content.
func (u *user) files(dir string) map[string]string {
	files := map[string]string{}
	require.NoError(u.t, filepath.Walk(u.Path(dir), func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			content, _ := os.ReadFile(path)
			target, _ := os.Readlink(path)
			files[path] = info.Mode().String() + target + string(content)
		}
		return err
	}))
	return files
}

func TestUninstallRestoresEveryByte(t *testing.T) {
	t.Parallel()
	const other = `{"hooks": [{"type": "command", "command": "notify && echo <done>"}]}`
	tidy := "{\n  \"z\": 1e3,\n  \"hooks\": {\n    \"SessionStart\": [\n      " + other + "\n    ]\n  },\n  \"a\": \"\\u00e9 http://x\"\n}\n"
	for name, text := range map[string]string{
		"tidy":        tidy,
		"CRLF, BOM":   "\uFEFF" + strings.ReplaceAll(tidy, "\n", "\r\n"),
		"tabs":        strings.ReplaceAll(tidy, "  ", "\t"),
		"one line":    `{"model":"x","hooks":{"SessionStart":[` + other + `]}}`,
		"no hooks":    "{\n    \"model\": \"x\"  \n\n}",
		"no bytes":    "",
		"no members":  "{}\n",
		"open braces": "{\n}",
		"empty hooks": `{ "hooks": { } }`,
		"empty lists": "{\n \"hooks\": {\n  \"SessionStart\": [],\n  \"Other\": []\n }\n}\n",
	} {
		for _, agent := range []string{"claude", "codex", "gemini"} {
			t.Run(agent+" "+name, func(t *testing.T) {
				t.Parallel()
				u := newUser(t)
				path := u.Write(u.settings(agent), text)
				require.NoError(t, os.Chmod(path, 0o640))
				before := u.files(".")

				assert.Contains(t, u.install(agent).Changed, path)
				assert.True(t, u.Installer.Installed(agent))
				assert.True(t, gjson.Valid(UnixLines(u.Read(path))))
				if strings.Contains(text, "\r") {
					assert.NotContains(t, strings.ReplaceAll(u.Read(path), "\r\n", ""), "\n")
				}
				installed := u.files(".")
				assert.Empty(t, u.install(agent).Changed)
				assert.Equal(t, installed, u.files("."))

				u.uninstall(agent)
				assert.False(t, u.Installer.Installed(agent))
				assert.Equal(t, before, u.files("."))
				assert.Empty(t, u.uninstall(agent).Changed)
			})
		}
	}
}
