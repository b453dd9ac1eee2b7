package capture

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/git"
)

const (
	payloadDeadline = time.Second // some clients never close the hook's input
	maxPayload      = 64 << 20
)

// Event is what a hook was told.
type Event struct {
	agent.Hook
	Skip   bool // whether it is under the skip switch, once it is spooled
	reader agent.Reader
	commit string // of the git hook
}

// ReadEvent reads one payload for the hook of a name. It returns nil if there is
// nothing to record, with an error only if the hook itself is set up wrongly.
func ReadEvent(ctx context.Context, agents agent.List, name, home string, stdin io.Reader) (*Event, error) {
	if name == agent.Git {
		return commitEvent(ctx, agents), nil
	}
	if agents.Named(name) == nil && name != agent.Plugin {
		return nil, fmt.Errorf("a hook names the agent %q, not %s: run `git diary install`", name, agent.Or(agents.Names(agent.Git, agent.External)))
	}
	hook := agents.Hear(name, readPayload(stdin), home)
	if hook.Transcript == "" && hook.Session == "" {
		return nil, nil
	}
	if hook.Transcript != "" {
		hook.Transcript, _ = filepath.Abs(hook.Transcript) // without a working folder it is found by its session
	}
	return &Event{Hook: hook, reader: agents.Named(hook.Agent).NewReader(home)}, nil
}

// readPayload returns one JSON value, or nothing if none comes in time.
func readPayload(stdin io.Reader) []byte {
	read := make(chan json.RawMessage, 1)
	go func() {
		var payload json.RawMessage
		_ = payloadDecoder(io.LimitReader(stdin, maxPayload)).Decode(&payload) // it then stays empty
		read <- payload
	}()
	select {
	case payload := <-read:
		return payload
	case <-time.After(payloadDeadline):
		return nil
	}
}

// payloadDecoder heeds a byte order mark.
func payloadDecoder(input io.Reader) *json.Decoder {
	return json.NewDecoder(transform.NewReader(input, textunicode.BOMOverride(transform.Nop)))
}

// phase says where in a turn the event falls.
func (e *Event) phase() phase {
	switch e.Moment {
	case agent.SessionStarted, agent.SessionResumed:
		return opening
	case agent.Prompted:
		return beginning
	case agent.Answered, agent.Interrupted, agent.Failed, agent.Unnamed:
		return ending
	case agent.SessionEnded:
		return closing
	default:
		return during
	}
}

// NeedsWorker reports whether the event may bring a turn to record.
func (e *Event) NeedsWorker() bool { return e.Moment != agent.ToolUsed }

// Spool leaves the event's mark, what only it was told, and its job. It returns the request for [TakeBaseline], if a turn is beginning.
func (e *Event) Spool(paths config.Paths) (baseline string, err error) {
	e.Skip = e.switchedOff(paths)
	j := job{Agent: e.Agent, Session: e.Session, Path: e.Transcript, Commit: e.commit, Time: time.Now(), Skip: e.Skip}
	if e.Agent == agent.Git {
		return "", j.save(paths)
	}
	key, size := transcriptKey(e.reader, e.Transcript, e.Session), int64(-1)
	if info, err := os.Stat(e.Transcript); err == nil {
		size = info.Size()
	}
	m := mark{phase: e.phase(), skip: j.Skip, size: max(size, 0), time: cmp.Or(e.At, j.Time)}
	if size < 0 && m.phase.ends() {
		m.size = unknownSize
	}
	err = e.leave(m, paths, key)
	if err != nil && j.Skip { // a skip that cannot be noted must not be followed by a job
		return "", err
	}
	if e.Facts != nil && !j.Skip {
		j.Words, j.Last = transcriptKey(e.reader, "", e.Session), m.phase == closing
		err = errors.Join(err, e.keep(paths, j.Words, j.Time, size))
	}
	if !e.NeedsWorker() {
		return "", err
	}
	j.Ended, j.Lags = m.phase.ends(), e.Lags
	answered := e.Moment == agent.Answered || e.Moment == agent.Unnamed || e.Moment == agent.Failed && e.Lags
	if answered && !j.Skip {
		j.Stopped, j.Reply = true, letters(e.LastReply)
	}
	if m.phase == beginning && !j.Skip && e.Cwd != "" {
		baseline = baselineRequest(key, m.time, e.Cwd)
	}
	return baseline, errors.Join(err, j.save(paths))
}

// leave notes a mark, unless it says nothing.
func (e *Event) leave(m mark, paths config.Paths, key string) error {
	if m.phase == during && !m.skip {
		return nil
	}
	err := m.append(paths, key)
	if err == nil && m.skip && e.Unheralded { // the switch holds until a hook says otherwise
		m.phase = during
		err = m.append(paths, key)
	}
	return err
}

// letters measures a reply in a way that joining its blocks does not change.
func letters(text string) (n int) {
	for _, r := range strings.ToValidUTF8(text, "") {
		if !unicode.IsSpace(r) && r != unicode.ReplacementChar {
			n++
		}
	}
	return n
}

// commitEvent describes the commit that has just been made here, or is nil.
func commitEvent(ctx context.Context, agents agent.List) *Event {
	output, err := git.Client{}.Output(ctx, "rev-parse", "--show-toplevel", "HEAD", "--git-path", "rebase-merge")
	lines := strings.Split(output, "\n")
	if err != nil || len(lines) != 3 {
		return nil // no repository, or no commit
	}
	// A rebase only copies commits that are recorded already.
	if _, err := os.Stat(lines[2]); err == nil {
		return nil
	}
	return &Event{Hook: agent.Hook{Agent: agent.Git, Transcript: lines[0], Session: agents.Inside()}, commit: lines[1]}
}

// recordCommit does the job of the git hook, whose Session is the agent that made the commit, if any.
func (p *pass) recordCommit(ctx context.Context, j *job) error {
	finder := coderepo.NewFinder(p.paths.Home)
	work, info, err := finder.Commit(ctx, j.Path, j.Commit)
	if ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	// The commit is gone, or an agent's turn will tell of it.
	if err != nil || j.Session != "" && p.hooked(j.Session) {
		j.remove(p.paths)
		return nil
	}
	draft := p.commitDraft(ctx, finder, work, info)
	outcomes := []diary.Outcome{{Status: diary.Skipped}}
	if !j.Skip {
		outcomes, err = p.recorder.Record(ctx, draft)
	}
	if err == nil && outcomes[0].Status == diary.Skipped { // a backfill must leave it out too
		err = p.shelf.Rules.Give(ctx, orders.Order{Kind: orders.Skip, ID: draft.Entry.ID, Began: info.CommitTime.UTC()})
	}
	if err != nil {
		j.fail(p.paths, err)
		return err
	}
	p.tally.count(outcomes[0])
	j.remove(p.paths)
	return nil
}
