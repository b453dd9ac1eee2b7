package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/assist/checkin"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
)

// call is one use of a tool. Its arguments have been checked, and the diary exists.
type call struct {
	args
	config *config.Config
	shelf  *diary.Shelf

	server  *Server
	request *sdk.CallToolRequest
	opened  *index.Index
}

func (c *call) close() {
	if c.opened != nil {
		c.opened.Close()
	}
	c.shelf.Close()
}

// index returns the index as the diaries stand. To have the last turns in it, use [call.current].
func (c *call) index(ctx context.Context) (x *index.Index, err error) {
	if c.opened == nil {
		c.opened, err = index.Open(ctx, c.config, c.shelf, nil)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		go c.server.buildIndex(context.WithoutCancel(ctx), c.config)
		return nil, fmt.Errorf("its index is being built: %w", ctx.Err())
	}
	return c.opened, err
}

// buildIndex does for a later call what takes longer than a call may. That call reports any fault.
func (s *Server) buildIndex(ctx context.Context, cfg *config.Config) {
	if !s.building.TryLock() {
		return
	}
	defer s.building.Unlock()
	shelf := s.open(cfg)
	defer shelf.Close()
	if x, err := index.Open(ctx, cfg, shelf, nil); err == nil {
		x.Close()
	}
}

// current returns the index once the turns that wait are in it, unless they take long.
func (c *call) current(ctx context.Context) (*index.Index, error) {
	brief, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	c.server.Drain(brief, c.shelf)
	return c.index(ctx)
}

func (c *call) project(ctx context.Context) coderepo.Project {
	return coderepo.NewFinder(c.config.Home).Project(ctx, c.server.Dir)
}

// host returns the agent's session that makes this call.
func (c *call) host() checkin.Session {
	var agent, id string
	if client := c.request.ClientInfo(); client != nil {
		agent = client.Name
	}
	switch {
	case agent == "claude-code":
		agent, id = "claude", os.Getenv("CLAUDE_CODE_SESSION_ID")
	case strings.HasPrefix(agent, "codex"):
		// A subagent has a thread of its own, in the session of its parent.
		session, _ := c.request.Params.Meta["sessionId"].(string)
		thread, _ := c.request.Params.Meta["threadId"].(string)
		agent, id = "codex", cmp.Or(session, thread)
	case strings.HasPrefix(agent, "gemini-cli"):
		agent = "gemini"
	default:
		id = os.Getenv("CLAUDE_CODE_SESSION_ID")
	}
	session := checkin.Find(c.server.Paths, agent, id, c.server.Dir)
	session.ID = cmp.Or(session.ID, c.server.ownSession)
	return session
}

// switchedOff also asks the session's hooks, since Codex keeps GIT_DIARY_SKIP from its servers.
func (c *call) switchedOff() bool {
	return diary.SwitchedOff() || c.host().Skip
}

var errSkipped = errors.New("nothing was recorded, since the user's privacy rules leave out this project or this text")

// drafts ties entries to the host's session and the project.
func (c *call) drafts(ctx context.Context, entries ...*entry.Entry) []diary.Draft {
	host := c.host()
	drafts := make([]diary.Draft, len(entries))
	for i, e := range entries {
		e.Agent, e.Session = host.Agent, cmp.Or(e.Session, host.ID)
		drafts[i] = diary.DraftIn(ctx, c.config.Home, c.server.Dir, e)
	}
	return drafts
}

// admitted returns an error unless the user's switch and rules let all the drafts in.
func (c *call) admitted(drafts ...diary.Draft) error {
	if c.switchedOff() {
		return diary.ErrSwitchedOff
	}
	previews, err := c.shelf.Rules.Preview(drafts...)
	for _, e := range previews {
		if e == nil {
			return errSkipped
		}
	}
	return err
}

// record writes all the entries or none, and returns them as they were stored.
func (c *call) record(ctx context.Context, entries ...*entry.Entry) ([]*entry.Entry, error) {
	drafts := c.drafts(ctx, entries...)
	if err := c.admitted(drafts...); err != nil {
		return nil, err
	}
	outcomes, err := diary.NewRecorder(c.shelf).Record(ctx, drafts...)
	if err != nil {
		return nil, err
	}
	c.server.Wrote(ctx, c.shelf)
	stored := make([]*entry.Entry, len(outcomes))
	for i, outcome := range outcomes {
		if stored[i] = outcome.Entry; !outcome.Written() {
			return nil, errSkipped
		}
	}
	return stored, nil
}
