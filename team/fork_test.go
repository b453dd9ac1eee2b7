package team_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// forked has Alice remove Bob on one side, and the admin Cy admit Di and add a rule on the other.
func forked(t *testing.T) (*scene, team.Fork) {
	s := newScene(t)
	s.must("alice", s.admit("cy", team.RoleAdmin))
	base := s.roster
	s.must("alice", func(e *team.Edit) error { return e.RemoveMember("bob", repo.Position{}, false) })
	first := s.roster
	s.roster = base
	s.must("cy", s.admit("di", team.RoleMember))
	s.must("cy", func(e *team.Edit) error {
		e.SetRules(team.Rules{Words: []string{"Falcon"}})
		return nil
	})
	fork, err := audit.ForkOf(t.Context(), s.repo, first, s.roster)
	require.NoError(t, err)
	return s, fork
}

// merge returns what an audit finds in a merge that an editor has made, and then changed.
func (s *scene) merge(fork team.Fork, editor string, change func(*team.Edit)) []audit.Problem {
	edit, err := fork.Merge(repo.Author{Name: editor, Key: s.key(editor)}, nil, func(r *team.Roster) (secrets team.Secrets, err error) {
		secrets.DiaryKeys, err = r.OpenDiaryKeys(s.key("alice"))
		require.NoError(s.t, err)
		secrets.Rules, err = r.Rules(s.key("alice"))
		return secrets, err
	})
	require.NoError(s.t, err)
	change(edit)
	s.roster, err = edit.Commit("Merge")
	require.NoError(s.t, err)
	_, problems, err := audit.VerifyRoster(s.t.Context(), s.repo, repo.Hash{}, s.roster.Commit)
	require.NoError(s.t, err)
	return problems
}

func TestMergeKeepsBothSidesAndShutsTheRemovedOut(t *testing.T) {
	s, fork := forked(t)
	before := s.seal()
	require.Empty(t, s.merge(fork, "cy", func(*team.Edit) {}))
	after := s.seal()
	for _, name := range []string{"alice", "cy", "di", "lee"} {
		assert.True(t, s.reads(name, before) && s.reads(name, after), name)
	}
	assert.False(t, s.reads("bob", after))
	rules, err := s.roster.Rules(s.key("alice"))
	require.NoError(t, err)
	assert.Equal(t, []string{"Falcon"}, rules.Words)
}

func TestAuditRefusesAMergeThatBreaksAPromise(t *testing.T) {
	for name, forgery := range map[string]struct {
		editor string
		change func(*team.Edit)
	}{
		"by a lead":             {"lee", func(*team.Edit) {}},
		"by a removed member":   {"bob", func(*team.Edit) {}},
		"that undoes a removal": {"cy", func(e *team.Edit) { e.Member("bob").Removed = nil }},
		"that drops a member":   {"cy", func(e *team.Edit) { e.Members = e.Members[:len(e.Members)-1] }},
		"that ends on an old diary key": {"cy", func(e *team.Edit) {
			last := len(e.DiaryKeys) - 1
			e.DiaryKeys[0], e.DiaryKeys[last] = e.DiaryKeys[last], e.DiaryKeys[0]
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s, fork := forked(t)
			assert.NotEmpty(t, s.merge(fork, forgery.editor, forgery.change))
		})
	}
}
