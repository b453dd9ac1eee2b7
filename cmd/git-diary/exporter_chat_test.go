package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

const (
	chatSecret = "s3cr3t-part-of-the-address"
	chatToken  = "token-of-a-bot-that-reads"
)

// chatServer is a channel of Slack or Discord, with their documented limits and answers.
type chatServer struct {
	name, webhook string

	mu       sync.Mutex
	messages []string
	requests int
	faults   []string // for the next posts: "429", "500", "403", or "lost" for an answer that never comes
	limited  time.Time
}

func newChatServer(t *testing.T, name string) *chatServer {
	s := &chatServer{name: name}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests++
		assert.False(t, time.Now().Before(s.limited), "a request came before Retry-After")
		s.serve(w, r)
	}))
	t.Cleanup(server.Close)
	s.webhook = server.URL + "/api/webhooks/1/" + chatSecret
	return s
}

func (s *chatServer) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	history, authorization := "["+strings.Join(s.messages, ",")+"]", r.Header.Get("Authorization")
	switch {
	case r.URL.Path == "/api/conversations.history" && authorization == "Bearer "+chatToken && r.FormValue("channel") == "C1":
		fmt.Fprintf(w, `{"ok":true,"messages":%s}`, history)
	case r.URL.Path == "/api/conversations.history":
		fmt.Fprint(w, `{"ok":false,"error":"invalid_auth"}`)
	case r.URL.Path == "/api/v10/channels/77/messages" && authorization == "Bot "+chatToken:
		fmt.Fprint(w, history)
	case !strings.HasSuffix(r.URL.Path, chatSecret):
		http.Error(w, "no_service", http.StatusNotFound)
	case r.Method == http.MethodGet && s.name == "discord":
		fmt.Fprint(w, `{"name":"Diary","channel_id":"77"}`)
	case !s.accepts(gjson.ParseBytes(body)) || r.Header.Get("Content-Type") != "application/json":
		http.Error(w, "invalid_payload", http.StatusBadRequest)
	default:
		s.post(w, string(body))
	}
}

func (s *chatServer) post(w http.ResponseWriter, body string) {
	fault := ""
	if len(s.faults) > 0 {
		fault, s.faults = s.faults[0], s.faults[1:]
	}
	switch fault {
	case "429":
		s.limited = time.Now().Add(time.Second)
		w.Header().Set("Retry-After", "1")
		http.Error(w, map[string]string{"slack": "rate_limited", "discord": `{"message":"You are being rate limited.","retry_after":1.0}`}[s.name], http.StatusTooManyRequests)
	case "500":
		http.Error(w, "rollup_error", http.StatusInternalServerError)
	case "403":
		http.Error(w, "action_prohibited", http.StatusForbidden)
	default:
		if s.messages = append(s.messages, body); fault == "lost" {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, "ok")
	}
}

func (s *chatServer) accepts(message gjson.Result) bool {
	limits := map[string]map[string]int{
		"slack":   {"text": 40000, `blocks.#(type=="header").text.text`: 150, `blocks.#(type=="section").text.text`: 3000, `blocks.#(type=="context").elements.0.text`: 3000},
		"discord": {"embeds.0.title": 256, "embeds.0.description": 4096, "embeds.0.footer.text": 2048},
	}[s.name]
	total := 0
	for path, limit := range limits {
		length := len(utf16.Encode([]rune(message.Get(path).Str)))
		if total += length; length > limit || length == 0 && message.Get(path).Exists() {
			return false
		}
	}
	return total > 0 && (s.name == "slack" || total <= 6000)
}

func (s *chatServer) fail(faults ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = faults
}

func (s *chatServer) posted() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

func eachChat(t *testing.T, test func(t *testing.T, m sandbox.Machine, s *chatServer, connect func(flags ...string))) {
	t.Parallel()
	for _, name := range []string{"slack", "discord"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, s := newUser(t, "Alice").Project("shop"), newChatServer(t, name)
			test(t, m, s, func(flags ...string) {
				output := settledRun(t, m, append([]string{"config", "--add-exporter", name, "--webhook", s.webhook}, flags...)...)
				assert.NotContains(t, output+m.Diary("config"), chatSecret)
			})
		})
	}
}

func TestAChatIsCheckedBeforeItIsSaved(t *testing.T) {
	eachChat(t, func(t *testing.T, m sandbox.Machine, s *chatServer, connect func(...string)) {
		for want, flags := range map[string][]string{
			"needs --webhook": nil, "whole URL": {"--webhook", "https://example.com/" + chatSecret}, "answered 404": {"--webhook", s.webhook + "x"},
			"takes no --vault": {"--vault", "."},
		} {
			result := m.TryDiary(append([]string{"config", "--add-exporter", s.name}, flags...)...)
			assert.NotZero(t, result.Exit)
			assert.Contains(t, result.Stderr, want)
			assert.NotContains(t, result.Stderr, chatSecret)
		}
		assert.NotContains(t, m.Diary("config"), "export.")
		assert.Contains(t, m.TryDiary("export", s.name).Stderr, "--add-exporter "+s.name)
		connect()
		assert.Empty(t, s.posted())
	})
}

