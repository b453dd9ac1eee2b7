package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func blameCommand() *cli.Command {
	return &cli.Command{
		Name: "blame", Category: groupRead, Usage: "Show the turn behind each line of a file", ArgsUsage: "FILE | --stat [A..B] [PATH...]",
		Description: "A line goes to the turn that wrote it, not to one that moved or reformatted it.\n\n" +
			"git diary blame src/discount.py\ngit diary blame src/discount.py -L 10,30\ngit diary blame --stat\ngit diary blame --stat main..HEAD src/",
		Flags: filterFlags(
			&cli.StringFlag{Name: "lines", Aliases: []string{"L"}, Usage: "only the lines `A,B`, or A,+COUNT"},
			&cli.BoolFlag{Name: "stat", Usage: "the share of lines by agent, model and member: of the tree, or of what a range added"},
			jsonFlag(),
		),
		Action: action(runBlame),
	}
}

func runBlame(ctx context.Context, c *commandLine) error {
	if c.Bool("stat") {
		return runBlameStat(ctx, c)
	}
	if err := c.wantArgs(1, 1); err != nil {
		return err
	}
	from, to, err := lineRange(c.String("lines"))
	if err != nil {
		return err
	}
	diary, dir, err := c.codeQuery(ctx)
	if err != nil {
		return err
	}
	tracer, path, err := blame.OpenFile(ctx, diary, dir, c.Args().First())
	if err != nil {
		return err
	}
	defer tracer.Close()
	file, err := tracer.File(ctx, blame.Question{Path: path, From: from, To: to})
	if err != nil {
		return err
	}
	opts, notes := c.listDisplay(diary.Index), file.Caveats()
	if len(file.Lines) > 0 && !slices.ContainsFunc(file.Lines, func(l blame.Line) bool { return l.Known() || l.Hidden }) {
		notes = slices.Concat(notes, []string{opts.Lang.T("There is no entry: ", "기록 없음: ") + file.Unknown(opts.Lang)}, file.Hints(opts.Lang))
	}
	c.atClose = append(c.atClose, func() { c.notes(notes) }) // after the pager
	if c.Bool("json") {
		return printJSON(c, lists.Map(file.Lines, blame.Line.Row))
	}
	c.page(ctx)
	return file.Write(c.stdout, opts)
}

// lineRange reads -L as git does: A,B or A,+COUNT, where either end may be left out. 0 is the file's own end.
func lineRange(text string) (from, to int, err error) {
	first, last, _ := strings.Cut(strings.Replace(text, "-", ",", 1), ",")
	number := func(text string) int {
		n, bad := strconv.Atoi(strings.TrimSpace(text))
		if text != "" && (bad != nil || n < 1) {
			err = usagef("-L takes line numbers from 1 on, as in -L 10,30 or -L 10,+5")
		}
		return n
	}
	from, to = number(first), number(last)
	if strings.HasPrefix(last, "+") {
		to += max(from, 1) - 1
	}
	if to > 0 && to < from {
		from, to = to, from
	}
	return from, to, err
}
