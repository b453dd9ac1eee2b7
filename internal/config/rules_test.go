package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func checkRules(t *testing.T, m sandbox.Machine, text string) error {
	t.Helper()
	m.Write("config", text)
	cfg, err := load(t, m)
	if err != nil {
		return err
	}
	return cfg.CheckRules()
}

func TestAMisspeltRuleIsNamedWithoutItsValue(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	const anyMask = "redact.mode, redact.path, redact.pattern or redact.word"
	const anySkip = "skip.project or skip.steps"
	for _, c := range []struct{ text, key, meant string }{
		{"[redact]\nwords = falcon", "redact.words", "redact.word"},
		{"[Redact]\nPatern = falcon", "redact.patern", "redact.pattern"},
		{"[redact]\nregex = falcon", "redact.regex", anyMask},
		{"[redact]\nenabled = true", "redact.enabled", anyMask},
		{"[redact]\nfalcon", "redact.****", anyMask},
		{"[skip]\nfolder = falcon", "skip.folder", anySkip},
		{"[skip]\nword = falcon", "skip.word", "redact.word, " + anySkip},
		{"[redact \"x\"]\nword = falcon", "redact.x.word", "redact.word"},
		{"[redact \"\"]\nword = falcon", "redact..word", "redact.word"},
		{"[skip \"falcon\"]\nproject = true", "skip.****.project", "skip.project"},
		{"[project \"falcon\"]\nskip = yes", "project.****.skip", anySkip},
		{"[redacts]\nword = falcon", "redacts.word", "redact.word"},
		{"[redcat]\npaths = falcon", "redcat.paths", "redact.path"},
		{"[redaction]\nterm = falcon", "redaction.term", anyMask},
		{"[skips]\nproject = falcon", "skips.project", "skip.project"},
		{"[skpi]\nrepo = falcon", "skpi.repo", anySkip},
		{"[ignore]\nprojects = falcon", "ignore.projects", "skip.project"},
		{"[user]\nword = falcon", "user.word", "redact.word"},
		{"[security]\ncontent-filters = falcon", "security.content-filters", "redact.word"},
		{"[security]\nmask_paths = falcon", "security.mask_paths", "redact.path"},
		{"[redact]\nfilterMode = falcon", "redact.filtermode", "redact.mode"},
		{"skip_projects = falcon", "skip_projects", "skip.project"},
		{"[user]\nredact.word = falcon", "redact.word", "`word` below [redact]"},
		{"[route \"/a.b\"]\nlevl = falcon", "route./a.b.levl", "route./a.b.level"},
		{"[routes \"/a\"]\nlevel = falcon", "routes./a.level", "route./a.level"},
		{"[route]\nlevel = falcon", "route.level", "route.*.level"},
	} {
		err := checkRules(t, m, c.text)
		if assert.ErrorContains(t, err, "did you mean "+c.meant+"?", c.text) {
			assert.ErrorContains(t, err, m.Path("config"))
			assert.ErrorContains(t, err, " "+c.key+" ")
			assert.NotContains(t, err.Error(), "falcon")
		}
	}
}

func TestOtherUnknownKeysStopNothing(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	for _, text := range []string{
		"[redact]\nword = a\npath = b\npattern = c\nmode = skip\n[skip]\nproject = d\n[route \"/a\"]\ndiary = e\nlevel = summary",
		"[ui]\ncolour = red\nmode = dark", "[recall]\nprojects = a", "[mirror]\npath = a", "[report]\nwork = 1",
		"[backup]\npath = a", "[remote \"origin\"]\nurl = a", "[ssh]\nkey = a", "[category \"bug\"]\nword = a",
	} {
		assert.NoError(t, checkRules(t, m, text), text)
	}
}

func TestLookupSuggestsTheNearestKey(t *testing.T) {
	t.Parallel()
	for key, want := range map[string]string{
		"skip.projects": "did you mean skip.project?", "ui.langg": "did you mean ui.lang?",
		"project.Shop.orign": "did you mean project.Shop.origin?", "nothing.like": "--keys",
	} {
		_, err := config.Lookup(key)
		require.ErrorContains(t, err, want)
	}
}

func TestLinesThatEndInCRAloneHideNoRule(t *testing.T) {
	t.Parallel()
	assert.ErrorContains(t, checkRules(t, sandbox.New(t, "Alice"), "[ui]\rlang = en\r[redact]\rword = falcon\r"), "line ends")
}
