package config_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

func load(t *testing.T, m sandbox.Machine) (*config.Config, error) {
	t.Helper()
	paths, err := config.Locate(m.Home)
	require.NoError(t, err)
	return config.Load(paths)
}

// pairsByGit returns what git reads in the file, and whether it accepts it.
func pairsByGit(m sandbox.Machine) (pairs []config.Pair, ok bool) {
	result := m.Try("git", "config", "--file", "config", "--null", "--list")
	for item := range strings.SplitSeq(result.Stdout, "\x00") {
		if key, value, has := strings.Cut(item, "\n"); has {
			pairs = append(pairs, config.Pair{Key: key, Value: value})
		} else if key != "" {
			pairs = append(pairs, config.Pair{Key: key, Value: "true"})
		}
	}
	return pairs, result.Exit == 0
}

func pick(random *rand.Rand, pieces ...string) string {
	return pieces[random.IntN(len(pieces))]
}

func jumble(random *rand.Rand, most int, pieces ...string) (text string) {
	for range random.IntN(most + 1) {
		text += pick(random, pieces...)
	}
	return text
}

func TestGitAgreesOnWhatIsWritten(t *testing.T) {
	t.Parallel()
	m, random := sandbox.New(t, "Alice"), rand.New(rand.NewPCG(1, 2))
	cfg, err := load(t, m)
	require.NoError(t, err)
	pieces := []string{"a", "B", "é", "할", "🛒", " ", "\t", `"`, `\`, `\n`, "#", ";", "=", "[", "]", ".", "-", "--", "'", "\u00a0", "\uFFFD"}
	for i := range 60 {
		setting := config.ProjectOrigin.Of(fmt.Sprint(jumble(random, 4, pieces...), i))
		value := jumble(random, 6, append(pieces, "\n", "\r\n", "\b")...)
		require.NoError(t, cfg.Set(t.Context(), setting, value), "%q = %q", setting.Key, value)
		require.Equal(t, []string{value}, cfg.All(setting), setting.Key)
	}
	want, ok := pairsByGit(m)
	require.True(t, ok)
	assert.Equal(t, want, cfg.Pairs())
}

func TestGitAgreesOnWhatIsTyped(t *testing.T) {
	t.Parallel()
	m, random := sandbox.New(t, "Alice"), rand.New(rand.NewPCG(3, 4))
	var accepted, refused int
	for range 400 {
		end := pick(random, "\n", "\r\n")
		header := func() string {
			return pick(random, "[ui]", "[UI]", "  [redact] ; note", `[project "Shop"]`, `[project  "a \"b\\c\d"]`, "[Project.Shop]", `[route ""]`,
				"[ui] lang = ko", "[a-1]", "[2fa]", pick(random, "[ui", "[ ui ]", `[project "a" ]`, "[u_i]", "[]", `[project "a]`, "[ui]]", "[ui]"))
		}
		text := pick(random, "", "\uFEFF", "# note"+end) + header()
		for range random.IntN(4) {
			// Git's versions differ on a tab inside a value without quotes.
			value := jumble(random, 5, "a", "é", " ", "  ", "\"x \t#; \"", `""`, `\\`, `\"`, `\n`, `\t`, `\b`, `\`+end, "=", "[", "'", " # note", ";",
				pick(random, `"`, `\d`, `\`, "b", "b", "b"))
			name := pick(random, "lang", "\tLang", "  read-key2", "word", "word", pick(random, "a_b", "1a", "a.b", "a b", "é", "word"))
			text += end + pick(random, name+" = "+value, name+"="+value, name+"\t=\t"+value, name, name+" ", "", "; note", header())
		}
		text += pick(random, "", end)
		m.Write("config", text)
		cfg, err := load(t, m)
		if want, ok := pairsByGit(m); ok {
			accepted++
			assert.NoError(t, err, "%q", text)
			assert.Equal(t, want, cfg.Pairs(), "%q", text)
		} else {
			refused++
			assert.Error(t, err, "%q", text)
		}
	}
	assert.Greater(t, min(accepted, refused), 40)
}

func TestNoPrefixOfAFileBreaksTheParser(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	const text = "# note\r\n[route \"C:\\\\a \\\"b\"] diary = \"x\\\n y\" \\\\ ; note\r\n\tbare\n"
	for end := range len(text) + 1 {
		m.Write("config", text[:end])
		cfg, err := load(t, m)
		want, ok := pairsByGit(m)
		if assert.Equal(t, ok, err == nil, "%q: %v", text[:end], err) && ok {
			assert.Equal(t, want, cfg.Pairs(), "%q", text[:end])
		}
	}
}
