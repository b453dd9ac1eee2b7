//go:build unix

package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/health"
)

func TestDoctorWithoutADiarySaysToMakeOneAndMakesNothing(t *testing.T) {
	s := newMachine(t)
	var findings []health.Finding
	assert.Zero(t, s.run(func(a *App) { findings = a.Doctor(t.Context(), false) }))
	require.Len(t, findings, 2)
	assert.Contains(t, findings[0].What, "git version")
	assert.Equal(t, health.Fail, findings[1].Level)
	assert.Contains(t, findings[1].What, "git diary init")
	assert.Equal(t, "./.gitconfig", s.Run("find", ".", "-mindepth", "1"))
}
