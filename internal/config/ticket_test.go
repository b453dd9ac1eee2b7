package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestTicketPatterns(t *testing.T) {
	m := sandbox.New(t, "Alice")
	m.Write("config", "[ticket]\npattern = issue-([0-9]+)\npattern = XY[0-9]+\n")
	cfg, err := load(t, m)
	require.NoError(t, err)
	pattern, err := cfg.Tickets()
	require.NoError(t, err)
	assert.Equal(t, []string{"7", "XY8", ""}, []string{pattern.InBranch("issue-7"), pattern.InBranch("xy8"), pattern.InBranch("ABC-9")})
	assert.ErrorContains(t, cfg.Add(t.Context(), config.TicketPattern, "x*"), "such as 'ABC-[0-9]+'")

	m.Write("config", "[ticket]\npattern = ABC-(\n")
	require.NoError(t, cfg.Reload())
	_, err = cfg.Tickets()
	assert.ErrorContains(t, err, `ticket.pattern cannot be "ABC-(": missing closing ); use a regular expression such as 'ABC-[0-9]+'`)
}
