package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

func TestPathRulesHoldInBothFoldersOfATurn(t *testing.T) {
	e := applied(t, Rules{Home: "/home/dev", Paths: []string{"~/shop/vault/**", "~/bank/keys/**"}}, entry.Entry{
		Project: "shop", Began: "~/shop", Cwd: "~/bank", CwdOrigin: "~/bank",
		Files: []entry.File{{Path: "vault/a.txt"}}, Prompts: []string{"see keys/b.txt"},
	})
	assert.Equal(t, []string{maskedPath, "see " + maskedPath}, []string{e.Files[0].Path, e.Prompts[0]})
	assert.Equal(t, maskedPath, applied(t, Rules{Paths: []string{"vault"}}, entry.Entry{Began: "/x/vault", Cwd: "/x"}).Began)
}
