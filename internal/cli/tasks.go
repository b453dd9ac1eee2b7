package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/answer/tasks"
)

var taskStatuses = []string{"open", tasks.Stale, tasks.Pending, tasks.InProgress, tasks.Completed, tasks.Cancelled, tasks.Closed, tasks.Deleted, "all"}

func tasksCommand() *cli.Command {
	return &cli.Command{
		Name: "tasks", Category: groupRead, Usage: "List the tasks and plans of your agents",
		Description: "git diary tasks --status open\ngit diary tasks --events -p shop --days 1\ngit diary tasks close --stale\ngit diary tasks --todo-log",
		Flags: filterFlags(
			&cli.StringSliceFlag{Name: "status", Aliases: []string{"s"}, Usage: "only this `STATUS`: " + strings.Join(taskStatuses, ", ")},
			&cli.BoolFlag{Name: "events", Usage: "every change with its time, oldest first"},
			&cli.BoolFlag{Name: "todo-log", Usage: "keep todo-log's " + all.Agents().Original().Folder + "/todos.json or todos.db up to date in this project"},
			&cli.BoolFlag{Name: "off", Usage: "with --todo-log: stop"},
			&cli.BoolFlag{Name: "dry-run", Usage: "with --todo-log: name the file, and change nothing"},
			allMembersFlag(), jsonFlag(),
		),
		Action: noArguments(runTasks), Subcommands: []*cli.Command{closeTasksCommand(), reopenTasksCommand()},
	}
}

func runTasks(ctx context.Context, c *commandLine) error {
	if c.Bool("todo-log") {
		return runTodoLog(ctx, c)
	} else if c.Bool("off") || c.Bool("dry-run") {
		return usagef("--off and --dry-run go with --todo-log")
	}
	f, err := c.ownFilter()
	if err != nil {
		return err
	}
	unwanted, err := c.unwantedStatus()
	if err != nil {
		return err
	}
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	options := c.listDisplay(x)
	options.ShowMember = options.ShowMember && !f.Own
	if c.Bool("events") {
		events, err := tasks.Events(ctx, x, f)
		if err != nil {
			return err
		}
		events = slices.DeleteFunc(events, func(e tasks.Event) bool { return unwanted(tasks.Task{Task: e.Task}) })
		return listTasks(ctx, c, events, func() error { return tasks.PrintEvents(c.stdout, events, options) })
	}
	current, err := tasks.Current(ctx, x, f, c.app.Now())
	if err != nil {
		return err
	}
	current = slices.DeleteFunc(current, unwanted)
	return listTasks(ctx, c, tasks.WithIDs(current), func() error { return tasks.Print(c.stdout, current, options) })
}

// unwantedStatus reads --status. Without it, only the state leaves out what was deleted.
func (c *commandLine) unwantedStatus() (func(tasks.Task) bool, error) {
	var wanted []string
	for _, names := range c.StringSlice("status") {
		for name := range strings.SplitSeq(names, ",") {
			status := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
			if !slices.Contains(taskStatuses, status) {
				return nil, usagef("%q is not a status: use %s", name, strings.Join(taskStatuses, ", "))
			}
			if status == tasks.Stale && c.Bool("events") {
				return nil, usagef("only a task can be stale, not an event: leave out --events")
			}
			wanted = append(wanted, status)
		}
	}
	return func(t tasks.Task) bool {
		if len(wanted) == 0 {
			return t.Status == tasks.Deleted && !c.Bool("events")
		}
		return !slices.ContainsFunc(wanted, func(w string) bool {
			return w == t.Status || w == "all" || w == "open" && t.Open() || w == tasks.Stale && t.Stale
		})
	}, nil
}

func listTasks[T any](ctx context.Context, c *commandLine, list []T, show func() error) error {
	if len(list) == 0 {
		c.note("No tasks match.")
		return nil
	}
	if !c.Bool("json") {
		c.page(ctx)
		return show()
	}
	return printJSON(c, list)
}

func runTodoLog(ctx context.Context, c *commandLine) error {
	for _, name := range c.LocalFlagNames() {
		if !slices.Contains([]string{"todo-log", "off", "dry-run"}, name) {
			return usagef("--todo-log keeps all tasks of the current project, so it cannot be combined with --%s", name)
		}
	}
	if c.Bool("off") {
		root, stopped, err := c.app.StopTodoLogs(ctx, c.Bool("dry-run"))
		if len(stopped) == 0 && err == nil {
			c.note("No todo-log file is kept in %s.", root)
		}
		for _, path := range stopped {
			c.say(c.would("%s stays as it is, and no longer follows the diary.", "Would stop keeping %s."), path)
		}
		return err
	}
	path, err := c.app.KeepTodoLog(ctx, c.Bool("dry-run"))
	switch {
	case err != nil:
	case c.Bool("dry-run"):
		c.say("Would keep %s up to date.", path)
	default:
		c.say("Keeping %s up to date. `git diary tasks --todo-log --off` stops that.", path)
		c.notePlain(ctx, path)
	}
	return err
}
