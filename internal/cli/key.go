package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/term"
)

func keyCommand() *cli.Command {
	return &cli.Command{
		Name: "key", Category: groupTrust, Usage: "Print this machine's fingerprint; list, back up and replace keys",
		Flags: []cli.Flag{jsonFlag()}, Action: action(runKey),
		Subcommands: []*cli.Command{{
			Name: "list", Usage: "List your keys in each diary", Flags: []cli.Flag{jsonFlag()}, Action: action(runKeyList),
		}, {
			Name: "export", Usage: "Print this machine's public key; with --secret, a backup",
			Flags:  []cli.Flag{&cli.BoolFlag{Name: "secret", Usage: "include the secret half: whoever has it can read and sign"}},
			Action: noArguments(runKeyExport),
		}, {
			Name: "import", Usage: "Restore a backup, or bring in a public key for `key add`", ArgsUsage: "FILE",
			Description: "In place of a file, name a key in GnuPG. Its secret half stays there.", Action: takes(1, 1, runKeyImport),
		}, {
			Name: "add", Usage: "Admit a further machine of yours, or a recovery key", ArgsUsage: "FINGERPRINT",
			Description: "The key has asked to join, was imported, or is in GnuPG. A file that holds a key will do too.\n\n" +
				"git diary key add --recovery > recovery-key.asc",
			Flags: []cli.Flag{
				&cli.BoolFlag{Name: "recovery", Usage: "make a new key, print it, and keep no copy"}, diaryFlag(""), yesFlag(),
			},
			Action: action(runKeyAdd),
		}, {
			Name: "remove", Usage: "End a key, such as a lost machine's", ArgsUsage: "FINGERPRINT",
			Flags: []cli.Flag{diaryFlag(""), yesFlag()}, Action: takes(1, math.MaxInt, runKeyRemove),
		}, {
			Name: "rotate", Usage: "Replace this machine's key, and the diary keys; old entries stay readable",
			Flags: []cli.Flag{yesFlag()}, Action: noArguments(runKeyRotate),
		}},
	}
}

func runKey(ctx context.Context, c *commandLine) error {
	if c.NArg() > 0 {
		return runGroup(ctx, c)
	}
	keys, err := c.app.OwnKeys(ctx)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.json(map[string]string{"fingerprint": keys[0].Fingerprint()})
	}
	c.say("%s", keys[0].Fingerprint())
	return nil
}

func runKeyList(ctx context.Context, c *commandLine) error {
	uses, err := c.app.ListKeys(ctx)
	table := term.Table{Style: c.style(), Columns: []term.Column{
		{Header: "Key", Paint: c.style().Yellow}, {Header: "Diary"}, {Header: "Can"}, {Header: "Secret half"}, {Header: "Name"},
	}}
	return errors.Join(err, printTable(c, uses, table, func(use diary.KeyUse) []string {
		can, where := "sign", "elsewhere"
		if use.Removed {
			can = "nothing: removed"
		} else if use.Reads {
			can = "sign, decrypt"
		}
		if use.Here {
			where = "here"
		}
		return []string{use.Fingerprint, use.Diary, can, where, use.UserID}
	}))
}

func runKeyExport(ctx context.Context, c *commandLine) error {
	keys, err := c.app.OwnKeys(ctx)
	if err != nil {
		return err
	}
	if !c.Bool("secret") {
		return c.printKey(keys[0].Public())
	}
	inGnuPG, err := c.app.BackUpKeys(ctx, func(key *crypt.Key) error { return c.printKey(key.Secret()) })
	for _, fingerprint := range inGnuPG {
		c.note("Key %s lives in GnuPG. Back it up with: gpg --armor --export-secret-keys %[1]s", fingerprint)
	}
	return err
}

func (c *commandLine) printKey(armored []byte, err error) error {
	if err != nil {
		return err
	}
	// The shell has made the file, readable by all.
	if file, ok := c.stdout.(*os.File); ok && bytes.Contains(armored, []byte("PRIVATE KEY")) {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			_ = file.Chmod(0o600) // not every file system has modes
		}
	}
	_, err = c.stdout.Write(armored)
	return err
}

// readKeys reads the keys of a file, or for "-" of standard input.
func (c *commandLine) readKeys(path string) ([]*crypt.Key, error) {
	text, err := c.readText(path)
	if err != nil {
		return nil, err
	}
	keys, err := crypt.ParseAll([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return keys, nil
}

// namedKeys returns the keys of a file or, if there is none of that name, one in GnuPG.
func (c *commandLine) namedKeys(name string) ([]*crypt.Key, error) {
	keys, err := c.readKeys(name)
	if !errors.Is(err, os.ErrNotExist) {
		return keys, err
	}
	key, err := crypt.FromGnuPG(name)
	if err != nil {
		return nil, fmt.Errorf("there is no file %s, and %w", name, err)
	}
	return []*crypt.Key{key}, nil
}

func runKeyImport(ctx context.Context, c *commandLine) error {
	keys, err := c.namedKeys(c.Args().First())
	if err != nil {
		return err
	}
	if err := c.app.ImportKeys(ctx, keys); err != nil {
		return err
	}
	uses, _ := c.app.ListKeys(ctx) // there may be no diary yet
	for _, key := range keys {
		c.say("Imported key %s (%s).", key.Fingerprint(), key.UserID())
		if !c.app.HasDiary(diary.Personal) {
			c.note("To fetch its diary: git diary init --repo URL")
		} else if !slices.ContainsFunc(uses, func(use diary.KeyUse) bool { return use.Fingerprint == key.Fingerprint() }) {
			c.note("No diary here lists it. To admit it: git diary key add %s", key.Fingerprint())
		}
	}
	return nil
}

// useKey takes in what --key names, before the first diary is made.
func (c *commandLine) useKey(ctx context.Context) error {
	name := c.String("key")
	keys, err := c.namedKeys(c.settings().Expand(name))
	if err != nil {
		return err
	}
	for _, key := range keys {
		if !key.HasSecret() && !key.InGnuPG() {
			return fmt.Errorf("%s has only the public half of key %s: give a file from `gpg --export-secret-keys`", name, key.Fingerprint())
		}
		if c.Bool("encrypt") {
			if err := key.CheckRecipient(); err != nil {
				return err
			}
		}
	}
	keptOwn, err := c.app.AdoptKeys(ctx, keys)
	if keptOwn {
		c.note("This machine keeps its own key. To admit key %s to your diaries too: git diary key add %[1]s", keys[0].Fingerprint())
	}
	return err
}
