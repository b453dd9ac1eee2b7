package export

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/text/term"
)

// webClient talks to one service, at the pace that it asks for.
type webClient struct {
	title     string
	client    http.Client
	secrets   []string // are kept out of errors
	notBefore time.Time
}

func newWebClient(title string) *webClient {
	return &webClient{title: title, client: http.Client{
		Timeout:       10 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, // an entry goes to no other address
	}}
}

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

func mayHaveLanded(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status >= http.StatusInternalServerError
	}
	network, ok := errors.AsType[*net.OpError](err)
	return !ok || network.Op != "dial"
}

func (w *webClient) holdFor(pause time.Duration) {
	if until := time.Now().Add(pause); until.After(w.notBefore) {
		w.notBefore = until
	}
}

// retry repeats an attempt after a rate limit, a fault of the server or a lost answer.
func (w *webClient) retry(ctx context.Context, attempt func() error) (err error) {
	const mostFaults, mostLimits, longestPause = 3, 8, time.Minute
	for faults, limits := 0, 0; ; {
		err = attempt()
		switch refused, answered := errors.AsType[*refusal](err); {
		case err == nil || ctx.Err() != nil:
			return err
		case answered && refused.status == http.StatusTooManyRequests:
			limits++
		case answered && refused.status < http.StatusInternalServerError:
			return err
		default:
			w.holdFor(time.Second / 2 << faults)
			faults++
		}
		if faults == mostFaults || limits == mostLimits || time.Until(w.notBefore) > longestPause {
			return err
		}
	}
}

// call makes one request, with a JSON body unless that is nil.
func (w *webClient) call(ctx context.Context, method string, address url.URL, authorization string, body any) (gjson.Result, error) {
	select {
	case <-ctx.Done():
		return gjson.Result{}, ctx.Err()
	case <-time.After(time.Until(w.notBefore)):
	}
	var payload []byte
	if body != nil {
		payload, _ = json.Marshal(body) // maps of text always encode
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(payload))
	if err != nil {
		return gjson.Result{}, w.unreachable(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "DiscordBot (https://github.com/git-diary/git-diary, 1)") // the form that Discord requires
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	response, err := w.client.Do(request)
	if err != nil {
		return gjson.Result{}, w.unreachable(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, 16<<20))
	if err != nil {
		return gjson.Result{}, w.unreachable(err)
	}
	answer := gjson.ParseBytes(data)
	w.holdFor(pauseAskedBy(response, answer))
	if response.StatusCode/100 == 2 {
		return answer, nil
	}
	reason := string(data)
	if message := answer.Get("message"); message.Exists() {
		reason = message.Str
	}
	for _, secret := range w.secrets {
		if secret != "" {
			reason = strings.ReplaceAll(reason, secret, "****")
		}
	}
	return answer, &refusal{service: w.title, status: response.StatusCode, reason: term.Truncate(term.Line(reason), 120)}
}

// unreachable leaves out the address, which is a webhook's secret.
func (w *webClient) unreachable(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%s did not answer: %w", w.title, err)
}

func pauseAskedBy(response *http.Response, answer gjson.Result) time.Duration {
	seconds := func(text string) time.Duration {
		value, _ := strconv.ParseFloat(text, 64) // no number is no pause
		return time.Duration(min(value, 24*60*60) * float64(time.Second))
	}
	header := response.Header
	switch until, notDate := http.ParseTime(header.Get("Retry-After")); {
	case answer.Get("retry_after").Exists():
		return seconds(answer.Get("retry_after").Raw)
	case notDate == nil:
		return time.Until(until)
	case header.Get("Retry-After") != "":
		return seconds(header.Get("Retry-After"))
	case header.Get("X-RateLimit-Remaining") == "0":
		return min(seconds(header.Get("X-RateLimit-Reset-After")), time.Minute)
	case response.StatusCode == http.StatusTooManyRequests:
		return time.Second
	}
	return 0
}
