package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	xterm "golang.org/x/term"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/text/term"
)

// session is one run of the program. It opens each thing when first asked, so
// that a command pays only for what it uses.
type session struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	home       string // from --home
	unattended bool   // set before the shelf is opened, where nothing may ask the user

	advised bool // about the key, which several new diaries share

	unerased error // why the diaries here may still break an order

	loaded  *config.Config
	opened  *diary.Shelf
	closers []func()
}

// onClose runs a function when the program ends, before those that were added earlier.
func (s *session) onClose(release func()) {
	s.closers = append(s.closers, release)
}

func (s *session) close() {
	for i := len(s.closers) - 1; i >= 0; i-- {
		s.closers[i]()
	}
}

func (s *session) paths() (config.Paths, error) {
	return config.Locate(s.home)
}

// config also sets the local time zone, where the user has chosen one.
func (s *session) config() (*config.Config, error) {
	if s.loaded != nil {
		return s.loaded, nil
	}
	paths, err := s.paths()
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(paths)
	if err != nil {
		return nil, err
	}
	if name := cfg.Get(config.TimeZone); name != "" && os.Getenv("TZ") == "" {
		if time.Local, err = config.ParseZone(name); err != nil {
			return nil, err
		}
	}
	s.loaded = cfg
	return cfg, nil
}

// shelf returns the user's diaries as they are. To read entries, use [session.current].
func (s *session) shelf() (*diary.Shelf, error) {
	if s.opened == nil {
		cfg, err := s.config()
		if err != nil {
			return nil, err
		}
		options := diary.Options{Version: version(), Unattended: s.unattended}
		if term.IsTerminal(s.stdin) {
			options.Passphrase = s.askPassphrase
		}
		s.opened = diary.Open(cfg, options)
		s.onClose(s.opened.Close)
	}
	return s.opened, nil
}

// current returns the user's diaries once the turns that wait in the spool are in them, and what was ruled out is not.
func (s *session) current(ctx context.Context) (*diary.Shelf, error) {
	shelf, err := s.shelf()
	if err != nil {
		return nil, err
	}
	if !shelf.Exists(diary.Personal) {
		return nil, diary.ErrNoDiary
	}
	// A query must not hang behind a worker that is busy with a huge transcript.
	brief, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if err := s.drain(brief, shelf); err != nil {
		s.warn("some turns are not recorded yet: %v", err)
	}
	if s.unerased = s.finishErasures(ctx, shelf); s.unerased != nil {
		s.warn("something that you have erased is not yet gone: %v", s.unerased)
	}
	return shelf, nil
}

// drain records what waits in the spool, and leaves the rest to a worker.
func (s *session) drain(ctx context.Context, shelf *diary.Shelf) error {
	background.Note(shelf.Config().State, "config", nil) // it has been read, so it is mended
	tally, err := s.recorder(shelf).Drain(ctx, false)
	if tally.Lingering || tally.Written() > 0 && hasFollowUps(ctx, shelf) {
		err = errors.Join(err, s.wake())
	}
	return err
}

func (s *session) recorder(shelf *diary.Shelf) *capture.Scribe {
	return capture.New(shelf.Config(), shelf, diary.NewRecorder(shelf), func(agent string) bool {
		installer, err := s.installer()
		return err == nil && installer.Installed(agent)
	})
}

func (s *session) installer() (install.Installer, error) {
	paths, badPaths := s.paths()
	program, badProgram := programPath()
	dir, _ := os.Getwd() // only the git hook needs it, and says so
	return install.Installer{Home: paths.Home, Program: program, DiaryHome: paths.Root, Dir: dir}, errors.Join(badPaths, badProgram)
}

func (s *session) askPassphrase(fingerprint string) ([]byte, error) {
	return s.askSecret("Passphrase for key " + fingerprint)
}

// askSecret reads a line from the terminal without showing it.
func (s *session) askSecret(what string) ([]byte, error) {
	file, ok := s.stdin.(*os.File)
	if !ok {
		return nil, errors.New("there is no terminal to ask on")
	}
	fmt.Fprint(s.stderr, what+": ")
	defer fmt.Fprintln(s.stderr)
	return xterm.ReadPassword(int(file.Fd()))
}

// note tells the user something that is not the command's data.
func (s *session) note(format string, args ...any) {
	fmt.Fprintln(s.stderr, term.Clean(fmt.Sprintf(format, args...)))
}

// tell is [session.note] for what the user must learn even if nobody is watching: status then shows it.
func (s *session) tell(format string, args ...any) {
	s.note(format, args...)
	if s.unattended {
		background.Tell(s.loaded.State, fmt.Sprintf(format, args...))
	}
}

func (s *session) warn(format string, args ...any) {
	fmt.Fprintln(s.stderr, term.NewStyle(s.stderr).Yellow("warning:"), term.Clean(fmt.Sprintf(format, args...)))
}

// say prints a line of the command's result.
func (s *session) say(format string, args ...any) {
	fmt.Fprintln(s.stdout, term.Clean(fmt.Sprintf(format, args...)))
}
