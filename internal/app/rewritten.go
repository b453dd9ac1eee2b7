package app

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/text/lang"
)

const mirrorWork = "mirror"

// MirrorDir is the folder that follows the diary, or "".
func MirrorDir(cfg *config.Config) string { return cfg.Expand(cfg.Get(config.MirrorDir)) }

// PageStyle is how the user wants Markdown pages.
func (a *App) PageStyle() mirror.Style {
	return mirror.Style{Lang: lang.Language(a.config.Get(config.Language)), Gitmoji: a.config.Bool(config.Gitmoji)}
}

// StartMirror fills a folder with a file a day, and has it follow the diary.
func (a *App) StartMirror(ctx context.Context, dir string) (days int, err error) {
	x, err := a.Index(ctx)
	if err != nil {
		return 0, err
	}
	unlock, err := background.Lock(ctx, a.config.State, mirrorWork)
	if err != nil {
		return 0, err
	}
	defer unlock()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return 0, err
	}
	if err := mirror.Forget(a.config.Paths); err != nil {
		return 0, err
	}
	// The setting comes first, so that no file is ever there without following a purge.
	if err := a.config.Set(ctx, config.MirrorDir, dir); err != nil {
		return 0, err
	}
	days, err = mirror.Update(ctx, a.config.Paths, a.shelf.Reader, x, dir, a.PageStyle())
	background.Note(a.config.State, mirrorWork, err)
	return days, err
}

// StopMirror leaves the files as they are.
func (a *App) StopMirror(ctx context.Context) error {
	if err := a.config.Unset(ctx, config.MirrorDir); err != nil {
		return err
	}
	background.Note(a.config.State, mirrorWork, nil)
	return nil
}

func (a *App) mirrorFollowUp() followUp {
	return followUp{mirrorWork, func(context.Context) bool { return MirrorDir(a.config) != "" }, a.updateMirror}
}

func (a *App) updateMirror(ctx context.Context) error {
	// A worker that waited for the lock may have read the settings before the mirror moved or stopped.
	cfg, err := config.Load(a.config.Paths)
	if err != nil || MirrorDir(cfg) == "" {
		return err
	}
	return a.withIndex(ctx, func(x *index.Index) error {
		_, err := mirror.Update(ctx, cfg.Paths, a.shelf.Reader, x, MirrorDir(cfg), a.PageStyle())
		return err
	})
}

const todoLogWork = "todo-log"

// KeepTodoLog writes todo-log's file for the current project, has it follow the diary, and returns its path.
func (a *App) KeepTodoLog(ctx context.Context, dryRun bool) (string, error) {
	root, err := a.todoLogRoot(ctx)
	if err != nil {
		return "", err
	}
	log, _, err := tasks.LocateTodoLog(root, a.Getenv)
	if err != nil || dryRun {
		return log.Path, err
	}
	x, err := a.Index(ctx)
	if err != nil {
		return "", err
	}
	unlock, err := background.Lock(ctx, a.config.State, todoLogWork)
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := a.writeTodoLog(ctx, x, log); err != nil {
		return "", err
	}
	return log.Path, keepTodoLog(ctx, a.config, log)
}

// StopTodoLogs leaves the current project's files as they are. It returns its root, and them.
func (a *App) StopTodoLogs(ctx context.Context, dryRun bool) (root string, stopped []string, err error) {
	if root, err = a.todoLogRoot(ctx); err != nil {
		return "", nil, err
	}
	for _, log := range keptTodoLogs(a.config) {
		if log.Root != root {
			continue
		}
		if !dryRun {
			if err := errors.Join(a.config.Unset(ctx, config.TodoLogRoot.Of(log.Path)), a.config.Unset(ctx, config.TodoLogBackend.Of(log.Path))); err != nil {
				return root, stopped, err
			}
			background.Note(a.config.State, todoLogWork, nil)
		}
		stopped = append(stopped, log.Path)
	}
	return root, stopped, nil
}

// todoLogRoot is the folder that the agent names, or else the top of the current project.
func (a *App) todoLogRoot(ctx context.Context) (string, error) {
	if err := a.Ready(ctx); err != nil {
		return "", err
	}
	named := a.agents.ProjectDir()
	root, err := filepath.Abs(named)
	if err != nil {
		return "", err
	}
	if named == "" {
		root = cmp.Or(a.ProjectAt(ctx, root).Root, root)
	}
	return filepath.EvalSymlinks(root)
}

func keptTodoLogs(cfg *config.Config) (logs []tasks.TodoLog) {
	for _, path := range cfg.Subsections(config.TodoLogRoot) {
		logs = append(logs, tasks.TodoLog{Path: path, Root: cfg.Get(config.TodoLogRoot.Of(path)), Backend: cfg.Get(config.TodoLogBackend.Of(path))})
	}
	return logs
}

func keepTodoLog(ctx context.Context, cfg *config.Config, log tasks.TodoLog) error {
	if err := cfg.Set(ctx, config.TodoLogBackend.Of(log.Path), log.Backend); err != nil {
		return err
	}
	return cfg.Set(ctx, config.TodoLogRoot.Of(log.Path), log.Root)
}

func (a *App) todoLogFollowUp() followUp {
	return followUp{todoLogWork, func(context.Context) bool { return len(keptTodoLogs(a.config)) > 0 }, a.updateTodoLogs}
}

func (a *App) updateTodoLogs(ctx context.Context) error {
	cfg, err := config.Load(a.config.Paths) // it may have changed during the wait for the lock
	if err != nil {
		return err
	}
	return a.withIndex(ctx, func(x *index.Index) error {
		err := a.adoptTodoLog(ctx, cfg)
		for _, log := range keptTodoLogs(cfg) {
			if _, gone := os.Stat(log.Root); !errors.Is(gone, fs.ErrNotExist) {
				err = errors.Join(err, a.writeTodoLog(ctx, x, log))
			}
		}
		return err
	})
}

// adoptTodoLog honours todo-log's variables where only the agent has them, as from its settings.
func (a *App) adoptTodoLog(ctx context.Context, cfg *config.Config) error {
	kept := keptTodoLogs(cfg)
	root, _ := filepath.EvalSymlinks(a.agents.ProjectDir()) // a folder that is gone is not kept
	if !slices.ContainsFunc(kept, func(log tasks.TodoLog) bool { return log.Root == root }) {
		return nil
	}
	log, chosen, err := tasks.LocateTodoLog(root, a.Getenv)
	if !chosen || slices.Contains(kept, log) {
		return nil
	} else if err != nil {
		return err
	}
	return keepTodoLog(ctx, cfg, log)
}

func (a *App) writeTodoLog(ctx context.Context, x *index.Index, log tasks.TodoLog) error {
	project := a.ProjectAt(ctx, log.Root)
	if project.Origin == "" { // as a filter, that would choose every project
		return errors.New("cannot tell which project " + log.Root + " is")
	}
	events, err := tasks.Events(ctx, x, index.Filter{Project: project.Origin, Own: true, Personal: index.NoPersonal})
	if err != nil {
		return err
	}
	for i := range events {
		events[i].Cwd = a.config.Expand(events[i].Cwd)
	}
	return log.Write(ctx, events)
}
