package main

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/tasks"
)

var taskStatuses = []string{"open", tasks.Pending, tasks.InProgress, tasks.Completed, tasks.Cancelled, tasks.Deleted, "all"}

func init() {
	register(&cli.Command{
		Name: "tasks", Category: groupRead, Usage: "List the tasks and plans of your agents",
		Description: "git diary tasks --status open\ngit diary tasks --events -p shop --days 1\ngit diary tasks --todo-log",
		Flags: filterFlags(
			&cli.StringSliceFlag{Name: "status", Aliases: []string{"s"}, Usage: "only this `STATUS`: " + strings.Join(taskStatuses, ", ")},
			&cli.BoolFlag{Name: "events", Usage: "every change with its time, oldest first"},
			&cli.BoolFlag{Name: "todo-log", Usage: "keep todo-log's .claude/todos.json or todos.db up to date in this project"},
			&cli.BoolFlag{Name: "off", Usage: "with --todo-log: stop"},
			&cli.BoolFlag{Name: "dry-run", Usage: "with --todo-log: name the file, and change nothing"},
			allMembersFlag(), jsonFlag(),
		),
		Action: action(runTasks),
	})
}

func runTasks(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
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
		events = slices.DeleteFunc(events, func(e tasks.Event) bool { return unwanted(e.Status) })
		return listTasks(ctx, c, events, func() error { return tasks.PrintEvents(c.stdout, events, options) })
	}
	current, err := tasks.Current(ctx, x, f)
	if err != nil {
		return err
	}
	current = slices.DeleteFunc(current, func(t tasks.Task) bool { return unwanted(t.Status) })
	return listTasks(ctx, c, current, func() error { return tasks.Print(c.stdout, current, options) })
}

// unwantedStatus reads --status. Without it, only the state leaves out what was deleted.
func (c *call) unwantedStatus() (func(status string) bool, error) {
	var wanted []string
	for _, names := range c.StringSlice("status") {
		for name := range strings.SplitSeq(names, ",") {
			status := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
			if !slices.Contains(taskStatuses, status) {
				return nil, usagef("%q is not a status: use %s", name, strings.Join(taskStatuses, ", "))
			}
			wanted = append(wanted, status)
		}
	}
	return func(status string) bool {
		if len(wanted) == 0 {
			return status == tasks.Deleted && !c.Bool("events")
		}
		open := tasks.Task{Task: entry.Task{Status: status}}.Open()
		return !slices.ContainsFunc(wanted, func(w string) bool { return w == status || w == "all" || w == "open" && open })
	}, nil
}

func listTasks[T any](ctx context.Context, c *call, list []T, show func() error) error {
	if len(list) == 0 {
		c.note("No tasks match.")
		return nil
	}
	if !c.Bool("json") {
		c.page(ctx)
		return show()
	}
	for _, one := range list {
		if err := c.json(one); err != nil {
			return err
		}
	}
	return nil
}
