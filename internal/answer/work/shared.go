package work

import (
	"strings"

	"github.com/git-diary/git-diary/internal/code/coderepo"
)

// isShared reports whether an entry is on a branch that takes all kinds of work, and so is no piece of work itself.
func (g *gathering) isShared(e *Entry) bool {
	return coderepo.IsSharedBranch(e.Branch) || g.Landed.Trunks(e.Project)[e.Branch] || isLongLived(e.Branch)
}

// isLongLived knows the branches of an environment or a release by their names.
func isLongLived(branch string) bool {
	switch branch {
	case "staging", "stage", "production", "prod", "preprod", "live", "qa", "uat", "stable", "next", "canary", "integration", "development", "mainline", "release":
		return true
	}
	for _, prefix := range [...]string{"release/", "releases/", "release-", "stable/", "support/"} {
		if version, found := strings.CutPrefix(branch, prefix); found {
			return strings.Trim(version, "v0123456789.-_x") == ""
		}
	}
	return false
}
