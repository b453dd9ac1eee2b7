package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	diarycli "github.com/git-diary/git-diary/internal/cli"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

var update = flag.Bool("update", false, "write the reference anew, and add to the lists of what must keep working")

// pin holds names against a list that only ever grows.
func pin(t *testing.T, list string, names []string) {
	t.Helper()
	path := filepath.Join("testdata", "interface", list+".txt")
	data, _ := os.ReadFile(path)
	pinned := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	missing := func(from, these []string) []string {
		return slices.DeleteFunc(slices.Clone(these), func(name string) bool { return slices.Contains(from, name) })
	}
	assert.Empty(t, missing(names, pinned), "a release had these, so they must keep working")
	if !*update {
		assert.Empty(t, missing(pinned, names), "these are new: `make generate` pins them")
		return
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	all := slices.Compact(slices.Sorted(slices.Values(append(pinned, names...))))
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644))
}

func TestTheInterfaceOfTheCommandLine(t *testing.T) {
	t.Parallel()
	var names []string
	var walk func(parent string, commands []*cli.Command)
	walk = func(parent string, commands []*cli.Command) {
		for _, command := range slices.DeleteFunc(slices.Clone(commands), func(c *cli.Command) bool { return c.Hidden }) {
			for _, name := range command.Names() {
				names = append(names, parent+name)
			}
			for _, f := range command.Flags {
				for _, name := range f.Names() {
					names = append(names, parent+command.Name+" --"+name+map[bool]string{true: "="}[f.(cli.DocGenerationFlag).TakesValue()])
				}
			}
			walk(parent+command.Name+" ", command.Subcommands)
		}
	}
	walk("", diarycli.Commands())
	pin(t, "commands", names)
	names = nil
	for _, setting := range config.Settings() {
		names = slices.Concat(names, []string{setting.Key}, setting.Aliases, setting.Env)
	}
	pin(t, "settings", names)
}

// keysOf lists the paths in some JSON, with their types. Below a map of names, such as projects, the keys are data.
func keysOf(t *testing.T, label, output string) (keys []string) {
	t.Helper()
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			named := slices.Contains([]string{"projects", "categories", "members", "agents", "daily", "models", "commit_types", "outcomes", "metadata"}, path[strings.LastIndexAny(path, ". ")+1:])
			for key, inner := range value {
				walk(path+"."+map[bool]string{true: "*", false: key}[named], inner)
			}
		case []any:
			for _, inner := range value {
				walk(path+"[]", inner)
			}
		case nil:
		default:
			keys = append(keys, fmt.Sprintf("%s %T", path, value))
		}
	}
	for _, value := range jsonLines[any](t, output) {
		walk(label+" ", value)
	}
	require.NotEmpty(t, keys, label)
	return keys
}

// interfaceUser is in a team, and has an entry with every field.
func interfaceUser(t *testing.T) (m sandbox.Machine, id string) {
	m = newSyncHost(t).found("alice")
	at, exit := time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC), 0
	e := &entry.Entry{
		ID: "3f9c2a7be01d44c8", Kind: entry.KindTurn, Time: at, End: at.Add(time.Hour), Idle: []entry.Span{{From: at, To: at.Add(time.Minute)}},
		Agent: "claude", Session: "one", Project: "shop", Origin: "example.com/acme/shop", Cwd: "~/shop", Branch: "main", Text: "Coupons",
		Prompts: []string{"Add coupons"}, Replies: []string{"Added coupons."}, Summary: []string{"Coupons"}, Errors: []string{"x"}, Masked: 1,
		Pulls:    []string{"https://example.com/acme/shop/pull/7"},
		Files:    []entry.File{{Path: "a.go", Change: entry.Created, Added: 1, Removed: 1}},
		Commands: []entry.Command{{Command: "make", Exit: &exit}}, Commits: []entry.Commit{{Hash: m.Git("rev-parse", "HEAD"), Subject: "feat: coupons"}},
		Tokens: []entry.Tokens{{Model: "m", Input: 1, CacheRead: 1, CacheWrite: 1, Output: 1}},
		Tasks: []entry.Task{{
			ID: "1", Subject: "Coupons", Status: "pending", Time: at, Description: "d", ActiveForm: "a", Owner: "o",
			Blocks: []string{"2"}, BlockedBy: []string{"3"}, Metadata: map[string]any{"k": "v"},
		}},
	}
	showcaseImport(t, m, e)
	m.Diary("memory", "add", "likes", "tea")
	m.Diary("reflect", "note", "Coupons never stack")
	m.Diary("sync")
	return m, e.ID
}

func TestTheInterfaceInJSON(t *testing.T) {
	t.Parallel()
	m, id := interfaceUser(t)
	var keys []string
	for _, line := range []string{
		"show ID", "show ID --history", "log --kind turn", "search coupons --kind turn", "trace a.go", "why HEAD", "stats", "report --month 2026-07",
		"report --month 2026-07 --hours", "tasks", "tasks --events", "audit", "audit --verify", "status", "team members", "key list", "sync",
		"backfill", "version", "config --keys", "memory list", "reflect notes", "write -m Coupons", "cost --by month",
		"report --month 2026-07 --by day --rate 90", "standup --month 2026-07",
	} {
		keys = append(keys, keysOf(t, line+":", m.Diary(append(strings.Fields(strings.Replace(line, "ID", id, 1)), "--json")...))...)
	}
	pin(t, "json", keys)
}

func TestTheInterfaceOfTheServers(t *testing.T) {
	t.Parallel()
	m, id := interfaceUser(t)
	var names []string
	for tool, err := range mcpConnect(t, m, "test", "--tools", "recall,memory,reflection").Tools(t.Context(), nil) {
		require.NoError(t, err)
		var schema struct {
			Properties map[string]struct{ Type any }
			Required   []string
		}
		data, _ := json.Marshal(tool.InputSchema)
		require.NoError(t, json.Unmarshal(data, &schema))
		names = append(names, fmt.Sprint(tool.Name, " requires ", schema.Required))
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			names = append(names, fmt.Sprint(tool.Name, " ", name, " ", schema.Properties[name].Type))
		}
	}
	pin(t, "mcp", names)

	address := dashboardServe(t, m)
	names = nil
	for _, route := range []string{
		"version?", "choices?", "overview?", "hours?", "timeline?", "search?q=coupons", "sessions?", "session?id=one", "journal?", "entry?id=" + id,
		"revisions?id=" + id, "tasks?", "report?", "audit?", "members?",
	} {
		response, err := http.Get(fmt.Sprintf("http://%s/api/%s&%s", address.Host, route, address.RawQuery))
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, response.Body.Close())
		if name, _, _ := strings.Cut(route, "?"); err == nil && response.StatusCode == http.StatusOK && json.Valid(body) {
			names = append(names, "GET /api/"+name)
		}
	}
	pin(t, "routes", names)
}
