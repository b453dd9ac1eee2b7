package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/capture/note"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/git"
)

func init() {
	register(&cli.Command{
		Name: "write", Category: groupRecord, Usage: "Write a note, or record the current session now",
		Description: "Without options, records this project's newest session, the running turn included.\n\n" +
			"git diary write -m 'Chose SQLite: one file, no server'\n" +
			"git diary write --input summary.json",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "message", Aliases: []string{"m"}, KeepSpace: true, Usage: "the note's `TEXT`; - reads standard input"},
			&cli.StringFlag{Name: "input", Usage: "a `FILE` of JSON, as docs/recording.md describes; - reads standard input"},
			&cli.BoolFlag{Name: "edit", Aliases: []string{"e"}, Usage: "write the note in git's editor"},
			&cli.StringSliceFlag{Name: "category", Aliases: []string{"c"}, Usage: "a category `NAME`, instead of the guessed ones"},
			jsonFlag(),
		},
		Action: action(runWrite),
	})
}

func runWrite(ctx context.Context, c *call) error {
	if c.NArg() > 0 {
		return usagef("give the text of a note with -m: git diary write -m %q", strings.Join(c.Args().Slice(), " "))
	}
	if c.IsSet("input") && (c.IsSet("message") || c.Bool("edit")) {
		return usagef("--input cannot be combined with -m or --edit")
	}
	if diary.SwitchedOff() {
		c.note("%v.", diary.ErrSwitchedOff)
		return nil
	}
	shelf, err := c.current(ctx)
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	var draft diary.Draft
	switch {
	case c.IsSet("input"):
		var text string
		if text, err = c.readText(c.String("input")); err == nil {
			draft, err = note.FromJSON(ctx, shelf.Config().Paths, dir, text)
		}
	case c.IsSet("message") || c.Bool("edit"):
		var text string
		text, err = c.noteText(ctx, shelf)
		draft = diary.DraftIn(ctx, shelf.Config().Home, dir, &entry.Entry{Kind: entry.KindNote, Text: text})
	default:
		return writeSession(ctx, c, shelf, dir)
	}
	if err != nil {
		return err
	}
	if c.IsSet("category") {
		draft.Entry.Categories = c.StringSlice("category")
	}
	outcomes, err := diary.NewRecorder(shelf).Record(ctx, draft)
	if err != nil {
		if c.Bool("edit") {
			c.note("Your note, which was not recorded:\n\n%s\n", draft.Entry.Text)
		}
		return err
	}
	return c.reportWritten(ctx, shelf, outcomes[0])
}

func (c *call) noteText(ctx context.Context, shelf *diary.Shelf) (text string, err error) {
	if text = strings.Join(c.StringSlice("message"), "\n\n"); text == "-" {
		text, err = c.readText("-")
	}
	if err == nil && c.Bool("edit") {
		text, err = c.edit(ctx, shelf.Config().Home, text)
	}
	if text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")); text == "" && err == nil {
		err = errors.New("the note is empty, so nothing was recorded")
	}
	return text, err
}

// edit opens the editor that git would.
func (c *call) edit(ctx context.Context, home, text string) (string, error) {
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

func writeSession(ctx context.Context, c *call, shelf *diary.Shelf, dir string) error {
	recorder := c.recorder(shelf)
	path, err := recorder.Current(ctx, dir)
	if err != nil {
		return fmt.Errorf("%w; to write a note, use -m TEXT", err)
	}
	tally, err := recorder.Session(ctx, path)
	switch {
	case err != nil:
		return err
	case tally.Last != nil:
		if tally.Written() > 1 {
			c.note("Recorded %s of this session. The last:", plural(tally.Written(), "turn", "turns"))
		}
		return c.reportWritten(ctx, shelf, *tally.Last)
	case tally.Skipped > 0:
		return c.reportWritten(ctx, shelf, diary.Outcome{Status: diary.Skipped})
	}
	c.note("This session is recorded already.")
	return nil
}

func (c *call) reportWritten(ctx context.Context, shelf *diary.Shelf, outcome diary.Outcome) error {
	if !outcome.Written() {
		c.note("Nothing was recorded, since your privacy rules skip it (skip.project, or redact.word with redact.mode skip).")
		return nil
	}
	c.wrote(ctx, shelf)
	if c.Bool("json") {
		item, err := itemOf(ctx, shelf, outcome)
		return errors.Join(err, c.json(item))
	}
	where := ""
	if outcome.Diary != diary.Personal {
		where = " in diary " + outcome.Diary
	}
	c.say("Recorded %s%s: %s", outcome.Entry.ID, where, outcome.Entry.Title)
	return nil
}

func itemOf(ctx context.Context, shelf *diary.Shelf, outcome diary.Outcome) (index.Item, error) {
	d, err := shelf.Diary(ctx, outcome.Diary)
	if err != nil {
		return index.Item{}, err
	}
	info, err := d.Info()
	return index.Item{Entry: outcome.Entry, Diary: outcome.Diary, Member: info.Member}, err
}
