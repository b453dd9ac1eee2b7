package notion

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/exchange/notion/notiontest"
)

func TestPageID(t *testing.T) {
	t.Parallel()
	const id = "0123456789abcdef0123456789abcdef"
	other := strings.Repeat("f", 32)
	for _, given := range []string{
		id, strings.ToUpper(id), "01234567-89ab-cdef-0123-456789abcdef", " <" + id + ">\r\n",
		"https://notion.example/acme/Log-20260101-" + id, "notion.example/작업-" + id + "/?pvs=4",
		"https://notion.example/" + id + "?v=" + other + "#" + other, "https://notion.example/" + other + "?p=" + id,
	} {
		got, err := PageID(given)
		require.NoError(t, err, given)
		assert.Equal(t, id, got, given)
	}
	for _, given := range []string{"", id[1:], id + "0", "https://notion.example/Log", notiontest.Token} {
		_, err := PageID(given)
		require.ErrorContains(t, err, "Copy link", given)
		assert.NotContains(t, err.Error(), notiontest.Token)
	}
}

func TestCheckNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	access, err := newScene(t).Check(t.Context())
	require.NoError(t, err)
	assert.Equal(t, Access{Workspace: "Acme", PageTitle: "Work log"}, access)
	for want, spoil := range map[string]func(*scene){
		"401 unauthorized":          func(s *scene) { s.Client.Token = "revoked" },
		"under Connections":         func(s *scene) { s.Page = strings.Repeat("a", 32) },
		"trash":                     func(s *scene) { s.trash("pages", s.Root) },
		"not a page but a database": func(s *scene) { s.Page = s.AddLegacyDatabase(year).ID },
		"git diary notion init":     func(s *scene) { s.Page = "" },
	} {
		s := newScene(t)
		spoil(s)
		_, err := s.Check(t.Context())
		assert.ErrorContains(t, err, want)
	}
}
