package index

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// linkFolders gives each path that git could not be asked about to the repository that it lay in, or beside.
func (r *record) linkFolders() {
	tops, sites := map[string][]*site{}, r.sorted()
	for _, s := range sites {
		folders := s.clues[clueFolder]
		if s.isFolder() {
			folders = []string{s.name}
		}
		for _, folder := range folders {
			tops[folder] = append(tops[folder], s)
		}
	}
	for _, s := range sites {
		if !s.isFolder() || s.has(clueAsked) || !r.isGone(s.name) {
			continue
		}
		folder, kind, prefix := r.topAbove(s, tops)
		owners := lists.Keep(tops[folder], func(other *site) bool { return other != s })
		if hosted := lists.Keep(owners, func(other *site) bool { return !other.isFolder() }); len(hosted) == 1 {
			owners = hosted
		}
		if kind == ByWorktree && len(owners) == 0 {
			owners = []*site{r.site(folder)}
		}
		if len(owners) == 1 {
			s.prefix = prefix
			r.link(s, owners[0], kind, folder, cmp.Or(s.witnessOf(""), owners[0].witnessOf(folder)))
		}
	}
}

// witnessOf returns on whose word an origin lay in a folder.
func (s *site) witnessOf(folder string) string {
	if len(s.witnesses) == 0 || slices.Contains(s.witnesses, "") || slices.Contains(s.lay, folder) {
		return ""
	}
	return s.witnesses[0]
}

// topAbove returns the folder of the repository that a path belongs to, and the path below its worktree's top.
func (r *record) topAbove(s *site, tops map[string][]*site) (folder, kind, prefix string) {
	witness := strings.TrimSuffix(s.name, bare(s.name))
	for _, nest := range coderepo.Nests(bare(s.name), filepath.ToSlash(r.paths.Home)) {
		folder = witness + cmp.Or(nest.Main, nest.Holder)
		if len(tops[folder]) > 0 && r.wasRepository(folder, tops) || !nest.Loose && (nest.Main == "" || r.isGone(folder)) {
			_, prefix = nest.Split("")
			return folder, ByWorktree, prefix
		}
	}
	if len(tops[s.name]) > 1 {
		return s.name, ByFolder, ""
	}
	for above := path.Dir(s.name); strings.Contains(above, "/") && above != "/"; above = path.Dir(above) {
		if r.wasRepository(above, tops) {
			folder, kind, prefix = above, BySubfolder, s.name[len(above)+1:]
			if slices.ContainsFunc(tops[above], func(top *site) bool { return top.has(clueAsked) || !top.isFolder() }) {
				break
			}
		}
	}
	if kind == "" {
		return "", "", ""
	}
	return folder, kind, prefix
}

func (r *record) wasRepository(folder string, tops map[string][]*site) bool {
	return slices.ContainsFunc(tops[folder], func(top *site) bool {
		return top.has(clueAsked) || !top.isFolder() || top.has(clueBranch) && r.isGone(folder)
	})
}

// isGone is true of a teammate's folder too.
func (r *record) isGone(folder string) bool {
	_, err := os.Stat(r.paths.Expand(filepath.FromSlash(folder)))
	return err != nil
}
