package notion

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/exchange/notion/notiontest"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/index"
)

type object = notiontest.Object

const year = 2026

func noon() time.Time { return time.Date(year, 7, 1, 12, 0, 0, 0, time.UTC) }

// scene is a local Notion, and a work log in it whose client never waits.
type scene struct {
	*notiontest.Server
	Workspace
	t *testing.T
}

func newScene(t *testing.T) *scene {
	t.Helper()
	server := notiontest.New(t)
	s := &scene{Server: server, t: t, Workspace: Workspace{
		Client: api.Client{URL: server.URL, Token: notiontest.Token, Wait: func(time.Duration) time.Duration { return 0 }},
		Page:   server.Root, StateDir: t.TempDir(),
	}}
	s.obey(redact.Rules{})
	return s
}

func (s *scene) obey(rules redact.Rules) {
	s.t.Helper()
	var err error
	s.Rules, err = redact.New(rules)
	require.NoError(s.t, err)
}

func (s *scene) rows() []notiontest.Row { return s.Server.Rows() }

func (s *scene) db() notiontest.Database {
	s.t.Helper()
	databases := s.Databases()
	require.Len(s.t, databases, 1)
	return databases[0]
}

func (s *scene) push(items ...index.Item) Result {
	s.t.Helper()
	result, err := s.Push(s.t.Context(), items, PushOptions{})
	require.NoError(s.t, err)
	return result
}

func (s *scene) ensure() Repairs {
	s.t.Helper()
	repairs, err := s.Ensure(s.t.Context(), year, false)
	require.NoError(s.t, err)
	require.False(s.t, repairs.Failed(), repairs.Problems)
	return repairs
}

// withSubItems makes the database, and turns its sub-items on.
func (s *scene) withSubItems() *scene {
	s.t.Helper()
	s.AddTwoWayRelation(s.AddLegacyDatabase(year), "Parent item", "Sub-item")
	return s
}

func (s *scene) trash(kind, id string) {
	s.t.Helper()
	s.Do(http.MethodPatch, "/"+kind+"/"+id, object{"in_trash": true})
}

func idOf(title string) string { return entry.DeriveID("test", title) }

// work is a task of session "one", whose id follows from its title.
func work(title string, fields object) index.Item {
	return index.Item{Member: "alice", Entry: &entry.Entry{
		ID: idOf(title), Kind: entry.KindWork, Time: noon(), Session: "one", Project: "shop", Title: title, Fields: fields,
	}}
}

func in(session string, at time.Time, item index.Item) index.Item {
	item.Session, item.Time = session, at
	return item
}

func family() []index.Item {
	return []index.Item{
		work("Parent", object{"task_group": "Checkout"}),
		work("Child", object{"parent": idOf("Parent")}),
		work("Later", object{"depends_on": []string{idOf("Parent")}}),
	}
}

func numbered(prefix string, n int) (texts []string) {
	for i := range n {
		texts = append(texts, prefix+strings.Repeat("i", i+1))
	}
	return texts
}

func outcomes(result Result) (list []Outcome) {
	for _, row := range result.Rows {
		list = append(list, row.Outcome)
	}
	return list
}

func classes(repairs Repairs) (list []string) {
	for _, problem := range repairs.Problems {
		list = append(list, problem.Class)
	}
	return list
}

// failing fails the requests that a test chooses.
func failing(chosen func(notiontest.Request) bool, fault notiontest.Fault) func(notiontest.Request) *notiontest.Fault {
	return func(r notiontest.Request) *notiontest.Fault {
		if chosen(r) {
			return &fault
		}
		return nil
	}
}
