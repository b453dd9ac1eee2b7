package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
)

const todoLogWork = "todo-log"

func init() {
	followUps = append(followUps, todoLogFollowUp())
}

func todoLogFollowUp() followUp {
	return followUp{
		name:    todoLogWork,
		enabled: func(_ context.Context, shelf *diary.Shelf) bool { return len(keptTodoLogs(shelf.Config())) > 0 },
		run:     followTodoLogs,
	}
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

func runTodoLog(ctx context.Context, c *call) error {
	for _, name := range c.LocalFlagNames() {
		if !slices.Contains([]string{"todo-log", "off", "dry-run"}, name) {
			return usagef("--todo-log keeps all tasks of the current project, so it cannot be combined with --%s", name)
		}
	}
	shelf, err := c.current(ctx)
	if err != nil {
		return err
	}
	root, err := todoLogRoot(ctx, shelf.Config())
	if err != nil {
		return err
	}
	if c.Bool("off") {
		return stopTodoLogs(ctx, c, shelf.Config(), root)
	}
	log, _, err := tasks.LocateTodoLog(root, os.Getenv)
	if err != nil {
		return err
	}
	if c.Bool("dry-run") {
		c.say("Would keep %s up to date.", log.Path)
		return nil
	}
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	unlock, err := background.Lock(ctx, shelf.Config().State, todoLogWork)
	if err != nil {
		return err
	}
	defer unlock()
	if err := writeTodoLog(ctx, shelf.Config(), x, log); err != nil {
		return err
	}
	if err := keepTodoLog(ctx, shelf.Config(), log); err != nil {
		return err
	}
	c.say("Keeping %s up to date. `git diary tasks --todo-log --off` stops that.", log.Path)
	c.notePlain(ctx, log.Path)
	return nil
}

// todoLogRoot is the folder that Claude Code names, or else the top of the current project.
func todoLogRoot(ctx context.Context, cfg *config.Config) (string, error) {
	root, err := filepath.Abs(os.Getenv(tasks.ProjectVariable))
	if err != nil {
		return "", err
	}
	if os.Getenv(tasks.ProjectVariable) == "" {
		if top := coderepo.NewFinder(cfg.Home).Project(ctx, root).Root; top != "" {
			root = top
		}
	}
	return filepath.EvalSymlinks(root)
}

func stopTodoLogs(ctx context.Context, c *call, cfg *config.Config, root string) error {
	logs := slices.DeleteFunc(keptTodoLogs(cfg), func(log tasks.TodoLog) bool { return log.Root != root })
	if len(logs) == 0 {
		c.note("No todo-log file is kept in %s.", root)
	}
	for _, log := range logs {
		if c.Bool("dry-run") {
			c.say("Would stop keeping %s.", log.Path)
			continue
		}
		if err := errors.Join(cfg.Unset(ctx, config.TodoLogRoot.Of(log.Path)), cfg.Unset(ctx, config.TodoLogBackend.Of(log.Path))); err != nil {
			return err
		}
		background.Note(cfg.State, todoLogWork, nil)
		c.say("%s stays as it is, and no longer follows the diary.", log.Path)
	}
	return nil
}

func followTodoLogs(ctx context.Context, _ *call, shelf *diary.Shelf) error {
	cfg, err := config.Load(shelf.Config().Paths) // it may have changed during the wait for the lock
	if err != nil {
		return err
	}
	x, err := index.Open(ctx, shelf.Config(), shelf, nil)
	if err != nil {
		return err
	}
	defer x.Close()
	err = adoptTodoLog(ctx, cfg)
	for _, log := range keptTodoLogs(cfg) {
		if _, gone := os.Stat(log.Root); !errors.Is(gone, fs.ErrNotExist) {
			err = errors.Join(err, writeTodoLog(ctx, cfg, x, log))
		}
	}
	return err
}

// adoptTodoLog honours todo-log's variables where only the agent has them, as from its settings.
func adoptTodoLog(ctx context.Context, cfg *config.Config) error {
	kept := keptTodoLogs(cfg)
	root, _ := filepath.EvalSymlinks(os.Getenv(tasks.ProjectVariable)) // a folder that is gone is not kept
	if !slices.ContainsFunc(kept, func(log tasks.TodoLog) bool { return log.Root == root }) {
		return nil
	}
	log, chosen, err := tasks.LocateTodoLog(root, os.Getenv)
	if !chosen || slices.Contains(kept, log) {
		return nil
	} else if err != nil {
		return err
	}
	return keepTodoLog(ctx, cfg, log)
}

func writeTodoLog(ctx context.Context, cfg *config.Config, x *index.Index, log tasks.TodoLog) error {
	project := coderepo.NewFinder(cfg.Home).Project(ctx, log.Root)
	if project.Origin == "" { // as a filter, that would choose every project
		return errors.New("cannot tell which project " + log.Root + " is")
	}
	events, err := tasks.Events(ctx, x, index.Filter{Project: project.Origin, Own: true, Personal: index.NoPersonal})
	if err != nil {
		return err
	}
	for i := range events {
		events[i].Cwd = cfg.Expand(events[i].Cwd)
	}
	return log.Write(ctx, events)
}
