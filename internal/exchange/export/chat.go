package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/web"
	"github.com/git-diary/git-diary/internal/text/term"
)

// chat posts messages to a webhook.
type chat struct {
	service
	title   string
	style   mirror.Style
	webhook *url.URL
	token   string // of a bot that can read the channel, or ""

	web       web.Client
	notBefore time.Time // keeps the pace that the service asks for
}

// service is what differs between Slack and Discord.
type service interface {
	probe(ctx context.Context, c *chat) (place string, err error)
	request(webhook url.URL, m message) web.Request
	// recent returns the channel's newest messages, as JSON.
	recent(ctx context.Context, c *chat) (string, error)
}

// defineChat completes a definition with what all chats have. Their webhooks begin with a path at one of some hosts.
func defineChat(d Destination, newService func(*config.Config, *chat) (service, error), path string, hosts ...string) *Destination {
	webhook := config.Define(config.Setting{
		Key: "export." + d.Name + ".webhook", Secret: true, Check: checkWebhook(path, hosts), Help: "The URL of the " + d.Title + " webhook",
		Env: []string{"GIT_DIARY_" + strings.ToUpper(d.Name) + "_WEBHOOK"}, Aliases: []string{"exporters." + d.Name + ".webhook_url"},
	})
	d.digest = config.Define(config.Setting{
		Key: "export." + d.Name + ".digest", Default: "off", Check: config.OneOf("off", "daily", "weekly"),
		Help: "With daily or weekly, " + d.Title + " gets one message for each such period, not one for each entry",
	})
	token := config.Define(config.Setting{
		Key: "export." + d.Name + ".token", Secret: true, Check: config.Token,
		Help: "A bot token that can read the channel, to look for a message whose answer was lost",
	})
	d.Options = append([]Option{
		{
			Setting: webhook, Flag: "webhook", AlsoFlag: []string{"webhook-url", "url"},
			Usage: "the webhook's `URL`; - reads standard input", Question: "URL of the " + d.Title + " webhook",
		},
		{Setting: d.digest, Flag: "digest", Usage: "one message for each `PERIOD`, daily or weekly"},
		{Setting: token, Flag: "token", Usage: "that of a bot that reads the channel"},
	}, d.Options...)
	d.Posts = true
	d.open = func(e *Exporter) (target, error) {
		address, err := e.required(webhook)
		if err != nil {
			return nil, err
		}
		c := &chat{title: e.Title, style: e.style}
		c.webhook, _ = url.Parse(address) // the setting has checked it
		if c.token, err = e.config.Strict(token); err != nil {
			return nil, err
		}
		c.web = web.Client{Timeout: 10 * time.Second, MaxBody: 16 << 20, Secrets: []string{c.webhook.Path, c.token}}
		c.service, err = newService(e.config, c)
		return c, err
	}
	return define(d)
}

// checkWebhook knows the service's hosts, so that a slip cannot send entries to a stranger.
func checkWebhook(path string, hosts []string) func(string) (string, error) {
	return func(value string) (string, error) {
		value, err := config.Token(value)
		if err != nil {
			return "", err
		}
		if address, err := url.Parse(value); err == nil {
			service := address.Scheme == "https" && slices.Contains(hosts, strings.ToLower(address.Host)) &&
				strings.HasPrefix(address.Path, path) && address.Path != path
			relay := config.IsLocal(address) && (address.Scheme == "http" || address.Scheme == "https")
			if service || relay {
				return value, nil
			}
		}
		return "", fmt.Errorf("use the webhook's whole URL, which starts with https://%s%s", hosts[0], path)
	}
}

func (c *chat) check(ctx context.Context) (string, error) {
	place, err := c.probe(ctx, c)
	if err == nil && c.token != "" {
		_, err = c.recent(ctx, c)
	}
	return place, err
}

func (c *chat) send(ctx context.Context, b batch) (err error) {
	if b.digest {
		return c.deliver(ctx, b.ledger, digestMessage(c.style, b.items), digested, b.items...)
	}
	// Slack allows a short burst, and then one message a second. Discord is slower still, and says so.
	const burst = 10
	for i, item := range b.items {
		if i >= burst {
			c.holdFor(time.Second)
		}
		failure := c.deliver(ctx, b.ledger, entryMessage(c.style, item), sent, item)
		if isBadRequest(failure) {
			err = fmt.Errorf("entry %s: %w", item.ID, failure) // one that is refused blocks no other
		} else if failure != nil {
			return failure
		}
	}
	return err
}

// deliver posts a message, and notes in the ledger what is known of it before and after.
func (c *chat) deliver(ctx context.Context, ledger *Ledger, m message, state string, items ...index.Item) error {
	doubt := ledger.copies[items[0].ID].state == unsure
	if err := ledger.noteItems(unsure, items...); err != nil {
		return err
	}
	doubt, err := c.post(ctx, m, doubt)
	if err == nil {
		return ledger.noteItems(state, items...)
	}
	var ids []string
	for _, item := range items {
		if !doubt && ledger.copies[item.ID].state == unsure {
			ids = append(ids, item.ID)
		}
	}
	return errors.Join(err, ledger.noteIDs(unsent, ids...))
}

// post looks first if an earlier try, in this run or another, may have landed. Only a bot can look.
func (c *chat) post(ctx context.Context, m message, doubt bool) (stillInDoubt bool, err error) {
	request := c.request(*c.webhook, m)
	if c.token != "" {
		request.Landed = func() (bool, error) { return c.shows(ctx, m.key) }
		if doubt {
			if landed, err := request.Landed(); landed || err != nil {
				return !landed, err
			}
			doubt = false
		}
	}
	answer, err := c.do(ctx, request, "")
	return doubt || answer.InDoubt, err
}

func (c *chat) shows(ctx context.Context, key string) (bool, error) {
	messages, err := c.recent(ctx, c)
	if err != nil {
		return false, fmt.Errorf("cannot see whether a message has arrived: %w", err)
	}
	// The key ends the footer. The quote after it tells it from an id that some message mentions.
	return strings.Contains(messages, " "+key+`"`), nil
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
