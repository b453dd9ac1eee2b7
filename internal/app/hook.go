package app

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/assist/checkin"
	"github.com/git-diary/git-diary/internal/assist/recall"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Hook is what an agent runs around each turn. The agent waits for it, so it
// only leaves a job in the spool, and starts a worker: see [App.Work]. With wait, it records the turn itself.
// The reply is for printing as JSON. It is nil unless the user has switched something on.
func (a *App) Hook(ctx context.Context, name string, payload io.Reader, wait bool) (reply any, err error) {
	a.unattended = true
	paths, err := a.Paths()
	if err != nil {
		return reply, err
	}
	if host := a.agents.InDaemon(); host != nil && host.Name != name { // its own hooks know their session
		a.HeedDaemon()
	}
	if name == agent.External {
		return nil, a.hookExternal(ctx, paths, payload, wait)
	}
	event, err := capture.ReadEvent(ctx, a.agents, name, paths.Home, payload)
	if err != nil {
		background.Note(paths.State, "hook", err)
	}
	if event == nil {
		return reply, err
	}
	// If the job cannot be left, a later hook's worker catches up with the transcript.
	baseline, unspooled := event.Spool(paths)
	background.Note(paths.State, "hook", unspooled)
	if !event.NeedsWorker() {
		return nil, unspooled
	}
	err = a.record(ctx, paths, baseline, wait)
	words, unanswered := a.replyTo(ctx, event)
	return a.agents.Answer(&event.Hook, words), errors.Join(unspooled, err, unanswered)
}

// hookExternal takes turns that are sent whole. No transcript makes up for one that it refuses, so status tells of that.
func (a *App) hookExternal(ctx context.Context, paths config.Paths, payload io.Reader, wait bool) error {
	spooled, err := capture.SpoolExternal(a.agents, paths, payload)
	if !diary.SwitchedOff() {
		background.Note(paths.State, "hook "+agent.External, err)
	}
	if spooled == 0 {
		return err
	}
	return errors.Join(err, a.record(ctx, paths, "", wait))
}

// record has a hook's job done: here if it is to wait, and else by a worker.
func (a *App) record(ctx context.Context, paths config.Paths, baseline string, wait bool) error {
	if !wait {
		return a.startWorker(capture.BaselineVariable + "=" + baseline)
	}
	debug.SetGCPercent(400) // one turn is then recorded without a collection
	capture.TakeBaseline(ctx, paths, baseline)
	if err := a.open(); err != nil {
		background.Note(paths.State, "config", err)
		return err
	}
	return a.drain(ctx)
}

// toldWords are those that hooks were told, of turns that are not yet recorded.
func (a *App) toldWords() keptCopy {
	return keptCopy{
		inUse: func(context.Context) bool { return capture.HoldsWords(a.config.Paths) },
		drop:  func(ctx context.Context, _ []string) (string, error) { return "", a.scribe().DropWords(ctx) },
	}
}

// hookPatience is how long a hook may read the diary, where the user has asked for that.
const hookPatience = 3 * time.Second

func (a *App) replyTo(ctx context.Context, event *capture.Event) (reply agent.Reply, err error) {
	if event.Session == "" || event.Repeated || a.open() != nil { // the worker reports a bad config
		return reply, nil
	}
	texts, err := checkin.Observe(a.config, checkin.Event{Hook: event.Hook, Skip: event.Skip, Time: a.Now()})
	// A session that is resumed, forked or compacted has had its opening.
	if event.Moment == agent.SessionStarted && event.Cwd != "" {
		texts = append(texts, a.openingTexts(ctx, event.Cwd)...)
	}
	if len(texts) > 0 {
		reply.ForModel.Event, reply.ForModel.Context = event.Name, strings.Join(texts, "\n\n")
	}
	// Only these events are sure to show the user a message; a turn that is interrupted has no end.
	if event.Moment == agent.Prompted || event.Moment == agent.Answered {
		if signal, raised := checkin.TakeSignal(a.config.Paths, event.Agent, event.Session); raised {
			reply.ForUser = a.signalText(ctx, signal)
		}
	}
	return reply, err
}

// signalText gives the agent's reason too, unless that is private or cannot be read.
func (a *App) signalText(ctx context.Context, signal checkin.Signal) string {
	text := "git-diary: the agent suggests closing this session."
	if signal.Exit {
		text = "git-diary: the agent asks to end this conversation."
	}
	ctx, cancel := context.WithTimeout(ctx, hookPatience)
	defer cancel()
	x, err := a.IndexAsItStands(ctx)
	if err != nil {
		return text + " For its reason: git diary reflect -n 3"
	}
	if item, err := x.Get(ctx, signal.Entry, index.Filter{Own: true}); err == nil && item.Text != "" {
		text += " Its reason: " + term.Truncate(term.Line(item.Text), 500)
	}
	return text
}

// opening is text from the diary that an agent gets when its session starts.
type opening struct {
	setting config.Setting // the switch, which is off by default
	// text may be empty. dir is the session's folder.
	text func(ctx context.Context, dir string) (string, error)
}

// openings lists those that are switched on.
func (a *App) openings() []opening {
	all := []opening{{config.RecallStart, a.whereWorkStopped}, {config.MemoryAtStart, a.preferences}}
	return slices.DeleteFunc(all, func(o opening) bool { return !a.config.Bool(o.setting) })
}

func (a *App) openingTexts(ctx context.Context, dir string) (texts []string) {
	ctx, cancel := context.WithTimeout(ctx, hookPatience)
	defer cancel()
	var failure error
	for _, o := range a.openings() {
		text, err := o.text(ctx, dir)
		failure = errors.Join(failure, err)
		if err == nil && text != "" {
			texts = append(texts, text)
		}
	}
	background.Note(a.config.State, "session start", failure)
	return texts
}

func (a *App) whereWorkStopped(ctx context.Context, dir string) (string, error) {
	x, err := a.IndexAsItStands(ctx)
	if err != nil {
		return "", err
	}
	return recall.NewReader(ctx, x, a.config, dir).Start(ctx)
}

func (a *App) preferences(ctx context.Context, _ string) (string, error) {
	const room = 2000 // bytes
	if a.config.Get(config.MemoryStore) == "kv" {
		return "", errors.New("memory.start does not work with the store kv, since a hook never uses the network")
	}
	m, err := a.Memory(ctx, "")
	if err != nil {
		return "", err
	}
	return m.Recall(ctx, m.User, room)
}

// indexFollowUp keeps the index up to date, since an opening has no time to build it.
func (a *App) indexFollowUp() followUp {
	return followUp{
		name:    "index",
		enabled: func(context.Context) bool { return len(a.openings()) > 0 },
		work:    func(ctx context.Context) error { return a.withIndex(ctx, func(*index.Index) error { return nil }) },
	}
}
