package main

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// TestMain puts this test binary on PATH as git-diary, so that tests run real processes.
func TestMain(m *testing.M) {
	testscript.Main(sandboxed{m}, map[string]func(){"git-diary": main})
}

type sandboxed struct{ m *testing.M }

func (s sandboxed) Run() int { return sandbox.Main(s.m) }

// newUser returns a machine with a diary and no hooks. flags go to init.
func newUser(t *testing.T, name string, flags ...string) sandbox.Machine {
	t.Helper()
	m := sandbox.New(t, name)
	m.Diary(append([]string{"init", "--no-install"}, flags...)...)
	return m
}

// jsonLines decodes the output of a command that was given --json.
func jsonLines[T any](t *testing.T, output string) []T {
	t.Helper()
	var values []T
	for decoder := json.NewDecoder(bufio.NewReader(strings.NewReader(output))); decoder.More(); {
		var value T
		require.NoError(t, decoder.Decode(&value), output)
		values = append(values, value)
	}
	return values
}

// jsonValue decodes an output that is one object.
func jsonValue[T any](t *testing.T, output string) T {
	t.Helper()
	values := jsonLines[T](t, output)
	require.Len(t, values, 1, output)
	return values[0]
}

// settledRun runs a command that must succeed, waits for its workers, and returns both of its streams.
func settledRun(t *testing.T, m sandbox.Machine, args ...string) string {
	t.Helper()
	var output strings.Builder
	cmd := m.Command("git-diary", args...)
	cmd.Stdout, cmd.Stderr = &output, &output
	defer captureStart(t, cmd)()
	require.NoError(t, cmd.Wait(), &output)
	return output.String()
}
