package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// captureSession plays Claude Code: it writes a transcript and calls the hooks.
type captureSession struct {
	t        *testing.T
	m        sandbox.Machine
	id, path string
	ahead    time.Duration // of its clock
}

func newCaptureSession(t *testing.T, m sandbox.Machine) captureSession {
	id := entry.NewID()
	return captureSession{t: t, m: m, id: id, path: filepath.Join(m.Home, ".claude", "projects", "p", id+".jsonl")}
}

func (s captureSession) with(env ...string) captureSession {
	s.m = s.m.With(env...)
	return s
}

func (s captureSession) append(text string) {
	s.t.Helper()
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path), 0o700))
	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	require.NoError(s.t, err)
	defer file.Close()
	_, err = file.WriteString(text)
	require.NoError(s.t, err)
}

func (s captureSession) line(kind, message string) {
	s.t.Helper()
	s.append(fmt.Sprintf(`{"type":%q,"uuid":%q,"sessionId":%q,"cwd":%q,"timestamp":%q,"message":{%s}}`+"\n",
		kind, entry.NewID(), s.id, s.m.Dir, time.Now().Add(s.ahead).Format(time.RFC3339Nano), message))
}

func (s captureSession) prompt(text string) { s.line("user", fmt.Sprintf(`"content":%q`, text)) }

func (s captureSession) reply(text string) {
	s.line("assistant", fmt.Sprintf(`"content":[{"type":"text","text":%q}],"stop_reason":"end_turn"`, text))
}

// tool writes a call, does its work and writes its result.
func (s captureSession) tool(name string, input map[string]string, work func()) {
	id := entry.NewID()
	arguments, err := json.Marshal(input)
	require.NoError(s.t, err)
	s.line("assistant", fmt.Sprintf(`"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}],"stop_reason":"tool_use"`, id, name, arguments))
	work()
	s.line("user", fmt.Sprintf(`"content":[{"type":"tool_result","tool_use_id":%q,"content":""}]`, id))
}

func (s captureSession) shell(command string) {
	s.tool("Bash", map[string]string{"command": command}, func() { s.m.Run("sh", "-c", command) })
}

func (s captureSession) edit(path, content string) {
	s.tool("Write", map[string]string{"file_path": s.m.Path(path), "content": content}, func() { s.m.Write(path, content) })
}

