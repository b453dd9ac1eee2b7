package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/git"
)

func writeCommand() *cli.Command {
	return &cli.Command{
		Name: "write", Category: groupRecord, Usage: "Write a note, or record the current session now",
		Description: "Without options, records this project's newest session, the running turn included.\n\n" +
			"git diary write -m 'Chose SQLite: one file, no server'\n" +
			"git diary write -m 'Call about coupons' --duration 45m --at 'yesterday 14:00'\n" +
			"git diary write --input summary.json",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "message", Aliases: []string{"m"}, KeepSpace: true, Usage: "the note's `TEXT`; - reads standard input"},
			&cli.StringFlag{Name: "input", Usage: "a `FILE` of JSON, as docs/recording.md describes; - reads standard input"},
			&cli.BoolFlag{Name: "edit", Aliases: []string{"e"}, Usage: "write the note in git's editor"},
			&cli.StringSliceFlag{Name: "category", Aliases: []string{"c"}, Usage: "a category `NAME`, instead of the guessed ones"},
			&cli.StringFlag{Name: "duration", Usage: "the `LENGTH` of work away from an agent, such as 45m or 1h30"},
			&cli.StringFlag{Name: "at", Usage: "the `TIME` at which it began, such as 14:00 or 'yesterday 2pm'; else it ends now"},
			&cli.StringFlag{Name: "branch", Usage: "the `NAME` of its branch, instead of the one that was checked out"},
			jsonFlag(),
		},
		Action: action(runWrite),
	}
}

func runWrite(ctx context.Context, c *commandLine) error {
	if c.NArg() > 0 {
		return usagef("give the text of a note with -m: git diary write -m %q", strings.Join(c.Args().Slice(), " "))
	}
	if c.IsSet("input") && (c.IsSet("message") || c.Bool("edit")) {
		return usagef("--input cannot be combined with -m or --edit")
	}
	note := app.Note{IsJSON: c.IsSet("input"), Categories: c.StringSlice("category"), Branch: strings.TrimSpace(c.String("branch"))}
	hasText := note.IsJSON || c.IsSet("message") || c.Bool("edit")
	if !hasText && slices.ContainsFunc([]string{"duration", "at", "branch"}, c.IsSet) {
		return usagef("say what the work was, as in: git diary write -m 'Call about coupons' --duration 45m")
	}
	var badDuration, badStart error
	note.Duration, badDuration = c.noteDuration()
	note.At, badStart = c.noteStart()
	if err := cmp.Or(badDuration, badStart); err != nil {
		return err
	}
	if diary.SwitchedOff() {
		return diary.ErrSwitchedOff
	}
	if err := c.app.Ready(ctx); err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	note.Dir = dir
	switch {
	case note.IsJSON:
		note.Text, err = c.readText(c.String("input"))
	case hasText:
		note.Text, err = c.noteText(ctx)
	default:
		return writeSession(ctx, c, dir)
	}
	if err != nil {
		return err
	}
	outcome, err := c.app.Write(ctx, note)
	if err != nil {
		if c.Bool("edit") {
			c.note("Your note, which was not recorded:\n\n%s\n", note.Text)
		}
		return err
	}
	return c.reportWritten(ctx, outcome)
}

func (c *commandLine) noteText(ctx context.Context) (string, error) {
	text, err := c.textOrInput(strings.Join(c.StringSlice("message"), "\n\n"))
	if err == nil && c.Bool("edit") {
		text, err = c.edit(ctx, c.settings().Home, text)
	}
	text = tidyNote(text)
	if text == "" && err == nil {
		err = errors.New("the note is empty, so nothing was recorded")
	}
	return text, err
}

// textOrInput reads standard input in place of "-".
func (c *commandLine) textOrInput(text string) (string, error) {
	if text == "-" {
		return c.readText(text)
	}
	return text, nil
}

func tidyNote(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

// edit opens the editor that git would.
func (c *commandLine) edit(ctx context.Context, home, text string) (string, error) {
	editor, err := git.Client{Dir: home}.Output(ctx, "var", "GIT_EDITOR")
	if err != nil {
		return "", errors.New("no editor is set: set EDITOR, or use -m")
	}
	file, err := os.CreateTemp("", "git-diary-note-*.md")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", editor+` "$@"`, editor, file.Name())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.stdin, c.stderr, c.stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("the editor %s failed, so nothing was recorded: %w", editor, err)
	}
	return c.readText(file.Name())
}

func writeSession(ctx context.Context, c *commandLine, dir string) error {
	path, err := c.app.NewestTranscript(ctx, dir)
	if err != nil {
		return fmt.Errorf("%w; to write a note, use -m TEXT", err)
	}
	tally, err := c.app.RecordSession(ctx, path)
	switch {
	case err != nil:
		return err
	case tally.Last != nil:
		if tally.Written() > 1 {
			c.note("Recorded %s of this session. The last:", plural(tally.Written(), "turn", "turns"))
		}
		return c.reportWritten(ctx, *tally.Last)
	case tally.Skipped > 0:
		return c.reportWritten(ctx, diary.Outcome{Status: diary.Skipped})
	}
	c.note("This session is recorded already.")
	return nil
}

func (c *commandLine) reportWritten(ctx context.Context, outcome diary.Outcome) error {
	if !outcome.Written() {
		c.note("Nothing was recorded, since your privacy rules skip it (skip.project, or redact.word with redact.mode skip).")
		return nil
	}
	if c.Bool("json") {
		d, err := c.app.Diary(ctx, outcome.Diary)
		return errors.Join(err, c.json(index.Item{Entry: outcome.Entry, Diary: d.Name, Member: d.Member}))
	}
	where := ""
	if outcome.Diary != diary.Personal {
		where = " in diary " + outcome.Diary
	}
	span := ""
	if c.IsSet("duration") || c.IsSet("at") {
		span = " (" + describeSpan(outcome.Entry) + ")"
	}
	c.say("Recorded %s%s: %s%s", outcome.Entry.ID, where, outcome.Entry.Title, span)
	return nil
}
