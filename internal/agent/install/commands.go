package install

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// eachCommand goes on past a command that fails.
func eachCommand(change func(command) error) error {
	commands, err := readCommands(commandFiles)
	for _, cmd := range commands {
		err = errors.Join(err, change(cmd))
	}
	return err
}

func (c Client) commandPath(cmd command) string {
	return filepath.Join(c.Dir, fmt.Sprintf(c.Commands.Path, cmd.name))
}

const sealWords = "Installed by git-diary, which keeps your edits. Checksum "

// seal is a file's last line. It tells our file from the user's, and shows
// whether it was edited, whichever version wrote it.
func (f CommandFormat) seal(body string) string {
	sum := sha256.Sum256([]byte(body))
	return fmt.Sprintf(f.Comment, fmt.Sprintf("%s%x", sealWords, sum[:8])) + "\n"
}

func (f CommandFormat) unedited(text string) bool {
	text = strings.TrimRight(UnixLines(text), "\n")
	body := text[:strings.LastIndexByte(text, '\n')+1]
	return text+"\n" == body+f.seal(body)
}

func (i Installer) installCommand(c Client, cmd command, report *Report) error {
	path, want := c.commandPath(cmd), c.renderCommand(cmd, i.launch(c.Name))
	have, err := ReadFile(path)
	if err != nil || UnixLines(have) == want {
		return err
	}
	if Exists(path) && !c.Commands.unedited(have) {
		reason, suffix := "is not git-diary's", backupSuffix
		if strings.Contains(have, sealWords) {
			reason, suffix = "has your edits", ".edited"
		}
		if !i.Force {
			report.Note("%s %s, so it was kept. For git-diary's own %s%s, run %s.", path, reason, c.Commands.Sigil, cmd.name, CommandLine(c.Name+" --force"))
			return nil
		}
		backup := unusedName(path + suffix)
		if err := os.Rename(path, backup); err != nil {
			return err
		}
		report.Note("The earlier %s is kept as %s.", filepath.Base(path), backup)
	}
	return report.Write(path, want, 0o644)
}

func (i Installer) uninstallCommand(c Client, cmd command, report *Report) error {
	path := c.commandPath(cmd)
	have, err := ReadFile(path)
	if err != nil || !strings.Contains(have, sealWords) {
		return err
	}
	if !c.Commands.unedited(have) {
		if !i.Force {
			report.Note("%s has your edits, so it was kept. Add --force to remove it.", path)
			return nil
		}
		backup := unusedName(path + ".edited")
		if err := writeFile(backup, have, 0o644); err != nil {
			return err
		}
		report.Note("Your edited %s is kept as %s.", filepath.Base(path), backup)
	}
	if err := removeOrRestore(path); err != nil {
		return err
	}
	report.changed(path)
	for dir := filepath.Dir(path); dir != filepath.Clean(c.Dir) && !IsLink(dir); dir = filepath.Dir(dir) {
		if os.Remove(dir) != nil {
			break // it holds something else
		}
	}
	return nil
}
