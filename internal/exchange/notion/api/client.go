// Package api speaks Notion's HTTP API: paging, limits and the shapes of its objects.
package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/system/web"
)

// Version is the version of Notion's API that every request names.
const Version = "2026-03-11"

const (
	requestTimeout = 65 * time.Second // Notion itself gives up after 60
	maxReplyBytes  = 64 << 20
)

// ErrReadOnly is the answer of a read-only client to a write.
var ErrReadOnly = errors.New("a preview may not write to Notion")

// Client calls Notion on behalf of one integration.
type Client struct {
	URL      string // without /v1
	Token    string
	ReadOnly bool
	Timeout  time.Duration                     // of one try; zero is the default
	Wait     func(time.Duration) time.Duration // see [web.Client]
}

// Get reads one object.
func (c Client) Get(ctx context.Context, path string, reply any) error {
	return c.send(ctx, http.MethodGet, path, nil, reply, nil)
}

// Set makes a change that does no harm if it is made twice.
func (c Client) Set(ctx context.Context, path string, body any) error {
	return c.Write(ctx, http.MethodPatch, path, body, nil, nil)
}

// Write makes a change. Where an attempt may have taken effect, it asks landed
// whether it has before it tries again; if that says yes, reply is left to landed.
func (c Client) Write(ctx context.Context, method, path string, body, reply any, landed func() (bool, error)) error {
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

func (c Client) send(ctx context.Context, method, path string, body, reply any, landed func() (bool, error)) (err error) {
	request := web.Request{
		Method: method, URL: strings.TrimRight(c.URL, "/") + "/v1" + path, Landed: landed,
		Header: map[string]string{"Authorization": "Bearer " + c.Token, "Notion-Version": Version, "Content-Type": "application/json"},
	}
	if body != nil {
		if request.Body, err = Encode(body); err != nil {
			return err
		}
	}
	client := web.Client{Timeout: cmp.Or(c.Timeout, requestTimeout), MaxBody: maxReplyBytes, Secrets: []string{c.Token}, Wait: c.Wait}
	answer, err := client.Do(ctx, request)
	if cause, ok := errors.AsType[web.NoAnswer](err); ok {
		return &Error{Message: cause.Error()}
	}
	if err != nil || answer.Landed {
		return err
	}
	if answer.Status != http.StatusOK {
		var said struct{ Code, Message string }
		if json.Unmarshal(answer.Body, &said) != nil || said.Message == "" {
			said.Message = http.StatusText(answer.Status) // a gateway's page, not Notion's
		}
		return &Error{Status: answer.Status, Code: said.Code, Message: Cut(client.Hide(said.Message), 300), RetryAfter: answer.RetryAfter}
	}
	if reply != nil {
		if err := json.Unmarshal(answer.Body, reply); err != nil {
			return &Error{Message: "the answer is not Notion's: " + err.Error()}
		}
	}
	return nil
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
	case e.RetryAfter > web.LongestWait:
		return fmt.Sprintf("%s; try again in %s", said, e.RetryAfter.Round(time.Second))
	case e.Status == http.StatusConflict, e.Status == http.StatusTooManyRequests, e.Status >= http.StatusInternalServerError:
		return said + "; try again later"
	}
	return said
}

// HasStatus reports whether err is an answer of Notion with that HTTP status.
func HasStatus(err error, status int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status == status
}
