package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// admits reports whether to take an entry. The user would be signing another member's words.
func (r *run) admits(author string) bool {
	if author == "" || r.Everyone {
		return true
	}
	if r.Others == nil {
		r.Others = map[string]int{}
	}
	r.Others[author]++
	return false
}

// whoAmI chooses the user among the members that a source names, or returns "".
func (r *run) whoAmI(members []string, hints ...string) string {
	alone := !slices.Contains(members, "")
	members = slices.Sorted(slices.Values(lists.Union(members)))
	if r.Member == "" {
		name := r.config.Get(config.UserName)
		first, _, _ := strings.Cut(name, " ")
		mailbox, _, _ := strings.Cut(r.config.Get(config.UserEmail), "@")
		hints = append(hints, strings.ReplaceAll(name, " ", "-"), mailbox, first)
	} else {
		hints = []string{r.Member}
	}
	for _, hint := range hints {
		if i := slices.IndexFunc(members, func(name string) bool { return strings.EqualFold(name, hint) }); i >= 0 {
			return members[i]
		}
	}
	if len(members) == 1 && alone && r.Member == "" {
		return members[0]
	}
	if alone && !r.Everyone && len(members) > 0 {
		r.damageIn(r.Path)(0, fmt.Errorf("it holds the entries of %s: say which one you are with --member", strings.Join(members, ", ")))
	}
	return ""
}