func TestAChatGetsEachNewEntryOnce(t *testing.T) {
	eachChat(t, func(t *testing.T, m sandbox.Machine, s *chatServer, connect func(...string)) {
		connect("--project", "shop")
		old := newCaptureSession(t, m)
		old.unannounced("From before")
		settledRun(t, m, "backfill")
		settledRun(t, m.In("../other"), "write", "-m", "Of another project")
		settledRun(t, m, "reflect", "note", "For the agent alone")
		assert.Empty(t, s.posted())

		session := newCaptureSession(t, m)
		session.turn("Add coupon codes with password=hunter2hunter2")
		session.reply("And more")
		session.hook("Stop")
		require.Len(t, s.posted(), 1)
		assert.Contains(t, s.posted()[0], "Add coupon codes")
		assert.NotContains(t, s.posted()[0], "hunter2")

		requests := s.requests
		assert.Contains(t, m.Diary("export", s.name, "--dry-run"), "Would send 1 entry")
		assert.Equal(t, requests, s.requests)
		m.Diary("config", "--add", "redact.word", "before")
		assert.Contains(t, m.Diary("export", s.name), "Sent 1 entry")
		assert.Contains(t, m.Diary("export", s.name), "has them all")
		require.Len(t, s.posted(), 2)
		assert.NotContains(t, s.posted()[1], "before", "today's rules hold for old entries")
		assert.Contains(t, settledRun(t, m, "delete", "--session", session.id, "--yes"), "still has a copy of entry")
	})
}

func TestAChatSeesOnlyTextWithinItsLimits(t *testing.T) {
	eachChat(t, func(t *testing.T, m sandbox.Machine, s *chatServer, connect func(...string)) {
		connect()
		const hostile = "@everyone <!channel> <@U1> [a](https://example.com) <https://example.com|b> "
		settledRun(t, m, "write", "-m", hostile+strings.Repeat("🙂<", 4000))
		m.Diary("export", s.name, "--digest")
		require.Len(t, s.posted(), 2)
		for _, body := range s.posted() {
			message := gjson.Parse(body)
			if s.name == "slack" {
				assert.NotContains(t, fmt.Sprint(message.Value()), "<")
				assert.NotContains(t, message.Get("blocks").Raw, "mrkdwn")
				assert.Equal(t, gjson.False, message.Get("mrkdwn").Type)
			} else {
				assert.Contains(t, message.Get("embeds.0.description").Str, `\@everyone \<!channel\> \<\@U1\> \[a\](`)
				assert.JSONEq(t, `{"parse": []}`, message.Get("allowed_mentions").Raw)
			}
		}
	})
}

func TestAChatThatIsDownLosesNothing(t *testing.T) {
	eachChat(t, func(t *testing.T, m sandbox.Machine, s *chatServer, connect func(...string)) {
		connect()
		s.fail(slices.Repeat([]string{"403"}, 5)...)
		for i := range 5 {
			settledRun(t, m, "write", "-m", fmt.Sprint("Note ", i))
		}
		status := m.Diary("status")
		assert.Contains(t, status, "5 entries wait for")
		assert.Contains(t, status, "403 action_prohibited")
		assert.NotContains(t, status, chatSecret)

		s.fail("429", "", "500")
		assert.Contains(t, m.Diary("export", s.name, "--waiting"), "Sent 5 entries")
		assert.Len(t, s.posted(), 5)
		assert.NotRegexp(t, "wait for|failed", m.Diary("status"))
	})
}

func TestAPostThatMayHaveLandedIsLookedUp(t *testing.T) {
	eachChat(t, func(t *testing.T, m sandbox.Machine, s *chatServer, connect func(...string)) {
		connect(append([]string{"--token", chatToken}, map[string][]string{"slack": {"--channel", "C1"}}[s.name]...)...)
		for i, faults := range [][]string{{"lost"}, {"500"}, {"500", "500", "lost"}, {"500", "500", "500", "lost"}} {
			s.fail(faults...)
			settledRun(t, m, "write", "-m", fmt.Sprint("Note ", i))
			m.Diary("export", s.name, "--waiting")
			assert.Len(t, s.posted(), i+1, faults)
		}
	})
}

func TestADigestWaitsForTheEndOfItsDay(t *testing.T) {
	t.Parallel()
	u, s := newQueryUser(t), newChatServer(t, "slack")
	u.Diary("config", "--add-exporter", "slack", "--webhook", s.webhook, "--digest", "daily")
	past := time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC)
	u.record(
		&entry.Entry{Time: past, Project: "shop", Text: "Coupons"}, &entry.Entry{Time: past.Add(time.Hour), Project: "docs", Text: "A guide"},
		&entry.Entry{Time: past.AddDate(0, 0, 1), Project: "shop", Text: "Rounding"}, &entry.Entry{Time: time.Now().Add(time.Hour), Text: "Not over yet"},
	)
	for range 2 {
		u.Diary("export", "slack", "--waiting")
		require.Len(t, s.posted(), 2)
	}
	assert.Regexp(t, "1 Jul 2026.*Coupons.*A guide.*2 entries", s.posted()[0])
	assert.Contains(t, u.Diary("status"), "1 entry waits for Slack's daily digest")
}
