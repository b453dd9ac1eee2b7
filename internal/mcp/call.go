package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/assist/checkin"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
)

// call is one use of a tool. Its arguments have been checked, and the diary exists.
type call struct {
	args
	config *config.Config
	app    *app.App

	server  *Server
	request *sdk.CallToolRequest
}

// index returns the index as the diaries stand. To have the last turns in it, use [call.current].
func (c *call) index(ctx context.Context) (*index.Index, error) {
	x, err := c.app.IndexAsItStands(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		go c.server.buildIndex(context.WithoutCancel(ctx))
		return nil, fmt.Errorf("its index is being built: %w", ctx.Err())
	}
	return x, err
}

// buildIndex does for a later call what takes longer than a call may. That call reports any fault.
func (s *Server) buildIndex(ctx context.Context) {
	if !s.building.TryLock() {
		return
	}
	defer s.building.Unlock()
	a := s.App.Fresh()
	defer a.Close()
	_, _ = a.IndexAsItStands(ctx)
}

// current returns the index once the turns that wait are in it, unless they take long.
func (c *call) current(ctx context.Context) (*index.Index, error) {
	c.app.CatchUp(ctx, 5*time.Second)
	return c.index(ctx)
}

// host returns the agent's session that makes this call.
func (c *call) host() app.Caller {
	var client string
	if info := c.request.ClientInfo(); info != nil {
		client = info.Name
	}
	agent, id := c.app.Agents().Host(client, c.request.Params.Meta)
	session := checkin.Find(c.config.Paths, agent, id, c.server.Dir)
	session.ID = cmp.Or(session.ID, c.server.ownSession)
	return app.Caller{Session: session, Dir: c.server.Dir}
}
