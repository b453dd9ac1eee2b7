package export

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/index"
)

// chat posts messages to a webhook.
type chat struct {
	*webClient
	service
	style   mirror.Style
	digest  string
	webhook *url.URL
	token   string // of a bot that can read the channel, or ""
}

// service is what differs between Slack and Discord.
type service interface {
	probe(ctx context.Context, c *chat) (place string, err error)
	post(ctx context.Context, c *chat, m message) error
	// recent returns the channel's newest messages, as JSON.
	recent(ctx context.Context, c *chat) (string, error)
}

func newChat(cfg *config.Config, keys config.Chat, s service, style mirror.Style) (*chat, error) {
	address, err := required(cfg, keys.Exporter, keys.Webhook)
	if err != nil {
		return nil, err
	}
	c := &chat{webClient: newWebClient(keys.Title), service: s, style: style, digest: cfg.Get(keys.Digest)}
	c.webhook, _ = url.Parse(address) // the setting has checked it
	c.token, err = cfg.Strict(keys.Token)
	c.secrets = []string{c.webhook.Path, c.token}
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
		if refused, ok := errors.AsType[*refusal](failure); ok && refused.status == http.StatusBadRequest {
			err = fmt.Errorf("entry %s: %w", item.ID, failure) // one that is refused blocks no other
		} else if failure != nil {
			return failure
		}
	}
	return err
}

// deliver posts a message. If an earlier try, in this run or another, may have landed, it looks first.
func (c *chat) deliver(ctx context.Context, ledger *Ledger, m message, state string, items ...index.Item) error {
	doubt := ledger.copies[items[0].ID].state == unsure
	if err := ledger.noteItems(unsure, items...); err != nil {
		return err
	}
	err := c.retry(ctx, func() error {
		if doubt && c.token != "" {
			if landed, err := c.shows(ctx, m.key); landed || err != nil {
				return err
			}
			doubt = false
		}
		err := c.post(ctx, c, m)
		doubt = doubt || mayHaveLanded(err)
		return err
	})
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

func (c *chat) shows(ctx context.Context, key string) (bool, error) {
	messages, err := c.recent(ctx, c)
	if err != nil {
		return false, fmt.Errorf("cannot see whether a message has arrived: %w", err)
	}
	// The key ends the footer. The quote after it tells it from an id that some message mentions.
	return strings.Contains(messages, " "+key+`"`), nil
}
