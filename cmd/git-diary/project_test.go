package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestProjectsAreMergedAndSplit(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Ada")
	m.Diary("init", "--no-install")
	shop, till := cloneOf(m, "shop"), m.Project("till")
	m.Git("clone", "-q", shop.Dir, "fork")
	for _, project := range []sandbox.Machine{shop, till, m.In("fork")} {
		newCaptureSession(t, project).unannounced("Add coupons")
	}
	m.Diary("backfill")
	assert.Regexp(t, `^shop\n  example.com/acme/shop\n  ~/shop\n    shares the root commit \w{7} with example.com/acme/shop\ntill\n  ~/till\s*$`, m.Diary("project"))

	m.Diary("project", "merge", "shop", till.Dir)
	m.Diary("project", "split", "~/shop")
	m.Diary("reindex")
	assert.JSONEq(t, `{"name": "shop", "origins": ["example.com/acme/shop", "~/till"],
		"evidence": [{"origin": "~/till", "with": "example.com/acme/shop", "kind": "config"}]}`, m.Diary("project", "shop", "--json"))
}

func TestFoldersThatAreGoneReachATeamOnlyWithThePast(t *testing.T) {
	t.Parallel()
	host := newSyncHost(t)
	ada := host.found("ada")
	shop := cloneOf(ada, "mall")
	shop.Diary("team", "share")
	for prompt, folder := range map[string]string{"The aardvark": "mall.worktrees/x", "The barnacle": "till"} {
		gone := ada
		gone.Dir = ada.In(ada.Home).Path(folder)
		newCaptureSession(t, gone).unannounced(prompt)
	}
	recordTurns(t, shop, "The cormorant")
	ada.Diary("backfill")
	ada.Diary("sync")
	host.holdsOnly("cormorant", "aardvark", "barnacle")
	assert.Contains(t, shop.Diary("team", "share", "--past", "--yes"), "~/mall.worktrees/x (1)")
	ada.Diary("sync")
	host.holdsOnly("aardvark", "barnacle")
}
