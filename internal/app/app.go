// Package app holds the workflows. The command line, the MCP server and the
// dashboard are thin callers of them.
//
// To follow a turn into the diary, read [App.Hook] and then [App.Work]. For a
// purge or scrub read [App.Erase], and for a sync [App.Sync].
package app

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/text/lang"
)

// Options say where an App is, and how it may reach its user. Any function may be nil.
type Options struct {
	Home    string // in place of GIT_DIARY_HOME
	Version string

	// Warn is told of trouble that stops nothing.
	Warn func(format string, args ...any)
	// Progress returns what is told how far some long work has got.
	Progress func(what string, inBytes bool) func(done, total int64)
	// Passphrase asks for that of a key.
	Passphrase func(fingerprint string) ([]byte, error)
}

// App is one run of the program. It opens each thing when first asked, so that
// a hook or command pays only for what it uses. Once a thing is open, it may be read concurrently.
// A method that does not open it needs an App that [App.Config] or [App.Ready] has opened.
type App struct {
	Options
	Now    func() time.Time
	Getenv func(name string) string

	agents    agent.List
	exporters []*export.Destination

	unattended bool        // nothing may ask the user
	server     *App        // the one that this is a fresh copy of
	indexing   atomic.Bool // a server is, in the background

	config *config.Config
	shelf  *diary.Shelf
	index  *index.Index

	ready    bool
	unerased error // why the diaries here may still break an order
	changed  bool  // a diary has, and no worker knows it yet
	atClose  []func()
}

// New returns an App that has read nothing yet. The caller closes it.
func New(options Options) *App {
	if options.Warn == nil {
		options.Warn = func(string, ...any) {}
	}
	if options.Progress == nil {
		options.Progress = func(string, bool) func(_, _ int64) { return func(_, _ int64) {} }
	}
	return &App{
		Options: options, Now: time.Now, Getenv: os.Getenv,
		agents:    all.Agents(),
		exporters: export.All(),
	}
}

// Fresh returns an unattended App that reads settings and diaries anew. A server
// lives for days, and a new privacy rule or an erasure must hold at once.
func (a *App) Fresh() *App {
	fresh := New(Options{Home: a.Home, Version: a.Version, Warn: a.Warn})
	fresh.unattended, fresh.server = true, a
	return fresh
}

// Close starts the follow-ups if a diary has changed, and releases what is open.
func (a *App) Close() {
	if err := a.followUp(context.Background()); err != nil {
		a.Warn("%v", err)
	}
	for _, release := range slices.Backward(a.atClose) {
		release()
	}
	a.atClose = nil
}

// Agents lists the agents that can be recorded.
func (a *App) Agents() agent.List { return a.agents }

// Paths says where things are kept.
func (a *App) Paths() (config.Paths, error) { return config.Locate(a.Home) }

// Config opens the App, and returns its settings.
func (a *App) Config() (*config.Config, error) {
	err := a.open()
	return a.config, err
}

// open reads the settings, and sets the local time zone if the user has chosen one. There may be no diary on the shelf.
func (a *App) open() error {
	if a.config != nil {
		return nil
	}
	paths, err := a.Paths()
	if err != nil {
		return err
	}
	cfg, err := config.Load(paths)
	if err != nil {
		return err
	}
	a.config, a.shelf = cfg, diary.Open(cfg, diary.Options{Version: a.Version, Unattended: a.unattended, Passphrase: a.Passphrase})
	a.atClose = append(a.atClose, a.shelf.Close)
	if a.server == nil { // a server's calls run side by side
		a.useZone()
	}
	return nil
}

// Ready opens the diaries, records the turns that wait in the spool, and erases what was ruled out.
func (a *App) Ready(ctx context.Context) error {
	if a.ready {
		return nil
	}
	if err := a.open(); err != nil {
		return err
	}
	if !a.shelf.Exists(diary.Personal) {
		return diary.ErrNoDiary
	}
	a.ready = true
	a.CatchUp(ctx, 30*time.Second)
	a.unerased = a.finishErasures(ctx)
	if a.unerased != nil {
		a.Warn("something that you have erased is not yet gone: %v", a.unerased)
	}
	return nil
}

// goUnattended is for work that the user did not start: an editor's password
// dialog must not open for it. It comes before the shelf is opened.
func (a *App) goUnattended() {
	a.unattended = true
	_ = os.Setenv("GIT_ASKPASS", "") // fails only on a bad name
	_ = os.Setenv("SSH_ASKPASS_REQUIRE", "never")
}

// notice keeps for status what the user must learn, if nobody is watching now.
func (a *App) notice(text string) string {
	if a.unattended {
		background.Tell(a.config.State, text)
	}
	return text
}

func plural(n int, one, many string) string { return lang.English.Count(n, one, many, "") }

// inDiary says which diary an error is about.
func inDiary(d *diary.Diary, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("diary %s: %w", d.Name, err)
}
