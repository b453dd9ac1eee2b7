package main

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

const configFile = ".config/git-diary/config"

func TestConfigAsWindowsSavesIt(t *testing.T) {
	t.Parallel()
	const text = "; mine\n[redact]\n\tword = Größe \\\n 割引\n[route \"C:\\\\Users\\\\a\"]\n\tdiary = acme\n[skip]\n\tproject = \"C:\\\\my work\"\n"
	const want = "redact.word=Größe  割引\nroute.C:\\Users\\a.diary=acme\nskip.project=C:\\my work"
	for name, saved := range setupWindowsForms(text) {
		m := sandbox.New(t, "Alice")
		m.Write(configFile, saved)
		assert.Equal(t, sandbox.Result{Stdout: want + "\n"}, m.TryDiary("config"), name)
		m.Diary("config", "ui.lang", "ko")
		assert.Equal(t, want+"\nui.lang=ko", m.Diary("config"), name)
		assert.Contains(t, m.Read(configFile), "; mine", name)
	}
}

func TestConfigThatWouldMisreadARuleStopsTheWrite(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	sound := m.Read(configFile)
	line := ":" + strconv.Itoa(strings.Count(sound, "\n")+2) + ": "
	for typed, says := range map[string]string{
		"[skip]\nproject = C:\\Users\\a": line + "a backslash is written twice",
		"[skip]\nproject = C:\\temp":     "a backslash is written twice",
		"[redact]\npattern = \\bacme\\b": "a backslash is written twice",
		"[redact]\nword = caf\xe9":       line + "this is not UTF-8",
		"[redact]\nword = \"acme":        line + "a quote is not closed",
		"\nredact.word = acme":           line + "a setting is written",
	} {
		m.Write(configFile, sound+typed)
		keyRefused(t, m, 1, says, "write", "-m", "About acme")
	}
	m.Write(configFile, sound)
	assert.Empty(t, captureEntries(t, m))
}

func TestConfigWritersLoseNothingAndKeepALink(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	m.In(".config/git-diary")
	require.NoError(t, os.Symlink(m.Write("dotfiles/diary", ""), m.Path(configFile)))
	var words []string
	var waits []func() error
	for i := range 8 {
		words = append(words, "word"+strconv.Itoa(i))
		cmd := m.Command("git-diary", "config", "--add", "redact.word", words[i])
		require.NoError(t, cmd.Start())
		waits = append(waits, cmd.Wait)
	}
	for _, wait := range waits {
		require.NoError(t, wait())
	}
	assert.ElementsMatch(t, words, strings.Fields(m.Git("config", "--file", "dotfiles/diary", "--get-all", "redact.word")))
}

func TestConfigChoosesCategoriesAndDisplay(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	m.Diary("config", "category.billing.keyword", "invoice")
	s := newCaptureSession(t, m)
	s.turn("Send the invoice", func() { s.shell("git commit -q --allow-empty -m 'feat: send it'") })
	e := captureEntries(t, m)[0]
	assert.Contains(t, e.Categories, "billing")
	assert.NotContains(t, m.Diary("show", e.ID), "✨")

	m.Diary("config", "--set", "ui.lang=ko", "--set", "ui.gitmoji=on")
	assert.Contains(t, m.Diary("show", e.ID), "✨ feat: send it")
	assert.Contains(t, m.Diary("show", e.ID), "프로젝트")
}
