package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/system/web"
	"github.com/git-diary/git-diary/internal/text/term"
)

// refusal is an answer other than success.
type refusal struct {
	service, reason string
	status          int
}

func (r *refusal) Error() string {
	hint := ""
	switch r.status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		hint = fmt.Sprintf("; set it up again with `git diary config --add-exporter %s`", strings.ToLower(r.service))
	}
	return fmt.Sprintf("%s answered %d %s%s", r.service, r.status, r.reason, hint)
}

func isBadRequest(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == http.StatusBadRequest
}

func (c *chat) holdFor(pause time.Duration) {
	if until := time.Now().Add(pause); until.After(c.notBefore) {
		c.notBefore = until
	}
}

// get returns the JSON at an address.
func (c *chat) get(ctx context.Context, address url.URL, authorization string) (gjson.Result, error) {
	answer, err := c.do(ctx, web.Request{Method: http.MethodGet, URL: address.String()}, authorization)
	return gjson.ParseBytes(answer.Body), err
}

func post(address url.URL, body object) web.Request {
	payload, _ := json.Marshal(body) // maps of text always encode
	return web.Request{Method: http.MethodPost, URL: address.String(), Body: payload}
}

func (c *chat) do(ctx context.Context, request web.Request, authorization string) (web.Answer, error) {
	select {
	case <-ctx.Done():
		return web.Answer{}, ctx.Err()
	case <-time.After(time.Until(c.notBefore)):
	}
	request.Header = map[string]string{
		"Authorization": authorization, "Content-Type": "application/json",
		"User-Agent": "DiscordBot (https://github.com/git-diary/git-diary, 1)", // the form that Discord requires
	}
	answer, err := c.web.Do(ctx, request)
	if answer.Header.Get("X-RateLimit-Remaining") == "0" {
		pause, _ := web.Seconds(answer.Header.Get("X-RateLimit-Reset-After"))
		c.holdFor(min(pause, web.LongestWait))
	}
	if cause, ok := errors.AsType[web.NoAnswer](err); ok {
		return answer, fmt.Errorf("%s did not answer: %s", c.title, cause.Error())
	}
	if err != nil || answer.OK() {
		return answer, err
	}
	reason := string(answer.Body)
	if message := gjson.Get(reason, "message"); message.Exists() {
		reason = message.Str
	}
	return answer, &refusal{service: c.title, status: answer.Status, reason: term.Truncate(term.Line(c.web.Hide(reason)), 120)}
}
