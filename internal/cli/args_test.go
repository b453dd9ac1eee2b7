package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFlagsMayStandAnywhere(t *testing.T) {
	for typed, want := range map[string]string{
		"log":                            "log --",
		"show abcd --history":            "show --history -- abcd",
		"trace a.go -p shop b.go":        "trace -p shop -- a.go b.go",
		"log -n5":                        "log -n=5 --",
		"log -n -1":                      "log -n -1 --",
		"team --month 2026-07 stats":     "team stats --month 2026-07 --",
		"reflect note review":            "reflect note -- review",
		"memory likes add":               "memory -- likes add",
		"config timezone -5":             "config -- timezone -5",
		"write -m --json":                "write -m --json --",
		"trace a.go -- --json":           "trace -- a.go --json",
		"search --force-with-lease -n 2": "search -n 2 -- --force-with-lease",
		"search push --projct":           "search --projct -- push",
		"git log -1 --json -- a.go":      "git log -1 --json -- a.go",
		"help log":                       "log --help --",
		"--help":                         "--",
		"--version":                      "version --",
	} {
		home, arranged, err := arrange(Commands(), strings.Fields(typed))
		require.NoError(t, err, typed)
		assert.Equal(t, want, strings.Join(arranged, " "), typed)
		assert.Empty(t, home, typed)
	}
}

func TestEveryCommandTakesAHome(t *testing.T) {
	for typed, want := range map[string]string{
		"--home there log": "log --", "log --home=there -n 1": "log -n 1 --", "key list --home there": "key list --", "git --home there log": "git log",
	} {
		home, arranged, err := arrange(Commands(), strings.Fields(typed))
		require.NoError(t, err, typed)
		assert.Equal(t, []string{"there", want}, []string{home, strings.Join(arranged, " ")}, typed)
	}
}

func TestAFlagWithoutItsValueIsAUsageError(t *testing.T) {
	for typed, want := range map[string]string{
		"log --home": "--home needs a folder", "--home= log": "--home needs a folder", "trace a.go -p": "-p needs a value",
	} {
		_, _, err := arrange(Commands(), strings.Fields(typed))
		assert.ErrorAs(t, err, new(usageError), typed)
		assert.EqualError(t, err, want, typed)
	}
}
