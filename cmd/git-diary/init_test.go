package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// setupMachine returns a machine that has the given agents' folders, and no agent on its PATH.
func setupMachine(t testing.TB, agents ...string) sandbox.Machine {
	t.Helper()
	m, bin := sandbox.New(t, "Alice"), t.TempDir()
	for _, program := range []string{"git", "git-diary", "sh"} {
		path, err := exec.LookPath(program)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, filepath.Join(bin, filepath.Base(path))))
	}
	for _, agent := range agents {
		m.In("." + agent)
	}
	return m.With("PATH=" + bin)
}

// setupFiles returns the content of each file below a folder.
func setupFiles(t *testing.T, m sandbox.Machine, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(m.Path(dir)), ".", func(name string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			files[name] = m.Read(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

// setupWindowsForms returns a text as Notepad and PowerShell save it.
func setupWindowsForms(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	return map[string]string{"CRLF": crlf, "BOM": "\uFEFF" + crlf, "UTF-16": wide, "no last newline": strings.TrimSpace(crlf)}
}

func TestInitListsEachFileThatItEditsAndIsSafeToRepeat(t *testing.T) {
	t.Parallel()
	m := setupMachine(t, "claude", "codex", "gemini")
	before := setupFiles(t, m, ".")
	output := m.Diary("init")
	assert.Contains(t, output, "only with your approval")
	assert.NotContains(t, m.Read(".codex/config.toml"), "trusted_hash")
	after := setupFiles(t, m, ".")
	for name, content := range after {
		if !strings.Contains(name, "/git-diary/") && content != before[name] {
			assert.Contains(t, output, "changed "+filepath.Join("~", name)+"\n")
		}
	}
	assert.Equal(t, 3, strings.Count(m.Diary("init"), "was connected already"))
	assert.Equal(t, after, setupFiles(t, m, "."))
}

func TestInitOffersThePast(t *testing.T) {
	t.Parallel()
	m := setupMachine(t).Project("shop")
	newCaptureSession(t, m).unannounced("From last week")
	assert.Contains(t, m.Stdin("y\n").Diary("init", "--no-install"), "record your 1 past session")
	assert.Empty(t, captureEntries(t, m), "nothing is asked without a terminal")
	assert.NoFileExists(t, filepath.Join(m.Home, ".claude", "settings.json"))
	assert.Contains(t, m.Diary("init", "--backfill"), "From last week")
	assert.Equal(t, []string{"From last week"}, capturePrompts(t, m))
}

func TestInitTakesAnyName(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"김민수", "Zoë O'Neil (ops)", "CON", "-x", "A <b>\nc"} {
		m := newUser(t, "Alice", "--name", name, "--email", "work@example.com")
		trustNote(t, m, "Hello")
		assert.Regexp(t, `^[a-z0-9][a-z0-9-]{0,38}$`, setupStatus(t, m).Diaries[0].Member, name)
		assert.Equal(t, "work@example.com", m.Diary("git", "log", "--format=%ae"), name)
		m.Diary("git", "fsck", "--strict")
		trustVerify(t, m)
	}
}

func TestInitKeepsItsFilesTogetherAndPrivate(t *testing.T) {
	t.Parallel()
	m := setupMachine(t).With("GIT_DIARY_HOME=~/my diary")
	assert.Contains(t, m.Diary("init", "--no-install", "--encrypt"), "A lost key is a lost diary")
	trustNote(t, m, "Hello")
	m.Diary("log")
	for name := range setupFiles(t, m, ".") {
		assert.True(t, name == ".gitconfig" || strings.HasPrefix(name, "my diary/"), name)
	}
	for _, name := range []string{"config", "keys/" + m.Diary("key") + ".asc", "diaries", "state", "cache"} {
		if info, err := os.Stat(m.Path("my diary/" + name)); assert.NoError(t, err) && runtime.GOOS != "windows" {
			assert.Zero(t, info.Mode()&0o077, name)
		}
	}
}