func (s captureSession) payload(event, reply string) string {
	return fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,"transcript_path":%q,"cwd":%q,"last_assistant_message":%q}`, event, s.id, s.path, s.m.Dir, reply)
}

func (s captureSession) hook(event string) {
	s.t.Helper()
	captureHook(s.t, s.m, "claude", s.payload(event, ""))
}

// turn is a whole turn, with the hooks around it.
func (s captureSession) turn(prompt string, work ...func()) {
	s.t.Helper()
	s.hook("UserPromptSubmit")
	s.prompt(prompt)
	for _, step := range work {
		step()
	}
	s.reply("Done")
	s.hook("Stop")
}

// unannounced is a turn whose hooks did not fire.
func (s captureSession) unannounced(prompt string) {
	s.prompt(prompt)
	s.reply("Done")
}

// captureStart starts a command, and returns a function that waits for all that
// it has left running: workers inherit the pipe.
func captureStart(t *testing.T, cmd *exec.Cmd) (settle func()) {
	t.Helper()
	ended, running, err := os.Pipe()
	require.NoError(t, err)
	defer running.Close()
	cmd.ExtraFiles = []*os.File{running}
	require.NoError(t, cmd.Start())
	return func() {
		defer ended.Close()
		_, _ = io.Copy(io.Discard, ended)
	}
}

// captureRun runs a command that must succeed in silence, until its workers have ended too.
func captureRun(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	defer captureStart(t, cmd)()
	require.NoError(t, cmd.Wait(), stderr.String())
	require.Empty(t, stdout.String())
}

func captureHook(t *testing.T, m sandbox.Machine, agent, payload string, flags ...string) {
	t.Helper()
	captureRun(t, m.Stdin(payload).Command("git-diary", append([]string{"hook", agent}, flags...)...))
}

// captureEntries returns all entries, oldest first.
func captureEntries(t *testing.T, m sandbox.Machine) []*entry.Entry {
	t.Helper()
	entries := jsonLines[*entry.Entry](t, m.Diary("log", "--json", "-n", "0"))
	slices.Reverse(entries)
	return entries
}

// capturePrompts returns the prompts of all entries, sorted.
func capturePrompts(t *testing.T, m sandbox.Machine) (prompts []string) {
	t.Helper()
	for _, e := range captureEntries(t, m) {
		prompts = append(prompts, e.Prompts...)
	}
	slices.Sort(prompts)
	return prompts
}

func captureTip(m sandbox.Machine) string {
	return m.Diary("git", "for-each-ref", "--format=%(objectname)", "refs/heads/log")
}

// captureCommits lists the log's commits without recording what waits.
func captureCommits(m sandbox.Machine) []string {
	return strings.Fields(m.Git("--git-dir", m.Diary("path"), "rev-list", "--branches=log"))
}

func TestLiveTurnHasItsOwnCommitsAndFiles(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice", "--no-steps").Project("shop")
	m.Write("dirty-before.txt", "mine\n")
	s := newCaptureSession(t, m)
	s.turn("Add a discount", func() {
		s.edit("discount.py", "rate = 10\n")
		s.shell("git add discount.py && git commit -qm 'Add a discount'")
		s.shell("echo done > NOTES.md")
		m.Write("by-an-editor.txt", "typed\n")
	})
	entries := captureEntries(t, m)
	require.Len(t, entries, 1)
	e := entries[0]
	assert.Equal(t, []string{"shop", "main", "~/shop", "Add a discount"}, []string{e.Project, e.Branch, e.Cwd, e.Title})
	require.Len(t, e.Commits, 1)
	assert.Equal(t, m.Git("rev-parse", "HEAD"), e.Commits[0].Hash)
	assert.NotEmpty(t, e.Commits[0].PatchID)
	var files []string
	for _, file := range e.Files {
		files = append(files, fmt.Sprintf("%s +%d shell=%t seen=%t", file.Path, file.Added, file.Shell, file.Seen))
	}
	assert.ElementsMatch(t, []string{
		"discount.py +1 shell=false seen=false", "NOTES.md +1 shell=true seen=false", "by-an-editor.txt +1 shell=false seen=true",
	}, files)
	assert.NotContains(t, m.Diary("git", "cat-file", "--batch-all-objects", "--batch"), "rate = 10")
	assert.Len(t, captureCommits(m), 1)
}

func TestAnotherSessionsHookLeavesATurnToItsOwn(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	s := newCaptureSession(t, m.Project("shop"))
	s.hook("UserPromptSubmit")
	s.prompt("Format it")
	s.m.Write("formatted.txt", "x\n")
	// The reply is dated ahead, so that it is still fresh on a slow machine.
	s.append(fmt.Sprintf(`{"type":"assistant","uuid":"a","timestamp":%q,"message":{"content":"Done","stop_reason":"end_turn"}}`+"\n",
		time.Now().Add(4*time.Second).Format(time.RFC3339Nano)))
	newCaptureSession(t, m).hook("SessionStart")
	s.hook("Stop")
	entries := captureEntries(t, m)
	require.Len(t, entries, 1)
	assert.Len(t, entries[0].Files, 1)
}

func TestUnusualRepositoriesAreRecordedUnderTheirNames(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(sandbox.Machine) sandbox.Machine{
		"linked worktree": func(m sandbox.Machine) sandbox.Machine {
			shop := m.Project("shop")
			shop.Git("config", "extensions.worktreeConfig", "true")
			shop.Git("worktree", "add", "-q", "../feature")
			return m.In("feature")
		},
		"submodule": func(m sandbox.Machine) sandbox.Machine {
			m.Project("shop")
			m.Project("outer").Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", m.Path("shop"))
			return m.In("outer/shop")
		},
		"SHA-256 without a commit": func(m sandbox.Machine) sandbox.Machine {
			m.In("shop").Git("init", "-q", "--object-format=sha256")
			return m.In("shop/src")
		},
		"locked": func(m sandbox.Machine) sandbox.Machine {
			shop := m.Project("shop")
			shop.Write(".git/index.lock", "")
			return shop
		},
		"gone": func(m sandbox.Machine) sandbox.Machine { return m.In("shop") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newUser(t, "Alice")
			s := newCaptureSession(t, prepare(m))
			s.prompt("Go")
			s.edit("a.txt", "a\n")
			s.reply("Done")
			if name == "gone" {
				require.NoError(t, os.RemoveAll(s.m.Dir))
			}
			captureHook(t, m, "claude", s.payload("Stop", "Done"), "--wait")
			entries := captureEntries(t, m)
			require.Len(t, entries, 1)
			assert.Equal(t, "shop", entries[0].Project)
			assert.True(t, slices.ContainsFunc(entries[0].Files, func(f entry.File) bool { return strings.HasSuffix(f.Path, "a.txt") }))
		})
	}
}

func TestUsersGitSettingsHaveNoEffectAndGitVerifies(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	for _, hook := range []string{"reference-transaction", "post-commit"} {
		require.NoError(t, os.Chmod(m.Write("hooks/"+hook, "#!/bin/sh\ntouch "+m.Path("ran")+"\nexit 1\n"), 0o755))
	}
	m.Write(".config/git/config", "[commit]\ngpgsign = true\n[gpg]\nprogram = false\n[core]\nhooksPath = "+m.Path("hooks")+"\n")
	m.Diary("init", "--no-install")
	s := newCaptureSession(t, m)
	s.turn("One")
	s.turn("Two")
	assert.NoFileExists(t, m.Path("ran"))
	commits := captureCommits(m)
	require.Len(t, commits, 2)

	if _, err := exec.LookPath("gpg"); err != nil {
		t.Skip("gpg is not installed")
	}
	verify := append([]string{"--git-dir", m.Diary("path"), "-c", "gpg.program=gpg", "verify-commit"}, commits...)
	m.Write(".gnupg/gpg.conf", "no-autostart\n")
	assert.NotZero(t, m.Try("git", verify...).Exit, "without the key")
	key := m.Diary("git", "ls-tree", "-r", "--object-only", "roster", "keys/")
	m.Stdin(m.Diary("git", "cat-file", "blob", key)).Run("gpg", "--batch", "--import")
	m.Git(verify...)
}

func TestCatchingUp(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	old := newCaptureSession(t, m)
	old.unannounced("Before the diary")
	require.NoError(t, os.Chtimes(old.path, time.Time{}, time.Now().Add(-time.Minute)))
	m.Diary("init", "--no-install")

	missed, running := newCaptureSession(t, m), newCaptureSession(t, m)
	missed.unannounced("Missed")
	running.prompt("Running")
	newCaptureSession(t, m).turn("Announced")
	assert.Equal(t, []string{"Announced", "Missed"}, capturePrompts(t, m))

	running.hook("SessionEnd")
	assert.Equal(t, []string{"Announced", "Missed", "Running"}, capturePrompts(t, m))
}

func TestCatchingUpAmongManyTranscripts(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	for i := range 201 {
		m.Write(fmt.Sprintf(".claude/projects/old/%d.jsonl", i), "")
	}
	s := newCaptureSession(t, m)
	s.turn("Announced")
	newCaptureSession(t, m).unannounced("Missed")
	s.hook("SessionEnd")
	assert.Equal(t, []string{"Announced", "Missed"}, capturePrompts(t, m))
}

func TestSkipSwitchHoldsForGood(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"GIT_DIARY_SKIP=1", "CLAUDE_DIARY_SKIP=true"} {
		t.Run(variable, func(t *testing.T) {
			t.Parallel()
			m := sandbox.New(t, "Alice")
			m = m.With("GIT_DIARY_HOME=" + m.Path("diary"))
			m.Diary("init", "--no-install")
			s := newCaptureSession(t, m)
			s.turn("Kept before")
			s.with(variable).turn("Hidden in the middle")
			s.turn("Kept after")

			killed := newCaptureSession(t, m).with(variable)
			killed.hook("SessionStart")
			killed.unannounced("Hidden, and no hook followed")

			moved := newCaptureSession(t, m).with(variable)
			moved.unannounced("Hidden under another path")
			captureHook(t, moved.m, "claude", `{"hook_event_name":"Stop","transcript_path":"/gone/x.jsonl","session_id":"`+moved.id+`"}`)

			fork := newCaptureSession(t, m)
			fork.append(strings.ReplaceAll(m.Read(s.path), s.id, fork.id))
			fork.turn("Kept in a fork")
			m.Diary("backfill", "--again")
			assert.Equal(t, []string{"Kept after", "Kept before", "Kept in a fork"}, capturePrompts(t, m))
			assert.NotContains(t, samplesStored(t, m, m.Path("diary")), "Hidden")
		})
	}
}

func TestSkippedProject(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	m.Project("work/shop")
	acme := m.Project("work/acme")
	m.Diary("config", "--add", "skip.project", "acme")
	inside, above := newCaptureSession(t, acme.In("src")), newCaptureSession(t, m.In("work"))
	inside.turn("Hidden in a subfolder")
	above.turn("Hidden from above", func() { above.edit("acme/a.txt", "a\n") })
	above.turn("Kept from above", func() { above.edit("shop/a.txt", "a\n") })

	m.Diary("config", "--unset", "skip.project")
	inside.turn("Kept once the rule is gone")
	m.Diary("backfill", "--again")
	assert.Equal(t, []string{"Kept from above", "Kept once the rule is gone"}, capturePrompts(t, m))
}

func TestLongTextIsMaskedAndThenCut(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	token := "gh" + "p_" + strings.Repeat("aB3x9Z", 6)
	s := newCaptureSession(t, m)
	s.turn(strings.Repeat("word ", (256<<10-60)/5) + token + strings.Repeat(" more", 100))
	prompts := capturePrompts(t, m)
	require.Len(t, prompts, 1)
	assert.Regexp(t, `\*\*\*\*.*… \[cut: \d+ more bytes\]$`, prompts[0][len(prompts[0])-100:])
	assert.NotContains(t, prompts[0], token[:8])
}

func TestGitHookRecordsOrdinaryCommits(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	m.Diary("install", "--agent", "git")
	m.Diary("install", "--agent", "claude")
	commit := func(m sandbox.Machine, file, subject string) {
		m.Write(file, "one\ntwo\n")
		m.Git("add", file)
		captureRun(t, m.Command("git", "commit", "-q", "-m", subject, "-m", "The reason"))
	}
	m.Git("switch", "-qc", "feature")
	commit(m, "a.txt", "fix: the total")
	hash := m.Git("rev-parse", "HEAD")
	m.Git("switch", "-q", "main")
	commit(m.With("GIT_DIARY_SKIP=1"), "b.txt", "Skipped")
	commit(m.With("CLAUDE_CODE_SESSION_ID=s"), "c.txt", "Told by the agent's turn")
	captureRun(t, m.Command("git", "rebase", "-q", "main", "feature"))

	entries := captureEntries(t, m)
	require.Len(t, entries, 1)
	e := entries[0]
	assert.Equal(t, []string{"commit", "shop", "feature", "fix: the total", "The reason", hash},
		[]string{string(e.Kind), e.Project, e.Branch, e.Title, e.Text, e.Commits[0].Hash})
	require.Len(t, e.Files, 1)
	assert.Equal(t, 2, e.Files[0].Added)
}
