package main

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

const configFile = ".config/git-diary/config"

func TestConfigSetsShowsAndUnsets(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	assert.Equal(t, m.Path(configFile), m.Diary("config", "--file"))
	assert.Equal(t, "en", m.Diary("config", "ui.lang"))
	assert.Equal(t, sandbox.Result{Exit: 1}, m.TryDiary("config", "redact.word"))

	m.Diary("config", "--set", "lang=KO", "--set", "ui.gitmoji=yes", "--set", `redact.pattern=\bid=\d{2,4}`)
	m.Diary("config", "redact.word", "acme")
	m.Diary("config", "Redact.Word", "globex", "--add")
	m.Diary("config", "redact.word", "a.*")
	m.Diary("config", "--add", "redact.word", "acme")
	m.Diary("config", "--unset", "redact.word", "a.*")
	const want = "ui.lang=ko\nui.gitmoji=true\nredact.pattern=\\bid=\\d{2,4}\nredact.word=acme\nredact.word=globex"
	assert.Equal(t, want, m.Diary("config"))
	assert.Equal(t, want, m.Git("config", "--file", configFile, "--list"))
	assert.Equal(t, "en", m.With("GIT_DIARY_LANG=en").Diary("config", "ui.lang"))
	assert.Equal(t, config.Pair{Key: "ui.lang", Value: "ko"}, jsonValue[config.Pair](t, m.Diary("config", "lang", "--json")))
	assert.Contains(t, m.Diary("config", "--keys"), "skip.project")
}

func TestConfigRefusesBadInputAndKeepsTheFile(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	const text = "# mine\n[ui]\n\tlang = ko\n"
	m.Write(configFile, text)
	keyRefused(t, m, 2, "--keys", "config", "ui.language", "en")
	keyRefused(t, m, 2, "use en or ko", "config", "ui.lang", "fr")
	keyRefused(t, m, 2, "does not compile", "config", "redact.pattern", "(")
	keyRefused(t, m, 2, "KEY=VALUE", "config", "--set", "ui.lang")
	keyRefused(t, m, 2, "--add KEY VALUE", "config", "--add", "redact.word")
	keyRefused(t, m, 1, "UTF-8", "config", "redact.word", "caf\xe9")
	assert.Equal(t, text, m.Read(configFile))
}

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

func TestConfigHidesTokensAndDropsAMisspeltKey(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	m.Write(configFile, "[notion]\ntoken = first-credential\ntokn = other-credential\n")
	result := m.TryDiary("config")
	assert.NotContains(t, result.Stdout+result.Stderr+m.Diary("config", "notion.token", "--json"), "credential")
	assert.Contains(t, result.Stderr, `"notion.tokn" is not a setting`)
	m.Diary("config", "--unset", "notion.tokn")
	assert.Equal(t, "[notion]\ntoken = first-credential\n", m.Read(configFile))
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
