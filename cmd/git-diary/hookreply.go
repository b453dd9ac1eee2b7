package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/assist/checkin"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/text/term"
)

// opening is text from the diary that an agent gets when its session starts.
type opening struct {
	setting config.Setting // the switch, which is off by default
	// text may be empty. dir is the session's folder.
	text func(ctx context.Context, shelf *diary.Shelf, dir string) (string, error)
}

// openings are added by the files of their commands.
var openings []opening

// An opening has no time to build the index, so the worker keeps it up to date.
func init() {
	followUps = append(followUps, followUp{
		name: "index",
		enabled: func(_ context.Context, shelf *diary.Shelf) bool {
			return slices.ContainsFunc(openings, func(o opening) bool { return shelf.Config().Bool(o.setting) })
		},
		run: func(ctx context.Context, _ *call, shelf *diary.Shelf) error {
			x, err := index.Open(ctx, shelf.Config(), shelf, nil)
			if err == nil {
				x.Close()
			}
			return err
		},
	})
}

// hookPatience is how long a hook may read the diary, where the user has asked for that.
const hookPatience = 3 * time.Second

// hookReply is understood by all three agents.
type hookReply struct {
	ForUser  string `json:"systemMessage,omitempty"`
	ForModel struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput,omitzero"`
}

// replyToHook prints what the user has switched on, and else nothing.
func (c *call) replyToHook(ctx context.Context, event *capture.Event) error {
	if event.Session == "" {
		return nil
	}
	cfg, err := c.config()
	if err != nil {
		return nil // the worker reports it
	}
	texts, err := checkin.Observe(cfg, checkin.Event{
		Agent: event.Agent, Session: event.Session, Name: event.Name, Dir: event.Cwd,
		Source: event.Source, Trigger: event.Trigger, Skip: diary.SwitchedOff(), Time: time.Now(),
	})
	var reply hookReply
	// A session that is resumed, forked or compacted has had its opening.
	if event.Name == "SessionStart" && event.Cwd != "" && slices.Contains([]string{"", "startup", "clear"}, event.Source) {
		texts = append(texts, c.openingTexts(ctx, cfg, event.Cwd)...)
	}
	if len(texts) > 0 {
		reply.ForModel.Event, reply.ForModel.Context = event.Name, strings.Join(texts, "\n\n")
	}
	// Only these events are sure to show the user a message; a turn that is interrupted has no end.
	if slices.Contains([]string{"Stop", "AfterAgent", "UserPromptSubmit", "BeforeAgent"}, event.Name) {
		if signal, raised := checkin.TakeSignal(cfg.Paths, event.Agent, event.Session); raised {
			reply.ForUser = c.signalText(ctx, signal)
		}
	}
	if reply != (hookReply{}) {
		err = errors.Join(err, c.json(reply))
	}
	return err
}

// signalText gives the agent's reason too, unless that is private or cannot be read.
func (c *call) signalText(ctx context.Context, signal checkin.Signal) string {
	text := "git-diary: the agent suggests closing this session."
	if signal.Exit {
		text = "git-diary: the agent asks to end this conversation."
	}
	ctx, cancel := context.WithTimeout(ctx, hookPatience)
	defer cancel()
	shelf, err := c.shelf()
	if err != nil {
		return text
	}
	x, err := index.Open(ctx, shelf.Config(), shelf, nil)
	if err != nil {
		return text + " For its reason: git diary reflect -n 3"
	}
	defer x.Close()
	if item, err := x.Get(ctx, signal.Entry, index.Filter{Own: true}); err == nil && item.Text != "" {
		text += " Its reason: " + term.Truncate(term.Line(item.Text), 500)
	}
	return text
}

func (c *call) openingTexts(ctx context.Context, cfg *config.Config, dir string) (texts []string) {
	ctx, cancel := context.WithTimeout(ctx, hookPatience)
	defer cancel()
	var failure error
	for _, o := range openings {
		if !cfg.Bool(o.setting) {
			continue
		}
		shelf, err := c.shelf()
		var text string
		if err == nil {
			text, err = o.text(ctx, shelf, dir)
		}
		if failure = errors.Join(failure, err); err == nil && text != "" {
			texts = append(texts, text)
		}
	}
	background.Note(cfg.State, "session start", failure)
	return texts
}
