package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// Script is a program that runs the hook, for a client that has no hooks in its settings.
type Script struct {
	Path    string
	Event   string // "" if it serves all
	Comment string // a comment line, with %s for its text
	Runs    bool   // whether it must be executable
	Text    func(Launch) string
	// Needed makes it a file that only helps the others. It is written if that holds, and never over the user's own.
	Needed func() bool
}

// runsWords begins the line of a script from which its [Launch] is read back.
const runsWords = "It runs "

// Argv is the hook's command as words, for a script that needs no shell.
func (l Launch) Argv() []string { return append([]string{l.Program}, l.args("hook", l.Agent)...) }

func (s Script) file() ownFile {
	f := ownFile{path: s.Path, comment: s.Comment, mode: 0o644, what: "hook"}
	if s.Runs {
		f.mode = 0o755
	}
	return f
}

func (s Script) body(l Launch) string {
	if s.Needed != nil {
		return s.Text(l)
	}
	argv, _ := json.Marshal(l.Argv()) // it holds only texts
	return s.Text(l) + fmt.Sprintf(s.Comment, runsWords+string(argv)) + "\n"
}

func (s Script) launch(text string) (l Launch, ours bool) {
	lead, _, _ := strings.Cut(s.Comment, "%s")
	_, rest, _ := strings.Cut(text, "\n"+lead+runsWords)
	var argv []string
	if json.NewDecoder(strings.NewReader(rest)).Decode(&argv) != nil || len(argv) < 3 {
		return l, false
	}
	l = Launch{Program: argv[0], Agent: argv[2]}
	if len(argv) == 5 {
		l.Home = argv[4]
	}
	return l, slices.Equal(argv, l.Argv())
}

func (c Client) installedScripts() (hooks []Hook, err error) {
	for _, script := range c.Scripts {
		text, err := ReadFile(script.Path)
		if err != nil {
			return nil, err
		}
		launch, ours := script.launch(text)
		for _, e := range c.Events {
			if ours && (script.Event == "" || script.Event == e.Name) {
				hooks = append(hooks, Hook{Event: e.Name, Launch: launch})
			}
		}
	}
	return hooks, nil
}

func (i Installer) installScripts(c Client, report *Report) error {
	return errors.Join(lists.Map(c.Scripts, func(s Script) error {
		if s.Needed != nil && (Exists(s.Path) || !s.Needed()) {
			return nil
		}
		return i.installFile(c, s.file(), s.body(i.launch(c.Name)), report)
	})...)
}

func (i Installer) uninstallScripts(c Client, report *Report) error {
	return errors.Join(lists.Map(c.Scripts, func(s Script) error { return i.uninstallFile(s.file(), report) })...)
}

func (c Client) hooksPlace() string {
	if c.Scripts != nil {
		return filepath.Dir(c.Scripts[0].Path)
	}
	return c.Hooks.Path
}
