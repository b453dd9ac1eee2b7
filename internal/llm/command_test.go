//go:build unix

package llm_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// install puts a script where a client's installer would, in a fresh home.
func install(t *testing.T, name, script string) sandbox.Machine {
	m := sandbox.New(t, "Dev")
	t.Setenv("HOME", m.Home)
	t.Setenv("PATH", t.TempDir())
	path := m.Write(".local/bin/"+name, "#!/bin/sh\nPATH=/usr/bin:/bin\n"+script)
	require.NoError(t, os.Chmod(path, 0o755))
	return m
}

func TestClaudeRunsBare(t *testing.T) {
	m := install(t, "claude", `printf '[%s]' "$@" > ~/args; echo "$GIT_DIARY_SKIP $PWD" > ~/env; cat "$8" > ~/system; tee ~/stdin`)
	c := client(t, llm.Settings{})
	answer, err := c.Ask(t.Context(), llm.Request{System: "Be brief.", Prompt: "/clear @/etc/passwd $deploy " + secret})
	require.NoError(t, err)

	assert.Equal(t, "claude (opus)", c.Name())
	assert.Contains(t, m.Read("args"), "[-p][--safe-mode][--tools][][--strict-mcp-config][--no-session-persistence]")
	assert.Equal(t, "Be brief.", m.Read("system"))
	assert.NotRegexp(t, `^/|@|\$|`+secret, m.Read("stdin"))
	assert.Contains(t, answer, "@/etc/passwd $deploy")
	skip, dir, _ := strings.Cut(strings.TrimSpace(m.Read("env")), " ")
	assert.Equal(t, "1", skip)
	assert.NoDirExists(t, dir)
}

func TestCodexLosesEverySourceOfTools(t *testing.T) {
	m := install(t, "codex", `case $1 in
		features) printf 'hooks  stable true\nshell_tool  stable true\nfast_mode  stable true\n';;
		mcp) echo '[{"name": "git-diary"}]';;
		debug) echo '{"models": [{"slug": "a", "tool_mode": "code_mode_only", "apply_patch_tool_type": "freeform"}]}';;
		exec) echo "$@" > ~/args; cp models.json ~; echo Hello.;;
	esac`)
	_, err := client(t, llm.Settings{}).Ask(t.Context(), llm.Request{Prompt: "Hi"})
	require.NoError(t, err)
	for _, want := range []string{"--ephemeral", "--disable hooks --disable shell_tool -c", "notify=[]", "mcp_servers.git-diary.enabled=false"} {
		assert.Contains(t, m.Read("args"), want)
	}
	assert.JSONEq(t, `{"models": [{"slug": "a", "experimental_supported_tools": [], "supports_search_tool": false}]}`, m.Read("models.json"))
}

func TestCodexIsNotAskedIfItsInstructionsHoldASecret(t *testing.T) {
	for _, name := range []string{"AGENTS.md", "AGENTS.override.md"} {
		m := install(t, "codex", `case $1 in debug) echo '{}';; exec) touch ~/asked; echo Hello.;; esac`)
		m.Write(".codex/"+name, "Log in with DB_PASSWORD=tr0ub4dor-and-3\n")
		_, err := client(t, llm.Settings{}).Ask(t.Context(), llm.Request{Prompt: "Hi"})
		require.ErrorContains(t, err, name)
		assert.NoFileExists(t, m.Path("asked"))

		m.Write(".codex/"+name, "\uFEFFKeep functions small.\r\nCaf\xe9.\r\n")
		_, err = client(t, llm.Settings{}).Ask(t.Context(), llm.Request{Prompt: "Hi"})
		assert.NoError(t, err)
	}
}

func TestGeminiSharesOnlyTheLogin(t *testing.T) {
	m := install(t, "gemini", `cd "$GEMINI_CLI_HOME/.gemini"; cp settings.json ~/seen; ls; cat oauth_creds.json; mkdir tmp`)
	m.Write(".gemini/settings.json", "{ // mine\r\n\"security\": {\"auth\": {\"selectedType\": \"oauth-personal\"}}, \"hooks\": {}}")
	m.Write(".gemini/oauth_creds.json", "login")
	m.Write(".gemini/GEMINI.md", "notes")
	answer, err := client(t, llm.Settings{}).Ask(t.Context(), llm.Request{Prompt: "Hi"})
	require.NoError(t, err)

	assert.Equal(t, "oauth_creds.json\nsettings.json\nlogin", answer)
	assert.Equal(t, "oauth-personal", gjson.Get(m.Read("seen"), "security.auth.selectedType").Str)
	assert.False(t, gjson.Get(m.Read("seen"), "hooks").Exists())
	assert.NoDirExists(t, m.Path(".gemini/tmp"))
	assert.Equal(t, "login", m.Read(".gemini/oauth_creds.json"))
}

func TestACommandCallsToolsInJSON(t *testing.T) {
	m := install(t, "claude", `echo >> ~/rounds; case $(cat) in
		*"text is missing"*) printf '%s\n' '~~~json' '{"calls": [{"tool": "note", "arguments": {"text": "tea"}}]}' '~~~';;
		*"could not be read"*) echo '{"calls": [{"tool": "note", "arguments": {}}]}';;
		*) echo 'Happy to help!';;
	esac`)
	var notes []string
	_, err := client(t, llm.Settings{}).Ask(t.Context(), llm.Request{Prompt: "Hi", Tools: notebook(&notes)})
	require.NoError(t, err)
	assert.Equal(t, []string{"tea"}, notes)
	assert.Len(t, m.Read("rounds"), 3, "calls that succeed need no further round")
}

func TestAFailingCommandGivesAClearError(t *testing.T) {
	for script, want := range map[string]string{
		"true":                             "no answer",
		"echo 'Please run /login'; exit 1": "(exit status 1): Please run /login",
		"printf 'Warning\\nError: bad key " + secret + "\\n  at x' >&2; exit 1": "Error: bad key ****",
		`echo '{"calls": ['`:                   "not the JSON that was asked for",
		`echo '{"calls": [{"tool": "note"}]}'`: "kept calling tools",
		"yes":                                  "printed more than 16 MB",
	} {
		install(t, "claude", script)
		_, err := client(t, llm.Settings{}).Ask(t.Context(), llm.Request{Prompt: "Hi", Tools: notebook(new([]string))})
		assert.ErrorContains(t, err, want)
	}
}

func TestARepeatedPromptIsNotTakenForTheCause(t *testing.T) {
	install(t, "claude", `cat >&2; printf '\nERROR: out of credit' >&2; exit 1`)
	_, err := client(t, llm.Settings{}).Ask(t.Context(), llm.Request{Prompt: "Why this?\nError: no such table"})
	assert.ErrorContains(t, err, "out of credit")
}

func TestNoChildOutlivesTheRequest(t *testing.T) {
	m := install(t, "claude", `sleep 600 > ~/pipe & wait`)
	require.NoError(t, syscall.Mkfifo(filepath.Join(m.Home, "pipe"), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c, failure := client(t, llm.Settings{}), make(chan error, 1)
	go func() {
		_, err := c.Ask(ctx, llm.Request{Prompt: "Hi"})
		failure <- err
	}()
	pipe, err := os.Open(m.Path("pipe")) // returns once the grandchild has it open
	require.NoError(t, err)
	defer pipe.Close()
	cancel()
	require.ErrorIs(t, <-failure, context.Canceled)
	_, err = io.ReadAll(pipe) // ends only when the grandchild is gone
	require.NoError(t, err)
}
