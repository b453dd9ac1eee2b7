package scope

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// workedElsewhere reports whether an entry changed a file, committed or ran a command outside the project.
func (r *Rule) workedElsewhere(e *entry.Entry) bool {
	changedElsewhere := func(f entry.File) bool { return !r.holds(f) && !f.Seen && !r.isScratch(f.Path) }
	ranElsewhere := func(c entry.Command) bool {
		// The project may lie in another's folder, and that path leads nowhere else.
		beyondOwn := strings.ReplaceAll(c.Command, strings.TrimPrefix(e.Cwd, "~"), "")
		return r.names.in(beyondOwn) || r.leaves(c.Command, e.Cwd)
	}
	return slices.ContainsFunc(e.Commits, r.madeElsewhere) || slices.ContainsFunc(e.Files, changedElsewhere) ||
		slices.ContainsFunc(e.Commands, ranElsewhere)
}

// isScratch reports whether a file belongs to no project, as an agent's plan does.
func (r *Rule) isScratch(file string) bool {
	ofAgent := slices.ContainsFunc(all.Agents(), func(a *agent.Agent) bool { return strings.HasPrefix(file, "~/"+a.Folder+"/") })
	return (ofAgent || isTemporary(path.Dir(file))) && !r.names.in(file)
}

func isTemporary(dir string) bool { return dir == "/tmp" || dir == "/private/tmp" }

// home stands for the writer's home folder, which an entry does not name.
const home = "/~"

// leaves reports whether a command enters a folder that is not the project's.
// So it also finds a project of which the diary knows nothing.
func (r *Rule) leaves(command, cwd string) bool {
	if !shell.MayAct(command) {
		return false
	}
	start := path.Join("/", cwd)
	return slices.ContainsFunc(shell.Parse(command, start, home).Dirs, func(dir string) bool {
		dir = filepath.ToSlash(dir)
		// An earlier command may have gone down, so a folder above tells nothing.
		near := below(dir, start) || below(start, dir)
		spelledOut := strings.HasPrefix(cwd, "~/") && strings.Contains(dir+"/", cwd[1:]+"/")
		return !near && !spelledOut && !isTemporary(dir) && !slices.ContainsFunc(strings.Split(dir, "/"), r.names.isOurs)
	})
}

func below(dir, top string) bool {
	return strings.HasPrefix(dir+"/", strings.TrimSuffix(top, "/")+"/")
}
