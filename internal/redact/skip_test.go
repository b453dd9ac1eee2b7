package redact_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func newRedactor(t *testing.T, rules redact.Rules) *redact.Redactor {
	t.Helper()
	finder := coderepo.NewFinder(rules.Home)
	rules.Remotes = func(ctx context.Context, dir string) redact.Remotes { return finder.Remotes(ctx, dir) }
	r, err := redact.New(rules)
	require.NoError(t, err)
	return r
}

func TestSkipsProject(t *testing.T) {
	for _, c := range []struct {
		rule, name, origin, dir string
		want                    bool
	}{
		{"acme", "acme", "", "", true},
		{"acme", "src", "", "/home/dev/acme/src", true},
		{"acme", "acme-web", "", "/home/dev/acme-web", false},
		{"dev", "app", "", "/home/dev/app", false},
		{"client-*", "client-a", "", "", true},
		{"~/work", "app", "", "/home/dev/work/app", true},
		{"~/work/**", "work", "", "/home/dev/work", true},
		{" ~/work/ ", "app", "/home/dev/work/app", "", true},
		{"~/work", "app", "", "/home/dev/workshop", false},
		{`C:\work`, "app", "", `C:\work\app`, true},
		{"github.com/acme", "app", "github.com/acme/app", "", true},
		{"git@github.com:Acme/app.git", "x", "github.com/acme/app", "", true},
		{"github.com/acme", "app", "github.com/acmeco/app", "", false},
		{"", "app", "", "/home/dev/app", false},
	} {
		r := newRedactor(t, redact.Rules{SkipProjects: []string{c.rule}, Home: "/home/dev"})
		assert.Equal(t, c.want, r.SkipsProject(c.name, c.origin, c.dir), "%+v", c)
	}
}

func TestSkipsTheAliasOfACloneThatIsGone(t *testing.T) {
	sandbox.Need(t, "ssh")
	m := sandbox.New(t, "Dev")
	t.Setenv("HOME", m.Home)
	m.Write(".ssh/config", "Host work\n  HostName github.com\n")
	r := newRedactor(t, redact.Rules{SkipProjects: []string{"github.com/acme"}, Home: m.Home})
	assert.True(t, r.SkipsProject("app", "work/acme/app", m.Path("gone")))
	assert.False(t, r.SkipsProject("app", "other/acme/app", m.Path("gone")))
}

func TestRefusesAnAddressThatItCannotAskAbout(t *testing.T) {
	rules := redact.Rules{SkipProjects: []string{"client", "~/work", "github.com/acme"}}
	_, err := redact.New(rules)
	assert.ErrorContains(t, err, "github.com/acme")
	assert.NoError(t, rules.Check())
}
