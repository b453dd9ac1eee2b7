package index

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

func TestABranchIsChosenByAGlob(t *testing.T) {
	plainAndEncrypted(t, func(t *testing.T, s *scene) {
		branches := []string{"", "main", "Sam/ABC-12/login", "sam/abc_7", "fix.{a,b}+", "기능/결제", "key-[REDACTED]", "key-r"}
		for _, branch := range branches {
			s.record(&entry.Entry{Text: "work on " + branch, Branch: branch})
		}
		x := s.open()
		for pattern, want := range map[string][]string{
			"*":                branches[1:],
			"sam/*":            branches[2:4],
			"*LOGIN":           branches[2:3],
			"sam?abc[-_]?":     branches[3:4],
			"*abc[!_]*":        branches[2:3],
			"*c[^-][0-9]":      branches[3:4],
			"*[[:digit:]]":     branches[3:4],
			"fix.{a,b}+*":      branches[4:5],
			"??/*":             branches[5:6],
			"key-[REDACTED]":   branches[6:7],
			"sam":              nil,
			"m.i*":             nil,
			"*'); DROP TABLE*": nil,
		} {
			require.NoError(t, CheckBranch(pattern))
			f := Filter{Branch: pattern, Oldest: true}
			rows, err := Collect(x.Rows(t.Context(), f))
			require.NoError(t, err)
			var got []string
			for _, row := range rows {
				got = append(got, row.Branch)
			}
			assert.Equal(t, want, got, pattern)
			for _, branch := range branches[:7] {
				assert.Equal(t, slices.Contains(want, branch), f.AdmitsBranch(branch), "%s on %s", pattern, branch)
			}
		}
	})
}

func TestABrokenBranchPatternIsNamed(t *testing.T) {
	for _, pattern := range []string{"feat[", "a[0-9*", "[]", "x[!]", "[9-0]", "[[:nope:]]"} {
		assert.ErrorContains(t, CheckBranch(pattern), "'feature/*'", pattern)
	}
}
