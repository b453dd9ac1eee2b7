package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const secretPath = "/hooks/s3cr3t"

// scene is a server that gives its answers in turn, the last for ever, and a client that does not wait.
type scene struct {
	Client
	server   *httptest.Server
	requests atomic.Int32
	waits    []time.Duration
}

func serve(t *testing.T, answers ...http.HandlerFunc) *scene {
	s := &scene{}
	s.Client = Client{MaxBody: 100, Wait: func(wait time.Duration) time.Duration {
		s.waits = append(s.waits, wait)
		return 0
	}}
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client has gone
		}
		assert.Equal(t, "entry", string(body))
		assert.Equal(t, "Bearer key", r.Header.Get("Authorization"))
		w.Header().Set("Connection", "close")
		answers[min(int(s.requests.Add(1)), len(answers))-1](w, r)
	}))
	t.Cleanup(s.server.Close)
	return s
}

func (s *scene) post(ctx context.Context, landed func() (bool, error)) (Answer, error) {
	return s.Do(ctx, Request{
		Method: http.MethodPost, URL: s.server.URL + secretPath, Body: []byte("entry"), Landed: landed,
		Header: map[string]string{"Authorization": "Bearer key"},
	})
}

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func lost(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func breaksOff() http.HandlerFunc { return reply(200, "half", "Content-Length", "8") }

func TestWhatIsTriedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		answer   http.HandlerFunc
		requests int
		inDoubt  bool
	}{
		"success": {reply(204, ""), 1, false}, "refused": {reply(400, ""), 1, false}, "limited": {reply(429, ""), 4, false},
		"conflict": {reply(409, ""), 4, true}, "fault": {reply(500, ""), 4, true}, "lost": {lost, 4, true},
		"breaks off": {breaksOff(), 4, true}, "too large": {reply(200, string(make([]byte, 101))), 1, true},
		"an hour": {reply(429, "", "Retry-After", "3600"), 1, false}, "for ever": {reply(429, "", "Retry-After", "1e99"), 1, false},
		"a far date": {reply(503, "", "Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT"), 1, true},
	} {
		s := serve(t, c.answer)
		answer, err := s.post(t.Context(), nil)
		assert.EqualValues(t, c.requests, s.requests.Load(), name)
		assert.Equal(t, c.inDoubt, answer.InDoubt, name)
		assert.Equal(t, name == "success", err == nil && answer.OK(), name)
	}
}

func TestWaitsAreWhatTheServerAsksOrElseGrow(t *testing.T) {
	s := serve(t, reply(429, "", "Retry-After", "7"), reply(429, `{"retry_after": 0.25}`, "Retry-After", "1"), reply(503, "", "Retry-After", "0"), reply(200, "ok"))
	answer, err := s.post(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, "ok", string(answer.Body))
	assert.Equal(t, []time.Duration{7 * time.Second, time.Second / 4, 0}, s.waits)

	s = serve(t, reply(500, "", "Retry-After", "-1"), reply(429, "", "Retry-After", "NaN"), lost)
	_, _ = s.post(t.Context(), nil)
	require.Len(t, s.waits, 3)
	for i, wait := range s.waits {
		assert.InDelta(t, 1.125, wait.Seconds()/float64(int(1)<<i), 0.125)
	}
}

func TestAPaidAnswerThatBreaksOffIsNotAskedForAgain(t *testing.T) {
	s := serve(t, breaksOff())
	s.Paid = true
	_, err := s.post(t.Context(), nil)
	assert.Error(t, err)
	assert.EqualValues(t, 1, s.requests.Load())
}

func TestWhatMayHaveLandedIsLookedUpBeforeItIsSentAgain(t *testing.T) {
	s, looks := serve(t, reply(429, ""), reply(500, ""), lost), 0
	answer, err := s.post(t.Context(), func() (bool, error) {
		looks++
		assert.Len(t, s.waits, looks+1, "it looks after the wait, and not after a rate limit")
		return looks == 2, nil
	})
	require.NoError(t, err)
	assert.True(t, answer.OK())
	assert.EqualValues(t, 3, s.requests.Load())

	s, blind := serve(t, lost), errors.New("cannot look")
	answer, err = s.post(t.Context(), func() (bool, error) { return false, blind })
	assert.Equal(t, blind, err)
	assert.True(t, answer.InDoubt)
	assert.EqualValues(t, 1, s.requests.Load())
}

func TestOnlyALookEndsADoubt(t *testing.T) {
	answer, _ := serve(t, lost, reply(403, "")).post(t.Context(), nil)
	assert.True(t, answer.InDoubt)
	answer, _ = serve(t, lost, reply(403, "")).post(t.Context(), func() (bool, error) { return false, nil })
	assert.False(t, answer.InDoubt)
}

func TestNoRedirectToAnotherServerIsFollowed(t *testing.T) {
	other := serve(t, reply(200, ""))
	answer, err := serve(t, reply(307, "", "Location", other.server.URL)).post(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, "307 Temporary Redirect", answer.StatusLine())
	assert.Zero(t, other.requests.Load())
}

func TestNoErrorHoldsTheAddress(t *testing.T) {
	closed, echo := serve(t, lost), serve(t, reply(307, "", "Location", secretPath+"%zz"))
	closed.server.Close()
	echo.Secrets = []string{"", secretPath}
	for _, s := range []*scene{closed, echo, serve(t, lost)} {
		answer, err := s.post(t.Context(), nil)
		require.ErrorAs(t, err, new(NoAnswer))
		assert.NotContains(t, err.Error(), secretPath)
		assert.Equal(t, s != closed, answer.InDoubt)
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	answer, err := s.post(ctx, nil)
	assert.Equal(t, context.Canceled, err)
	assert.True(t, answer.InDoubt)

	s.Timeout = time.Millisecond
	_, err = s.post(t.Context(), nil)
	assert.ErrorAs(t, err, new(NoAnswer))
}

func TestARedirectWithinTheServerIsFollowed(t *testing.T) {
	s := serve(t, reply(308, "", "Location", "/moved/"), reply(200, "here"))
	answer, err := s.post(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, "here", string(answer.Body))

	answer, err = serve(t, reply(302, "", "Location", "/login"), reply(200, "a form")).post(t.Context(), nil)
	require.NoError(t, err)
	assert.False(t, answer.OK(), "this would drop the body, and pass for a delivery")
}
