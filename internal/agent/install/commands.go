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

func (c client) commandPath(cmd command) string {
	return filepath.Join(c.dir, fmt.Sprintf(c.commands.path, cmd.name))
}

const sealWords = "Installed by git-diary, which keeps your edits. Checksum "

// seal is a file's last line. It tells our file from the user's, and shows
// whether it was edited, whichever version wrote it.
func (f commandFormat) seal(body string) string {
	sum := sha256.Sum256([]byte(body))
	return fmt.Sprintf(f.comment, fmt.Sprintf("%s%x", sealWords, sum[:8])) + "\n"
}

func (f commandFormat) unedited(text string) bool {
	text = strings.TrimRight(unixLines(text), "\n")
	body := text[:strings.LastIndexByte(text, '\n')+1]
	return text+"\n" == body+f.seal(body)
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}

func (i Installer) installCommand(c client, cmd command, report *Report) error {
	path, want := c.commandPath(cmd), c.renderCommand(cmd, i.call(c.name))
	have, err := ReadFile(path)
	if err != nil || unixLines(have) == want {
		return err
	}
	if exists(path) && !c.commands.unedited(have) {
		reason, suffix := "is not git-diary's", backupSuffix
		if strings.Contains(have, sealWords) {
			reason, suffix = "has your edits", ".edited"
		}
		if !i.Force {
			report.note("%s %s, so it was kept. For git-diary's own %s%s, run %s.", path, reason, c.commands.sigil, cmd.name, installLine(c.name+" --force"))
			return nil
		}
		backup := unusedName(path + suffix)
		if err := os.Rename(path, backup); err != nil {
			return err
		}
		report.note("The earlier %s is kept as %s.", filepath.Base(path), backup)
	}
	return report.write(path, want, 0o644)
}

func (i Installer) uninstallCommand(c client, cmd command, report *Report) error {
	path := c.commandPath(cmd)
	have, err := ReadFile(path)
	if err != nil || !strings.Contains(have, sealWords) {
		return err
	}
	if !c.commands.unedited(have) {
		if !i.Force {
			report.note("%s has your edits, so it was kept. Add --force to remove it.", path)
			return nil
		}
		backup := unusedName(path + ".edited")
		if err := writeFile(backup, have, 0o644); err != nil {
			return err
		}
		report.note("Your edited %s is kept as %s.", filepath.Base(path), backup)
	}
	if err := removeOrRestore(path); err != nil {
		return err
	}
	report.changed(path)
	for dir := filepath.Dir(path); dir != filepath.Clean(c.dir) && !isLink(dir); dir = filepath.Dir(dir) {
		if os.Remove(dir) != nil {
			break // it holds something else
		}
	}
	return nil
}
