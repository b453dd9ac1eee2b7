// Package notiontest is a local Notion for tests. It keeps state, and refuses
// what Notion's reference says that version 2026-03-11 of the API refuses.
//
// It shares no code with the client, so that a mistake there is not repeated here.
package notiontest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Token is the one token that a server accepts.
const Token = "local-notion-token-for-tests"

const (
	version         = "2026-03-11"
	maxRequestBytes = 500_000
)

// Object is a JSON object.
type Object = map[string]any

// Server is a workspace with one shared page.
type Server struct {
	URL  string
	Root string // the id of the shared page

	// QueryLimit is the number of rows at which one query ends.
	QueryLimit int

	t        testing.TB
	mu       sync.Mutex
	routes   *http.ServeMux
	pages    []*page
	tables   []*table
	views    []Object
	serial   int
	requests []Request
	fault    func(Request) *Fault
}

// Request is a request that the server got, and what it made of it.
type Request struct {
	Number       int    // from 1, since the last Reset
	Method, Path string // the path is without /v1
	Body         string
	Status       int // 0 if it was not carried out
	Reply        string
}

// IsWrite reports whether the request asks for a change.
func (r Request) IsWrite() bool {
	return r.Method != http.MethodGet && !strings.HasSuffix(r.Path, "/query")
}

// IsNewRow reports whether the request asks for a row to be created.
func (r Request) IsNewRow() bool {
	return r.Method == http.MethodPost && r.Path == "/pages" && strings.Contains(r.Body, `"data_source_id"`)
}

// Fault is a way for a request to go wrong.
type Fault struct {
	Status     int    // 0 closes the connection without an answer
	RetryAfter string // "0" unless given, so that a client need not wait
	Lands      bool   // the request takes effect all the same
	Hangs      bool   // no answer comes until the client has gone
	Then       func() // runs before the answer is due
}

// New starts a server, which ends with the test.
func New(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, QueryLimit: 10_000, routes: http.NewServeMux()}
	s.Root = s.addPage(&page{title: "Work log"}).id
	for pattern, handler := range map[string]func(admitted) Object{
		"GET /v1/users/me": s.getBot, "GET /v1/blocks/{id}": s.getBlock, "GET /v1/blocks/{id}/children": s.listChildren,
		"POST /v1/pages": s.createPage, "GET /v1/pages/{id}": s.getPage, "PATCH /v1/pages/{id}": s.updatePage,
		"GET /v1/pages/{id}/properties/{property}": s.listRelation,
		"POST /v1/databases":                       s.createDatabase, "GET /v1/databases/{id}": s.getDatabase, "PATCH /v1/databases/{id}": s.updateDatabase,
		"GET /v1/data_sources/{id}": s.getSource, "PATCH /v1/data_sources/{id}": s.updateSource, "POST /v1/data_sources/{id}/query": s.query,
		"GET /v1/views": s.listViews, "POST /v1/views": s.createView, "GET /v1/views/{id}": s.getView, "PATCH /v1/views/{id}": s.updateView,
		"/": func(admitted) Object { panic(refusal{400, "invalid_request_url", "Invalid request URL."}) },
	} {
		s.routes.HandleFunc(pattern, serve(handler))
	}
	server := httptest.NewServer(http.HandlerFunc(s.handle))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Env returns the variables that point git-diary at the server.
func (s *Server) Env() []string {
	return []string{"GIT_DIARY_NOTION_URL=" + s.URL, "GIT_DIARY_NOTION_TOKEN=" + Token, "GIT_DIARY_NOTION_PAGE=" + s.Root}
}

// Fail has each later request fail as fault says, or succeed where it returns nil.
func (s *Server) Fail(fault func(Request) *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Reset ends the faults and forgets the requests. The content stays.
func (s *Server) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault, s.requests = nil, nil
}

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Writes returns the requests so far that asked for a change.
func (s *Server) Writes() []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool { return !r.IsWrite() })
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	reply, fault := s.take(r, string(body))
	if fault == nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
		return
	}
	if fault.Then != nil {
		fault.Then()
	}
	if fault.Hangs {
		<-r.Context().Done()
	}
	if fault.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Retry-After", cmp.Or(fault.RetryAfter, "0"))
	refusal{fault.Status, errorCodes[fault.Status], "The request failed."}.write(w)
}

