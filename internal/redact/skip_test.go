package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestSkipsTheAliasOfACloneThatIsGone(t *testing.T) {
	sandbox.Need(t, "ssh")
	m := sandbox.New(t, "Dev")
	t.Setenv("HOME", m.Home)
	m.Write(".ssh/config", "Host work\n  HostName github.com\n")
	r := newRedactor(t, Rules{SkipProjects: []string{"github.com/acme"}, Home: m.Home})
	assert.True(t, r.SkipsProject("app", "work/acme/app", m.Path("gone")))
	assert.False(t, r.SkipsProject("app", "other/acme/app", m.Path("gone")))
}

func TestRefusesAnAddressThatItCannotAskAbout(t *testing.T) {
	rules := Rules{SkipProjects: []string{"client", "~/work", "github.com/acme"}}
	_, err := New(rules)
	assert.ErrorContains(t, err, "github.com/acme")
	assert.NoError(t, rules.Check())
}
