package index

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

func TestAPushOrPullJoinsNoOtherHistory(t *testing.T) {
	s := newScene(t, false)
	shop := pushing(&entry.Entry{Project: "shop", Origin: "host.test/acme/shop", RootCommit: "s"}, "git push lib part:main", "host.test:acme/lib")
	shop.Pulls = []string{"https://host.test/acme/infra/pull/7"}
	s.record(shop,
		&entry.Entry{Project: "infra", Origin: "host.test/acme/infra", RootCommit: "i"},
		&entry.Entry{Project: "lib", Origin: "host.test/acme/lib", RootCommit: "l"})
	assert.Equal(t, []string{"infra: host.test/acme/infra", "lib: host.test/acme/lib", "shop: host.test/acme/shop"}, s.families(s.open()))
}

func TestOutputForOthersTakesOnlyWhatIsSurelyTheProjects(t *testing.T) {
	at := func(title, origin, root, clone string) *entry.Entry {
		e := turnIn(origin)
		e.Title, e.Cwd, e.RootCommit, e.CloneID = title, "", root, clone
		return e
	}
	opened := at("theirs", "host.test/acme/bank", "", "")
	opened.Pulls = []string{"https://host.test/acme/app/pull/7"}
	for name, c := range map[string]struct {
		others []*entry.Entry
		want   []string
	}{
		"no remote":        {others: []*entry.Entry{at("theirs", "/gone/bank", "r", "b")}},
		"a pull elsewhere": {others: []*entry.Entry{opened}},
		"cloned under the template's address": {others: []*entry.Entry{
			at("ours at first", "host.test/acme/kit", "r", "a"), at("theirs at first", "host.test/acme/kit", "r", "b"), at("theirs", "host.test/acme/bank", "r", "b"),
		}},
		"a copy of its name": {[]*entry.Entry{at("copy", "/gone/app", "r", "b")}, []string{"copy"}},
		"renamed twice": {
			[]*entry.Entry{at("first", "host.test/acme/a", "r", "a"), at("second", "host.test/acme/b", "r", "a")}, []string{"first", "second"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, false)
			s.record(append(c.others, at("ours", "host.test/acme/app", "r", "a"))...)
			assert.ElementsMatch(t, append(c.want, "ours"), s.titles(s.open(), Filter{Project: "host.test/acme/app", HandedOn: true}))
		})
	}
}
