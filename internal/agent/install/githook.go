package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

const (
	postCommit = "post-commit"

	// ownScript is the hook that we create, but for the line that runs git-diary.
	ownScript = "#!/bin/sh\n# Created by git-diary. To remove: git diary uninstall --agent git\n"

	// aliasSuffix names a folder beside the hooks, where a hook that was moved
	// aside has a link under its old name. Hook managers act on that name.
	aliasSuffix = ".git-diary"
)

// gitHook is the post-commit hook of a repository.
type gitHook struct {
	path      string
	commonDir string
	script    string // without our line
	installed bool
	launch    Launch
	line      int // where our line stands, or would: after the #! line
}

func (i Installer) findGitHook(ctx context.Context) (gitHook, error) {
	paths, err := git.Client{Dir: i.Dir}.Output(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-path", "hooks")
	if err != nil {
		return gitHook{}, fmt.Errorf("the commit hook belongs to one repository, so run this inside it: %w", err)
	}
	commonDir, hooks, _ := strings.Cut(paths, "\n")
	if info, err := os.Stat(hooks); err == nil && !info.IsDir() {
		return gitHook{}, fmt.Errorf("git runs no hooks here, because %s is not a folder: see git config core.hooksPath", hooks)
	}
	hook := gitHook{path: filepath.Join(hooks, postCommit), commonDir: filepath.Clean(commonDir), line: 1}
	if info, err := os.Stat(hook.path); err == nil && info.Size() > maxFileSize {
		return hook, nil // a compiled program
	}
	if hook.script, err = ReadFile(hook.path); err != nil {
		return hook, err
	}
	lines := strings.SplitAfter(hook.script, "\n")
	for n, line := range lines {
		line = strings.TrimRight(line, "\r\n")
		if launch, ours := parseHookLine(line, Git); ours && strings.HasSuffix(line, signature) {
			hook.installed, hook.launch, hook.line = true, launch, n
			hook.script = strings.Join(slices.Delete(lines, n, n+1), "")
			break
		}
	}
	return hook, nil
}

// installGitHook puts our line first in a shell script, ahead of any exit or
// exec. Any other hook is moved aside and called from a script of ours.
func (i Installer) installGitHook(ctx context.Context, report *Report) error {
	hook, err := i.findGitHook(ctx)
	if err != nil {
		return err
	}
	launch := i.launch(Git)
	if hook.installed && hook.launch == launch && hook.executable() {
		return nil
	}
	if err := i.refuseSharedHooks(ctx, hook); err != nil {
		return err
	}
	if i.DryRun {
		report.changed(hook.path)
		return nil
	}
	moved := false
	switch {
	case !Exists(hook.path):
		hook.script = ownScript
	case hook.installed && hook.executable():
	case hook.installed:
		err = os.Chmod(hook.path, 0o755)
	case IsLink(hook.path) || !hook.executable() || !isShellScript(hook.script):
		hook.script, moved = hook.wrapper(), true
		err = hook.moveAside()
	}
	if err != nil {
		return err
	}
	lines := slices.Insert(strings.SplitAfter(hook.script, "\n"), hook.line, launch.HookLine(false)+"\n")
	if err := report.Write(hook.path, strings.Join(lines, ""), 0o755); err != nil {
		if moved {
			_ = os.Rename(hook.path+backupSuffix, hook.path) // the write's error says more
		}
		return err
	}
	if moved {
		report.Note("The earlier hook is now %s. It runs as before, and uninstalling puts it back.", hook.path+backupSuffix)
	}
	if !safefile.Within(hook.commonDir, hook.path) {
		report.Note("The hook is in %s, outside the repository's own hooks folder. If a tool rewrites that folder, or another worktree has its own, run this again there.", filepath.Dir(hook.path))
	}
	return nil
}

func (i Installer) uninstallGitHook(ctx context.Context, report *Report) error {
	hook, err := i.findGitHook(ctx)
	if err != nil || !hook.installed {
		return err
	}
	if err := i.refuseSharedHooks(ctx, hook); err != nil {
		return err
	}
	switch hook.script {
	case ownScript:
		err = os.Remove(hook.path)
	case hook.wrapper():
		err = removeOrRestore(hook.path)
		if err == nil {
			_ = os.Remove(hook.alias()) // absent where links cannot be made
			_ = os.Remove(filepath.Dir(hook.alias()))
		}
	default:
		err = writeFile(hook.path, hook.script, 0o755)
	}
	if err == nil {
		report.changed(hook.path)
	}
	return err
}

func (i Installer) checkGitHook(ctx context.Context) []health.Finding {
	hook, err := i.findGitHook(ctx)
	switch remedy := "run " + CommandLine(Git); {
	case err != nil:
		return []health.Finding{Failure("", "%v", err)}
	case !hook.installed:
		return []health.Finding{Failure(remedy, "Git has no git-diary hook in %s", hook.path)}
	case !hook.executable():
		return []health.Finding{Failure(remedy, "Git skips %s, which is not executable", hook.path)}
	}
	if findings := i.checkLaunch("Git's hook", hook.launch); len(findings) > 0 {
		return findings
	}
	return []health.Finding{{Level: health.OK, What: "Git has git-diary's hook in " + hook.path}}
}

// refuseSharedHooks guards a hooks folder that other repositories or people use.
func (i Installer) refuseSharedHooks(ctx context.Context, hook gitHook) error {
	if i.Force || safefile.Within(hook.commonDir, hook.path) {
		return nil
	}
	repository, dir := git.Client{Dir: i.Dir}, filepath.Dir(hook.path)
	top, err := repository.Output(ctx, "rev-parse", "--show-toplevel")
	if err != nil || !safefile.Within(top, hook.path) {
		return fmt.Errorf("git takes its hooks from %s, outside this repository, so a change may affect every repository that uses that folder: add --force to edit it", dir)
	}
	if _, err := repository.Output(ctx, "check-ignore", "--quiet", hook.path); err != nil {
		return fmt.Errorf("git takes its hooks from %s, which is part of the project, so a change would be committed for everyone: add --force to edit it", dir)
	}
	return nil
}

func (h gitHook) executable() bool {
	info, err := os.Stat(h.path)
	return err == nil && (info.Mode()&0o100 != 0 || runtime.GOOS == "windows")
}

func isShellScript(script string) bool {
	first, _, whole := strings.Cut(script, "\n")
	interpreter, found := strings.CutPrefix(first, "#!")
	words := strings.Fields(interpreter)
	if !whole || !found || len(words) == 0 || strings.HasSuffix(first, "\r") {
		return false
	}
	if filepath.Base(words[0]) == "env" && len(words) > 1 {
		words = words[1:]
	}
	return slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, filepath.Base(words[0]))
}

func (h gitHook) alias() string {
	return filepath.Join(filepath.Dir(h.path)+aliasSuffix, postCommit)
}

func (h gitHook) wrapper() string {
	alias := "../" + filepath.Base(filepath.Dir(h.alias())) + "/" + postCommit
	return ownScript + `for hook in ` + joinPOSIX(alias, postCommit+backupSuffix) + `; do
	hook=$(dirname "$0")/$hook
	if [ -x "$hook" ]; then exec "$hook" "$@"; fi
done
`
}

func (h gitHook) moveAside() error {
	moved := h.path + backupSuffix
	if Exists(moved) {
		return fmt.Errorf("both %s and %s exist: remove the one that you no longer need, and try again", h.path, moved)
	}
	if err := os.Rename(h.path, moved); err != nil {
		return err
	}
	// Without the link, as on Windows, the wrapper calls the moved file itself.
	if os.MkdirAll(filepath.Dir(h.alias()), 0o755) == nil {
		_ = os.Symlink(filepath.Join("..", filepath.Base(filepath.Dir(moved)), filepath.Base(moved)), h.alias())
	}
	return nil
}
