package dashboard

import (
	"cmp"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Open shows a file in the user's browser: that of $BROWSER, or else the system's.
func Open(path string) error {
	system := map[string]string{"darwin": "open", "windows": "explorer"}[runtime.GOOS]
	chosen, _, _ := strings.Cut(os.Getenv("BROWSER"), string(os.PathListSeparator))
	program, err := exec.LookPath(cmp.Or(chosen, system, "xdg-open"))
	if err != nil {
		return err
	}
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	return background.Start(program, []string{path}, nil)
}

// Open shows the dashboard by way of a private file at path that leads to it.
// On the browser's command line, every user of the machine could read the token.
func (l *Listener) Open(path string) error {
	page := fmt.Sprintf(`<!doctype html><meta http-equiv="refresh" content="0;url=%s"><title>git diary</title>`, html.EscapeString(l.URL()))
	if err := safefile.WriteUnsynced(path, []byte(page), 0o600); err != nil {
		return err
	}
	return Open(path)
}
