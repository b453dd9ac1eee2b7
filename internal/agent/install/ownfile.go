package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ownFile is a file among an agent's that git-diary writes whole.
type ownFile struct {
	path    string
	comment string // a comment line, with %s for its text
	mode    os.FileMode
	what    string // its name in a sentence
}

// SealWords begin the comment that ends each such file.
const SealWords = "Installed by git-diary, which keeps your edits. Checksum "

// seal is a file's last line. It tells our file from the user's, and shows
// whether it was edited, whichever version wrote it.
func (f ownFile) seal(body string) string {
	sum := sha256.Sum256([]byte(body))
	return fmt.Sprintf(f.comment, fmt.Sprintf("%s%x", SealWords, sum[:8])) + "\n"
}

func (f ownFile) unedited(text string) bool {
	text = strings.TrimRight(UnixLines(text), "\n")
	body := text[:strings.LastIndexByte(text, '\n')+1]
	return text+"\n" == body+f.seal(body)
}

func (f ownFile) isOurs() bool {
	text, _ := ReadFile(f.path) // we could not have written it
	return strings.Contains(text, SealWords)
}

func (i Installer) installFile(c Client, f ownFile, body string, report *Report) error {
	want := body + f.seal(body)
	have, err := ReadFile(f.path)
	if err != nil || UnixLines(have) == want {
		return err
	}
	if Exists(f.path) && !f.unedited(have) {
		reason, suffix := "is not git-diary's", backupSuffix
		if strings.Contains(have, SealWords) {
			reason, suffix = "has your edits", ".edited"
		}
		if !i.Force {
			report.Note("%s %s, so it was kept. For git-diary's own %s, run %s.", f.path, reason, f.what, CommandLine(c.Name+" --force"))
			return nil
		}
		backup := unusedName(f.path + suffix)
		if err := report.unlessDryRun(func() error { return os.Rename(f.path, backup) }); err != nil {
			return err
		}
		report.Note("The earlier %s is kept as %s.", filepath.Base(f.path), backup)
	}
	return report.Write(f.path, want, f.mode)
}

func (i Installer) uninstallFile(f ownFile, report *Report) error {
	have, err := ReadFile(f.path)
	if err != nil || !strings.Contains(have, SealWords) {
		return err
	}
	if !f.unedited(have) {
		if !i.Force {
			report.Note("%s has your edits, so it was kept. Add --force to remove it.", f.path)
			return nil
		}
		backup := unusedName(f.path + ".edited")
		if err := report.keep(backup, have, 0o644); err != nil {
			return err
		}
		report.Note("Your edited %s is kept as %s.", filepath.Base(f.path), backup)
	}
	return report.removeBy(removeOrRestore, f.path)
}
