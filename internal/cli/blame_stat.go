package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

func runBlameStat(ctx context.Context, c *commandLine) error {
	if c.IsSet("lines") {
		return usagef("--stat counts whole files, so it takes no -L")
	}
	diary, dir, err := c.codeQuery(ctx)
	if err != nil {
		return err
	}
	tracer, err := blame.Open(ctx, diary, dir)
	if err != nil {
		return err
	}
	defer tracer.Close()
	scope, err := statScope(ctx, tracer, dir, c.Args().Slice())
	if err != nil {
		return err
	}
	stat, err := tracer.Stat(ctx, scope)
	if err != nil {
		return err
	}
	defer c.notes(stat.Caveats())
	if c.Bool("json") {
		return c.json(stat)
	}
	return stat.Write(c.stdout, c.listDisplay(diary.Index))
}

// statScope takes the first argument for a commit or a range, unless it is a path.
func statScope(ctx context.Context, t *blame.Tracer, dir string, args []string) (scope blame.Scope, err error) {
	if len(args) > 0 && !safefile.Exists(blame.Resolve(dir, args[0])) {
		since, revision, err := t.Checkout.Span(ctx, args[0])
		if err == nil {
			scope.Since, scope.Revision, args = since, revision, args[1:]
		} else if strings.Contains(args[0], "..") && !strings.Contains(args[0], "../") {
			return scope, err
		}
	}
	for _, name := range args {
		file := blame.Resolve(dir, name)
		if fromRoot := blame.Resolve(t.Checkout.Root, name); !safefile.Exists(file) && safefile.Exists(fromRoot) {
			file = fromRoot
		}
		path, err := t.Checkout.Inside(file)
		if err != nil {
			return scope, err
		}
		if known, _ := t.Checkout.Files(ctx, scope.Revision, path); len(known) == 0 && !safefile.Exists(file) {
			return scope, fmt.Errorf("there is no file, folder or commit %s", name)
		}
		scope.Paths = append(scope.Paths, path)
	}
	return scope, nil
}
