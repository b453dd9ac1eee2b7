package llm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/system/process"
)

// command is a coding agent, run once as a bare model.
type command struct {
	provider
	program string
	mask    func(string) string
}

// run is one start of a client.
type run struct {
	command
	dir    string // private, and removed afterwards
	system string // the file that holds the system prompt
	args   []string
	env    []string
}

func newCommand(p provider, s Settings, mask func(string) string) (func(Request) exchange, error) {
	program, err := findProgram(p.name, s.Program)
	c := command{provider: p, program: program, mask: mask}
	return func(r Request) exchange { return &script{ask: c.ask, request: r} }, err
}

func (c command) ask(ctx context.Context, system, prompt string) (string, error) {
	dir, err := os.MkdirTemp("", "git-diary-model-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	r := &run{command: c, dir: dir, system: filepath.Join(dir, "system.md")}
	if err := os.WriteFile(r.system, []byte(cmp.Or(system, "Answer the message.")), 0o600); err != nil {
		return "", err
	}
	if err := c.prepare(ctx, r); err != nil {
		return "", err
	}
	if c.model != "" {
		r.args = append(r.args, "--model="+c.model)
	}
	// A client attaches the file after an @, unmasked, and the skill after a $,
	// and takes a leading slash for a command. Look-alikes mean nothing to it.
	prompt = "Message:\n\n" + strings.NewReplacer("@", "＠", "$", "＄").Replace(prompt)
	answer, err := r.output(ctx, prompt, r.args...)
	return strings.NewReplacer("＠", "@", "＄", "$").Replace(answer), err
}

func (r *run) output(ctx context.Context, stdin string, args ...string) (string, error) {
	var stdout, stderr capped
	cmd := exec.CommandContext(ctx, r.program, args...)
	cmd.Dir = r.dir
	cmd.Env = slices.Concat(git.Environ(), []string{"GIT_DIARY_SKIP=1", "NO_COLOR=1", "PWD=" + r.dir}, r.env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	cmd.WaitDelay = time.Second
	process.Isolate(cmd)
	err := cmd.Run()
	switch {
	case stdout.full || stderr.full:
		return "", fmt.Errorf("%s printed more than %d MB", r.program, maxAnswer>>20)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("%s failed (%w): %s", r.program, err, reason(stderr.text.String()+"\n"+stdout.text.String(), stdin))
	}
	return strings.ToValidUTF8(stdout.text.String(), "\uFFFD"), nil
}

// reason picks the cause of a failure from among warnings, stack traces and
// the prompt, which Codex repeats.
func reason(output, prompt string) string {
	last := "it gave no reason; try it by hand"
	output = strings.Replace(output, strings.TrimSpace(prompt), "", 1)
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(strings.ToLower(strings.TrimPrefix(line, "API ")), "error") {
			return line
		}
		if line != "" {
			last = line
		}
	}
	return last
}

// capped is a buffer that refuses to grow without end.
type capped struct {
	text bytes.Buffer
	full bool
}

func (c *capped) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > maxAnswer {
		c.full = true
		return 0, bytes.ErrTooLarge
	}
	return c.text.Write(p)
}

func prepareClaude(_ context.Context, r *run) error {
	r.args = []string{
		"-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence",
		"--system-prompt-file", r.system,
	}
	r.env = []string{"CLAUDECODE="} // some releases will not start inside another session
	return nil
}
