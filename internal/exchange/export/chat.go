package export

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/web"
)

// chat posts messages to a webhook.
type chat struct {
	chatClient
	service
	style   mirror.Style
	digest  string
	webhook *url.URL
	token   string // of a bot that can read the channel, or ""
}

// service is what differs between Slack and Discord.
type service interface {
	probe(ctx context.Context, c *chat) (place string, err error)
	request(webhook url.URL, m message) web.Request
	// recent returns the channel's newest messages, as JSON.
	recent(ctx context.Context, c *chat) (string, error)
}

func newChat(cfg *config.Config, keys config.Chat, s service, style mirror.Style) (*chat, error) {
	address, err := required(cfg, keys.Exporter, keys.Webhook)
	if err != nil {
		return nil, err
	}
	c := &chat{service: s, style: style, digest: cfg.Get(keys.Digest)}
	c.webhook, _ = url.Parse(address) // the setting has checked it
	c.token, err = cfg.Strict(keys.Token)
	c.title, c.web = keys.Title, web.Client{Timeout: 10 * time.Second, MaxBody: 16 << 20, Secrets: []string{c.webhook.Path, c.token}}
	return c, err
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
