// Package mcp serves the diary to an agent over the Model Context Protocol.
// Its tools come in sets, so that nobody pays context for those they do not want.
package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
)

// set is the tools that one word of --tools switches on.
type set struct {
	instructions string // a few sentences, which clients give their model
	tools        func() []tool
}

// sets are those that [app.ParseToolSets] knows.
func sets() map[string]set {
	return map[string]set{app.MemoryTools: memorySet(), app.RecallTools: recallSet(), app.ReflectionTools: reflectionSet()}
}

// tool is one thing that an agent may call. Its error is shown to the agent as a tool error.
type tool struct {
	name, description string
	params            []param
	readOnly          bool
	destructive       bool          // it removes something
	outside           bool          // it reaches beyond this machine
	timeout           time.Duration // if not the usual one
	run               func(context.Context, *call) (string, error)
}

// usualTimeout is well under the minute after which some agents give up on a tool.
const usualTimeout = 30 * time.Second

// Server is one agent's way to the diary.
type Server struct {
	App  *app.App
	Dir  string   // the folder of the project
	Sets []string // from [app.ParseToolSets]

	tools      map[string]tool
	ownSession string // stands in where the host's session is unknown
}

// Serve answers a client until it closes its end.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	s.ownSession = "mcp-" + strconv.FormatInt(time.Now().UnixMilli(), 36) + "-" + strings.ToLower(rand.Text()[:6])
	s.tools = map[string]tool{}
	var instructions []string
	for _, name := range s.Sets {
		instructions = append(instructions, sets()[name].instructions)
		for _, t := range sets()[name].tools() {
			s.tools[t.name] = t
		}
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "git-diary", Version: s.App.Version}, &sdk.ServerOptions{
		Instructions: strings.Join(instructions, "\n\n"),
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, t := range s.tools {
		server.AddTool(&sdk.Tool{
			Name: t.name, Description: t.description, InputSchema: object(t.params...).schema(),
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: t.readOnly, DestructiveHint: &t.destructive, OpenWorldHint: &t.outside},
		}, s.handle)
	}
	server.AddReceivingMiddleware(s.unknownTools)
	return server.Run(ctx, patientTransport{in, out})
}

// unknownTools answers with a tool error, which the model reads, in place of a protocol error.
func (s *Server) unknownTools(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if r, ok := request.(*sdk.CallToolRequest); ok && r.Params != nil && s.tools[r.Params.Name].run == nil {
			return result("", fmt.Errorf("there is no tool called %.80q. The tools are: %s",
				r.Params.Name, strings.Join(slices.Sorted(maps.Keys(s.tools)), ", "))), nil
		}
		return next(ctx, method, request)
	}
}

func (s *Server) handle(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	return result(s.answer(ctx, s.tools[request.Params.Name], request)), nil
}

func result(text string, err error) *sdk.CallToolResult {
	if err != nil {
		text = err.Error()
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: err != nil}
}

func (s *Server) answer(ctx context.Context, t tool, request *sdk.CallToolRequest) (text string, err error) {
	defer background.Recover(&err)
	args, err := readArguments(t.params, request.Params.Arguments)
	if err != nil {
		return "", fmt.Errorf("%w. Nothing was done. %s takes %s", err, t.name, object(t.params...).allowed())
	}
	a := s.App.Fresh()
	defer a.Close()
	cfg, err := a.Config()
	if err != nil {
		return "", fmt.Errorf("the user must correct git-diary's settings: %w", err)
	}
	c := &call{args: args, server: s, request: request, app: a, config: cfg}
	if !a.HasDiary(diary.Personal) {
		return "", diary.ErrNoDiary
	}
	if !t.readOnly {
		ctx = context.WithoutCancel(ctx) // what was handed in is kept, even if the client leaves
	}
	if t.timeout == 0 {
		t.timeout = usualTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	text, err = t.run(ctx, c)
	if fault := a.ZoneFault(); fault != nil && t.readOnly && !json.Valid([]byte(text)) {
		text += fmt.Sprintf("\n\nThese days and times may not be the user's, who should know that %v.", fault)
	}
	return text, withRemedy(err)
}

func withRemedy(err error) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the diary is busy (%w). Go on with your work and try later; if it stays so, the user can run `git diary doctor`", err)
	case errors.Is(err, diary.ErrLocked):
		return errors.New("the diary is locked, since its key has a passphrase. The user can set GIT_DIARY_PASSPHRASE in this MCP server's environment")
	}
	return err
}

// call is one use of a tool. Its arguments have been checked, and the diary exists.
type call struct {
	args
	config *config.Config
	app    *app.App

	server  *Server
	request *sdk.CallToolRequest
}

// current returns the index once the turns that wait are in it, unless they take long.
func (c *call) current(ctx context.Context) (*index.Index, error) {
	c.app.CatchUp(ctx, 5*time.Second)
	return c.app.IndexAsItStands(ctx)
}

// host returns the agent's session that makes this call.
func (c *call) host() app.Caller {
	var client string
	if info := c.request.ClientInfo(); info != nil {
		client = info.Name
	}
	agent, id := c.app.Agents().Host(client, c.request.Params.Meta)
	caller := c.app.Caller(agent, id, c.server.Dir)
	caller.ID = cmp.Or(caller.ID, c.server.ownSession)
	return caller
}
