// Package api speaks Notion's HTTP API: retries, paging, limits and the shapes of its objects.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Version is the version of Notion's API that every request names.
const Version = "2026-03-11"

const (
	maxAttempts    = 5
	requestTimeout = 65 * time.Second // Notion itself gives up after 60
	longestWait    = time.Minute
	maxReplyBytes  = 64 << 20
)

// ErrReadOnly is the answer of a read-only client to a write.
var ErrReadOnly = errors.New("a preview may not write to Notion")

// Client calls Notion on behalf of one integration.
type Client struct {
	URL      string // without /v1
	Token    string
	ReadOnly bool
	Timeout  time.Duration                              // of one attempt; zero is the default
	Sleep    func(context.Context, time.Duration) error // nil is the real clock
}

// Landed looks whether a write whose answer was lost has taken effect.
type Landed func() (bool, error)

// Get reads one object.
func (c Client) Get(ctx context.Context, path string, reply any) error {
	return c.send(ctx, http.MethodGet, path, nil, reply, nil)
}

// Set makes a change that does no harm if it is made twice.
func (c Client) Set(ctx context.Context, path string, body any) error {
	return c.Write(ctx, http.MethodPatch, path, body, nil, nil)
}

// Write makes a change. Where an attempt may have taken effect, it asks landed
// before it tries again; if that says yes, reply is left to landed.
func (c Client) Write(ctx context.Context, method, path string, body, reply any, landed Landed) error {
	if c.ReadOnly {
		return ErrReadOnly
	}
	return c.send(ctx, method, path, body, reply, landed)
}

// Encode returns the bytes that a request with this body carries.
func Encode(body any) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(body)
	return data.Bytes(), err
}

func (c Client) send(ctx context.Context, method, path string, body, reply any, landed Landed) (err error) {
	var data []byte
	if body != nil {
		if data, err = Encode(body); err != nil {
			return err
		}
	}
	for attempt := 1; ; attempt++ {
		failure := c.attempt(ctx, method, path, data, reply)
		if failure == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !failure.passing() || attempt == maxAttempts || failure.RetryAfter > longestWait {
			return failure
		}
		// Waiting first also gives Notion's queries time to show a new row.
		if err := c.sleep(ctx, failure.delay(attempt)); err != nil {
			return err
		}
		if landed != nil && !failure.throttled() {
			if done, err := landed(); done || err != nil {
				return err
			}
		}
	}
}

func (c Client) attempt(ctx context.Context, method, path string, body []byte, reply any) *Error {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+"/v1"+path, bytes.NewReader(body))
	if err != nil {
		return &Error{Status: http.StatusBadRequest, Message: err.Error()}
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Notion-Version", Version)
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if c.Timeout > 0 {
		client.Timeout = c.Timeout
	}
	response, err := client.Do(request)
	if err != nil {
		return &Error{Message: errors.Unwrap(err).Error()}
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return &Error{Message: err.Error()}
	}
	if response.StatusCode != http.StatusOK {
		return c.refusal(response, data)
	}
	if reply != nil {
		if err := json.Unmarshal(data, reply); err != nil {
			return &Error{Message: "the answer is not Notion's: " + err.Error()}
		}
	}
	return nil
}

func (c Client) refusal(response *http.Response, body []byte) *Error {
	var said struct{ Code, Message string }
	if json.Unmarshal(body, &said) != nil || said.Message == "" {
		said.Message = http.StatusText(response.StatusCode) // a gateway's page, not Notion's
	}
	if c.Token != "" {
		said.Message = strings.ReplaceAll(said.Message, c.Token, "****")
	}
	failure := &Error{Status: response.StatusCode, Code: said.Code, Message: Cut(said.Message, 300)}
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		failure.RetryAfter = max(time.Duration(seconds)*time.Second, time.Millisecond)
	} else if when, err := http.ParseTime(after); err == nil {
		failure.RetryAfter = time.Until(when)
	}
	return failure
}

func (c Client) sleep(ctx context.Context, wait time.Duration) error {
	if c.Sleep != nil {
		return c.Sleep(ctx, wait)
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Error is a request that failed.
type Error struct {
	Status     int // 0 if no answer came
	Code       string
	Message    string
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	said := fmt.Sprintf("Notion answered %s: %s", strings.TrimSpace(fmt.Sprint(e.Status, " ", e.Code)), strings.TrimSuffix(e.Message, "."))
	switch {
	case e.Status == 0:
		return "cannot reach Notion (" + e.Message + "); check the network and try again"
	case e.Status == http.StatusUnauthorized:
		return said + "; give a new token to `git diary notion init`"
	case e.Status == http.StatusForbidden:
		return said + "; let the integration read, insert and update content"
	case e.RetryAfter > longestWait:
		return fmt.Sprintf("%s; try again in %s", said, e.RetryAfter.Round(time.Second))
	case e.passing():
		return said + "; try again later"
	}
	return said
}

const statusOverloaded = 529

// throttled failures are known to have had no effect.
func (e *Error) throttled() bool {
	return e.Status == http.StatusTooManyRequests || e.Status == statusOverloaded
}

func (e *Error) passing() bool {
	return e.Status == 0 || e.Status == http.StatusConflict || e.Status >= 500 || e.throttled()
}

func (e *Error) delay(attempt int) time.Duration {
	if e.RetryAfter > 0 {
		return e.RetryAfter
	}
	wait := time.Second << (attempt - 1)
	return wait + rand.N(wait/4)
}

// HasStatus reports whether err is an answer of Notion with that HTTP status.
func HasStatus(err error, status int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status == status
}