// take logs a request, and carries it out unless a fault is in the way.
func (s *Server) take(r *http.Request, body string) (reply *httptest.ResponseRecorder, fault *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request := Request{Number: len(s.requests) + 1, Method: r.Method, Path: strings.TrimPrefix(r.URL.Path, "/v1"), Body: body}
	if s.fault != nil {
		fault = s.fault(request)
	}
	if fault == nil || fault.Lands {
		reply, r.Body = httptest.NewRecorder(), io.NopCloser(strings.NewReader(body))
		s.routes.ServeHTTP(reply, r)
		request.Status, request.Reply = reply.Code, reply.Body.String()
	}
	s.requests = append(s.requests, request)
	return reply, fault
}

// admitted is a request whose headers are in order.
type admitted struct {
	*http.Request
	body Object
}

func serve(handler func(admitted) Object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			switch failure := recover().(type) {
			case nil:
			case refusal:
				failure.write(w)
			default:
				panic(failure)
			}
		}()
		_ = json.NewEncoder(w).Encode(handler(admit(r)))
	}
}

func admit(r *http.Request) admitted {
	c := admitted{Request: r, body: Object{}}
	data, _ := io.ReadAll(r.Body)
	switch named := r.Header.Get("Notion-Version"); {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		panic(refusal{401, "unauthorized", "API token is invalid."})
	case named == "":
		panic(refusal{400, "missing_version", "Notion-Version header should be defined."})
	case named != version:
		invalid("Notion-Version header should be %q, instead was %q.", version, named)
	case len(data) > maxRequestBytes:
		panic(refusal{413, "validation_error", "Request body too large."})
	case len(data) > 0 && (r.Header.Get("Content-Type") != "application/json" || json.Unmarshal(data, &c.body) != nil):
		panic(refusal{400, "invalid_json", "Error parsing JSON body."})
	}
	return c
}

// refusal ends a handler, as a panic: checks lie many calls deep.
type refusal struct {
	status        int
	code, message string
}

func (r refusal) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(Object{"object": "error", "status": r.status, "code": r.code, "message": r.message})
}

var errorCodes = map[int]string{
	400: "validation_error", 401: "unauthorized", 403: "restricted_resource", 404: "object_not_found", 409: "conflict_error",
	429: "rate_limited", 500: "internal_server_error", 502: "bad_gateway", 503: "service_unavailable", 504: "gateway_timeout",
	529: "service_overload",
}

func invalid(format string, args ...any) {
	panic(refusal{400, "validation_error", fmt.Sprintf(format, args...)})
}

func notFound(kind, id string) refusal {
	return refusal{404, "object_not_found", "Could not find " + kind + " with ID: " + id + ". Make sure that it is shared with your integration."}
}

func find[T any](kind, id string, objects []T, idOf func(T) string) T {
	at := slices.IndexFunc(objects, func(object T) bool { return sameID(idOf(object), id) })
	if at < 0 {
		panic(notFound(kind, id))
	}
	return objects[at]
}

// identity is what every stored object has.
type identity struct {
	id, created string
	serial      int
}

// newIdentity gives three objects in a row the same time: Notion's are whole minutes.
func (s *Server) newIdentity() identity {
	s.serial++
	created := time.Date(2026, 1, 1, 0, s.serial/3, 0, 0, time.UTC)
	return identity{fmt.Sprintf("1f2e3d4c-5b6a-4798-8a9b-%012x", s.serial), created.Format("2006-01-02T15:04:05.000Z"), s.serial}
}

func undashed(id string) string { return strings.ReplaceAll(id, "-", "") }

func sameID(a, b string) bool { return undashed(a) == undashed(b) }

func (i identity) object(kind string, fields Object) Object {
	fields["object"], fields["id"], fields["created_time"], fields["last_edited_time"] = kind, i.id, i.created, i.created
	return fields
}

func (i identity) url() string { return "https://notion.example/" + undashed(i.id) }

func bot() Object { return Object{"object": "user", "id": "1f2e3d4c-5b6a-4798-8a9b-000000000000"} }

func (s *Server) getBot(admitted) Object {
	user := bot()
	user["type"], user["name"], user["avatar_url"] = "bot", "git-diary", nil
	user["bot"] = Object{
		"owner": Object{"type": "workspace", "workspace": true}, "workspace_id": s.Root, "workspace_name": "Acme",
		"workspace_limits": Object{"max_file_upload_size_in_bytes": 5 << 20},
	}
	return user
}
