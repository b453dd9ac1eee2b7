// Package web is the one HTTP client, with the one retry policy.
//
// A request is tried again after a rate limit, a conflict, a fault of the server
// or a lost answer. The wait is what the server asks for, or else a second, and
// then twice as long each time. No redirect to another server is followed, so neither
// a token nor an entry goes there. Nothing is logged, and no error holds the
// address, which is a webhook's secret.
package web

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/tidwall/gjson"
)

// The limits of the policy.
const (
	Tries       = 4
	LongestWait = time.Minute // a server that asks for more is not asked again
	firstWait   = time.Second // Workers KV wants it between two writes, and Notion needs it to show a new row
)

// Client holds what differs between services.
type Client struct {
	Timeout time.Duration // of one try; zero leaves it to the context
	MaxBody int64         // of an answer, in bytes
	Secrets []string      // are kept out of errors
	Paid    bool          // a success costs money, so one that breaks off is not asked for again

	// Wait lets a test see and shorten each wait. It may be nil.
	Wait func(time.Duration) time.Duration
}

// Request is what is sent.
type Request struct {
	Method, URL string
	Header      map[string]string // empty values are left out
	Body        []byte

	// Landed is for a request that must not take effect twice. After a try that may
	// have, it is asked before the next. A yes or an error ends the request.
	Landed func() (bool, error)
}

// Answer is how the last try ended.
type Answer struct {
	Status     int // 0 if none came
	Header     http.Header
	Body       []byte
	RetryAfter time.Duration // the wait that the server asked for
	Landed     bool          // Request.Landed said yes, whatever the status
	InDoubt    bool          // some try that failed may have taken effect
}

// OK reports whether the request has succeeded.
func (a Answer) OK() bool { return a.Landed || a.Status/100 == 2 }

// StatusLine is the status with its name, as in "404 Not Found".
func (a Answer) StatusLine() string {
	return strings.TrimSpace(strconv.Itoa(a.Status) + " " + http.StatusText(a.Status))
}

// NoAnswer says why no whole answer came.
type NoAnswer string

func (n NoAnswer) Error() string { return string(n) }

// Do sends a request. A refusal is an answer like any other: the error is a
// [NoAnswer], the context's, or that of Landed. InDoubt is valid even then.
func (c Client) Do(ctx context.Context, r Request) (Answer, error) {
	var body any
	if r.Body != nil {
		body = r.Body
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, r.Method, r.URL, body)
	if err != nil {
		return Answer{}, c.noAnswer(err)
	}
	for name, value := range r.Header {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	t := &tries{Client: c, landed: r.Landed}
	client := retryablehttp.Client{
		HTTPClient: &http.Client{Timeout: c.Timeout, CheckRedirect: stayOnTheServer},
		RetryMax:   Tries - 1, CheckRetry: t.judge, Backoff: t.wait, PrepareRetry: t.look,
	}
	_, err = client.Do(request) //nolint:bodyclose // judge has closed it. The error holds the address, so it is never passed on
	if err != nil && ctx.Err() != nil {
		return t.answer, ctx.Err()
	}
	return t.answer, t.err
}

// stayOnTheServer follows only a redirect that repeats the request, at another path or over https.
func stayOnTheServer(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	sameServer := next.URL.Host == first.URL.Host && (next.URL.Scheme == first.URL.Scheme || next.URL.Scheme == "https")
	if !sameServer || next.Method != first.Method || len(earlier) > Tries {
		return http.ErrUseLastResponse
	}
	return nil
}

// Hide masks the secrets in what a server has said.
func (c Client) Hide(text string) string {
	for _, secret := range c.Secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "****")
		}
	}
	return text
}

func (c Client) noAnswer(err error) error {
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	return NoAnswer(c.Hide(err.Error()))
}

// tries is the state of one request.
type tries struct {
	Client
	landed func() (bool, error)
	answer Answer
	err    error
	asked  bool // the server has named a wait, if only of zero
}

// judge takes in the end of a try, and decides whether another is worth while.
func (t *tries) judge(ctx context.Context, response *http.Response, err error) (bool, error) {
	again, _ := retryablehttp.DefaultRetryPolicy(ctx, response, err) // its error is the context's
	a := Answer{InDoubt: t.answer.InDoubt}
	if err == nil {
		defer response.Body.Close()
		a.Status, a.Header = response.StatusCode, response.Header
		a.Body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, t.MaxBody))
		_, tooLarge := errors.AsType[*http.MaxBytesError](err)
		brokeOff := err != nil && !tooLarge
		again = again || a.Status == http.StatusConflict || brokeOff && !t.Paid
	}
	a.InDoubt = a.InDoubt || mayHaveLanded(a.Status, err)
	a.RetryAfter, t.asked = retryAfter(a)
	t.answer, t.err = a, nil
	if err != nil {
		t.err = t.noAnswer(err)
	}
	return again && a.RetryAfter <= LongestWait, t.err
}

func mayHaveLanded(status int, err error) bool {
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		return false
	}
	return err != nil || status == http.StatusConflict || status >= http.StatusInternalServerError
}

func retryAfter(a Answer) (wait time.Duration, asked bool) {
	text := a.Header.Get("Retry-After")
	if a.Status == http.StatusTooManyRequests {
		if exact := gjson.GetBytes(a.Body, "retry_after"); exact.Exists() { // Discord's
			text = exact.Raw
		}
	}
	if until, err := http.ParseTime(text); err == nil {
		return max(time.Until(until), 0), true
	}
	return Seconds(text)
}

// Seconds reads a header's number of seconds, which may have a fraction.
func Seconds(text string) (length time.Duration, ok bool) {
	const noOverflow = 1 << 32
	seconds, err := strconv.ParseFloat(text, 64)
	if err == nil && seconds >= 0 {
		return time.Duration(min(seconds, noOverflow) * float64(time.Second)), true
	}
	return 0, false
}

func (t *tries) wait(_, _ time.Duration, retries int, _ *http.Response) time.Duration {
	wait := t.answer.RetryAfter
	if !t.asked {
		wait = firstWait << retries
		wait += rand.N(wait / 4)
	}
	if t.Wait != nil {
		return t.Wait(wait)
	}
	return wait
}

// look runs after the wait, which gives the server time to show what it has stored.
func (t *tries) look(*http.Request) error {
	if t.landed == nil || !t.answer.InDoubt {
		return nil
	}
	landed, err := t.landed()
	if err != nil {
		t.err = err
		return err
	}
	t.answer.InDoubt = false
	if landed {
		t.answer.Landed, t.err = true, nil
		return errors.New("landed") // only an error stops the library
	}
	return nil
}
