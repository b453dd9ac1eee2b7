package coderepo

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/system/git"
)

const (
	deadline  = 5 * time.Second
	maxOutput = 32 << 20
)

// client runs git so that it starts no helper, fetches nothing, and prints the
// same under any user's settings. Diffs come from plumbing, which ignores the rest.
func client(dir string) git.Client {
	return git.Client{
		Dir: dir,
		Config: []string{
			"core.fsmonitor=", "core.hooksPath=" + os.DevNull, "core.quotePath=false", "color.ui=false",
			"log.showSignature=false", "log.mailmap=false", "i18n.logOutputEncoding=UTF-8",
			"diff.renameLimit=1000", "diff.indentHeuristic=true", "diff.suppressBlankEmpty=false",
			"status.relativePaths=false",
		},
		Env: []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "GIT_DIFF_OPTS="},
	}
}

// ask runs git, with a deadline, for a short answer.
func ask(ctx context.Context, dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	return client(dir).Output(ctx, args...)
}

// stream gives git lines of input, hands its output to read, and reports whether git got to its end.
func stream(ctx context.Context, dir string, input []string, read func(io.Reader), args ...string) bool {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	cmd := client(dir).Command(ctx, args...)
	if len(input) > 0 {
		cmd.Stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	}
	output, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return false
	}
	defer context.AfterFunc(ctx, func() { output.Close() })()
	read(output)
	output.Close()
	return cmd.Wait() == nil
}

// askLong runs git for an answer of any length, and keeps the first [maxOutput] bytes.
func askLong(ctx context.Context, dir string, input []string, args ...string) (output string, whole bool) {
	var text []byte
	whole = stream(ctx, dir, input, func(r io.Reader) { text, _ = io.ReadAll(io.LimitReader(r, maxOutput)) }, args...)
	return string(text), whole && len(text) < maxOutput
}
