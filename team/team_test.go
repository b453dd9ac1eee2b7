package team_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

// scene is an encrypted team of the admin Alice, the lead Lee and the member Bob.
type scene struct {
	t      testing.TB
	repo   *repo.Repo
	roster *team.Roster
	keys   map[string]*crypt.Key
}

func newScene(t testing.TB) *scene {
	r, err := repo.Init(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(r.Close)
	s := &scene{t: t, repo: r, keys: map[string]*crypt.Key{}}
	s.roster, err = team.Found(r, team.Settings{Signed: true, Encrypted: true, Team: true}, team.Member{ID: "alice"},
		[]team.Credential{s.credential("alice")}, repo.Author{Name: "Alice", Key: s.key("alice")})
	require.NoError(t, err)
	s.must("alice", s.admit("bob", team.RoleMember))
	s.must("alice", s.admit("lee", team.RoleLead))
	return s
}

func (s *scene) key(name string) *crypt.Key {
	if s.keys[name] == nil {
		var err error
		s.keys[name], err = crypt.Generate(name, "")
		require.NoError(s.t, err)
	}
	return s.keys[name]
}

func (s *scene) credential(name string) team.Credential {
	return team.Credential{Key: s.key(name), Reads: true}
}

type change func(*team.Edit) error

func (s *scene) admit(id string, role team.Role) change {
	return func(e *team.Edit) error { return e.AddMember(team.Member{ID: id, Role: role}, s.credential(id)) }
}

func (s *scene) try(editor string, apply change) (*team.Roster, error) {
	edit := s.roster.Edit(team.Editor{
		Author:    repo.Author{Name: editor, Key: s.key(editor)},
		DiaryKeys: func() ([]*crypt.Key, error) { return s.roster.OpenDiaryKeys(s.key(editor)) },
	})
	if err := apply(edit); err != nil {
		return nil, err
	}
	return edit.Commit("Change")
}

func (s *scene) must(editor string, apply change) {
	roster, err := s.try(editor, apply)
	require.NoError(s.t, err)
	s.roster = roster
}

func (s *scene) seal() []byte {
	key, err := s.roster.DiaryKey()
	require.NoError(s.t, err)
	assert.False(s.t, key.HasSecret())
	message, err := key.Encrypt([]byte("entry"))
	require.NoError(s.t, err)
	return message
}

func (s *scene) reads(name string, message []byte) bool {
	keys, err := s.roster.OpenDiaryKeys(s.key(name))
	if err == nil {
		_, err = crypt.Decrypt(message, keys...)
	}
	return err == nil
}

func setRules(e *team.Edit) error {
	e.SetRules(team.Rules{Words: []string{"codename"}})
	return nil
}

func TestWhoMayChangeWhat(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	addKey := func(id string) change {
		return func(e *team.Edit) error { return e.AddKeys(id, s.credential("laptop")) }
	}
	for title, c := range map[string]struct {
		change  change
		allowed string
	}{
		"add a key to Bob":   {addKey("bob"), "alice bob"},
		"add a key to Alice": {addKey("alice"), "alice"},
		"set the rules":      {setRules, "alice lee"},
		"admit":              {s.admit("carol", team.RoleMember), "alice"},
		"promote Bob":        {func(e *team.Edit) error { return e.SetRole("bob", team.RoleAdmin) }, "alice"},
		"remove Lee":         {func(e *team.Edit) error { return e.RemoveMember("lee", repo.Position{}, false) }, "alice"},
		"rotate":             {(*team.Edit).RotateDiaryKey, "alice"},
	} {
		for _, editor := range []string{"alice", "lee", "bob", "outsider"} {
			_, err := s.try(editor, c.change)
			assert.Equal(t, strings.Contains(c.allowed, editor), err == nil, "%s, as %s: %v", title, editor, err)
		}
	}
}

func TestWhatNotEvenAnAdminMayDo(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.must("alice", func(e *team.Edit) error { return e.RemoveMember("lee", repo.Position{Seq: 3}, false) })
	for want, refused := range map[string]change{
		"last admin":          func(e *team.Edit) error { return e.RemoveMember("alice", repo.Position{}, false) },
		"no key left":         func(e *team.Edit) error { return e.RemoveKey(s.key("bob").Fingerprint(), repo.Position{}) },
		"never used again":    s.admit("lee", team.RoleMember),
		"already a member":    s.admit("bob", team.RoleMember),
		"not a valid name":    s.admit("../x", team.RoleMember),
		"in the roster twice": func(e *team.Edit) error { return e.AddKeys("alice", s.credential("bob")) },
		"settings are fixed":  func(e *team.Edit) error { e.Encrypted, e.DiaryKeys = false, nil; return nil },
		"key cannot be":       func(e *team.Edit) error { e.DiaryKeys = e.DiaryKeys[1:]; return nil },
		"record of member":    func(e *team.Edit) error { e.Member("lee").Removed = &repo.Position{Seq: 9}; return nil },
	} {
		_, err := s.try("alice", refused)
		require.ErrorContains(t, err, want)
	}
}

func TestRemovalStartsAKeyThatTheRemovedLack(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	before := s.seal()
	s.must("alice", func(e *team.Edit) error { return e.RemoveMember("bob", repo.Position{}, false) })
	after := s.seal()
	s.must("alice", s.admit("carol", team.RoleMember))

	for _, name := range []string{"alice", "lee", "carol"} {
		assert.True(t, s.reads(name, before), name)
		assert.True(t, s.reads(name, after), name)
	}
	assert.False(t, s.reads("bob", after))
	assert.False(t, s.reads("outsider", before))
}

func TestRulesReachEveryKeyAndNobodyElse(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.must("lee", setRules)
	s.must("bob", func(e *team.Edit) error { return e.AddKeys("bob", team.Credential{Key: s.key("writes only")}) })
	for _, name := range []string{"alice", "bob", "writes only"} {
		rules, err := s.roster.Rules(s.key(name))
		require.NoError(t, err)
		assert.Equal(t, []string{"codename"}, rules.Words)
	}
	assert.False(t, s.reads("writes only", s.seal()))
	all, err := s.repo.Git(t.Context(), nil, "cat-file", "--batch-all-objects", "--batch")
	require.NoError(t, err)
	assert.NotContains(t, all, "codename")
	assert.NotContains(t, all, "PRIVATE KEY")
}

func TestARequestIsBoundToItsName(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	hash, err := team.Request{Member: team.Member{ID: "carol", Name: "Carol"}, Keys: []team.Credential{s.credential("carol"), s.credential("card")}}.Write(s.repo)
	require.NoError(t, err)
	request, err := team.ReadRequest(s.repo, "carol", hash)
	require.NoError(t, err)
	assert.Equal(t, "carol/"+s.key("carol").Fingerprint(), request.Name())
	assert.Equal(t, []bool{false, true}, []bool{request.Keys[0].Reads, request.Keys[1].Reads})

	_, err = team.ReadRequest(s.repo, "alice", hash)
	require.ErrorContains(t, err, "not signed by its own key")
	_, err = team.ReadRequest(s.repo, "alice", s.roster.Commit)
	require.Error(t, err)
}

func (s *scene) document() string {
	text, err := s.repo.Git(s.t.Context(), nil, "show", s.roster.Commit.String()+":roster.json")
	require.NoError(s.t, err)
	return text
}

// load reads the roster with another roster.json.
func (s *scene) load(t *testing.T, document string) (*team.Roster, error) {
	base, err := s.repo.TreeOf(s.roster.Commit)
	require.NoError(t, err)
	batch := s.repo.NewBatch()
	tree := batch.Tree(base)
	require.NoError(t, tree.Put("roster.json", batch.AddBlob([]byte(document)), false))
	hash, err := batch.AddCommit(repo.Commit{Tree: tree.Write(), Parents: []repo.Hash{s.roster.Commit}}, repo.Author{})
	require.NoError(t, err)
	require.NoError(t, batch.Flush())
	return team.Load(s.repo, hash)
}

func TestANewerFormatIsRefusedWhateverItsShape(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for _, document := range []string{strings.Replace(s.document(), `"format": 1`, `"format": 3`, 1), `{"members": {}, "format": 7}`} {
		_, err := s.load(t, document)
		require.ErrorIs(t, err, team.ErrNewerFormat)
	}
}

func FuzzRoster(f *testing.F) {
	s := newScene(f)
	honest := s.document()
	for _, seed := range []string{
		honest, "", "null", `{"format": 1}`, `{"format": 1, "members": [null]}`,
		strings.Replace(honest, `"role": "member"`, `"role": "admin"`, 1),
		strings.Replace(honest, `"id": "bob"`, `"id": "alice"`, 1),
		strings.Replace(honest, `"role": "lead"`, `"role": "lead", "removed": {"seq": -1}`, 1),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, document string) {
		roster, err := s.load(t, document)
		if err != nil || roster.CheckChange(s.roster, s.key("bob").Fingerprint(), []string{"roster.json"}) != nil {
			return
		}
		// What a plain member can get accepted leaves the others as they were.
		require.Len(t, roster.Members, 3)
		require.Equal(t, s.roster.Member("alice"), roster.Member("alice"))
		require.Equal(t, s.roster.Member("lee"), roster.Member("lee"))
		require.Equal(t, team.RoleMember, roster.Member("bob").Role)
	})
}

func FuzzDeriveID(f *testing.F) {
	for _, seed := range []string{"Zoë O'Brien", "김철수", "NUL", "com1", "-", strings.Repeat("ab ", 30), ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) { require.NoError(t, team.CheckID(team.DeriveID(name))) })
}
