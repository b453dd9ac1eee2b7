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
	"net/url"
	"strconv"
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

const pageSize = 100

type list[T any] struct {
	Results       []T
	HasMore       bool                  `json:"has_more"`
	NextCursor    string                `json:"next_cursor"`
	RequestStatus struct{ Type string } `json:"request_status"`
}

// List reads every page of a list.
func List[T any](ctx context.Context, c Client, path string, query url.Values) ([]T, error) {
	if query == nil {
		query = url.Values{}
	}
	query.Set("page_size", strconv.Itoa(pageSize))
	var all []T
	for {
		var reply list[T]
		if err := c.Get(ctx, path+"?"+query.Encode(), &reply); err != nil {
			return nil, err
		}
		all = append(all, reply.Results...)
		if !reply.HasMore {
			return all, nil
		}
		query.Set("start_cursor", reply.NextCursor)
	}
}

// Query returns the live rows of a data source that pass a filter, oldest
// first. The filter may be nil, and may not nest compound filters.
func (c Client) Query(ctx context.Context, source string, filter Object) ([]Page, error) {
	var rows []Page
	seen := map[string]bool{}
	window := filter
	for {
		found, complete, err := c.queryWindow(ctx, source, window)
		if err != nil {
			return nil, err
		}
		before := len(seen)
		for _, row := range found {
			if !seen[row.ID] && !row.InTrash && !row.IsArchived {
				rows = append(rows, row)
			}
			seen[row.ID] = true
		}
		if complete {
			return rows, nil
		}
		if len(seen) == before {
			return nil, errors.New("more rows were created in one minute than Notion lets a query return")
		}
		// One query ends at 10,000 rows. Times are whole minutes, so the windows overlap.
		window = Object{"timestamp": "created_time", "created_time": Object{"on_or_after": found[len(found)-1].CreatedTime}}
		if filter != nil {
			window = Object{"and": []Object{filter, window}}
		}
	}
}

func (c Client) queryWindow(ctx context.Context, source string, filter Object) (rows []Page, complete bool, err error) {
	body := Object{"page_size": pageSize, "sorts": []Object{{"timestamp": "created_time", "direction": "ascending"}}}
	if filter != nil {
		body["filter"] = filter
	}
	for {
		var reply list[Page]
		if err := c.send(ctx, http.MethodPost, "/data_sources/"+source+"/query", body, &reply, nil); err != nil {
			return nil, false, err
		}
		rows = append(rows, reply.Results...)
		if !reply.HasMore {
			return rows, reply.RequestStatus.Type != "incomplete", nil
		}
		body["start_cursor"] = reply.NextCursor
	}
}

// Related returns the ids in a relation of a row, which itself shows only the first 25.
func (c Client) Related(ctx context.Context, row Page, property string) ([]string, error) {
	value := row.Properties[property]
	var ids []string
	if !value.HasMore {
		for _, target := range value.Relation {
			ids = append(ids, target.ID)
		}
		return ids, nil
	}
	items, err := List[struct{ Relation Ref }](ctx, c, "/pages/"+row.ID+"/properties/"+url.PathEscape(PlainID(value.ID)), nil)
	for _, item := range items {
		ids = append(ids, item.Relation.ID)
	}
	return ids, err
}
