package export

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/web"
)

// Slack's limits, in characters.
const (
	slackHeader = 150
	slackText   = 3000
)

type object = map[string]any

var slackChannel = config.Define(config.Setting{Key: "export.slack.channel", Help: "The id of the webhook's channel, for export.slack.token"})

// Slack gets messages made of blocks.
var Slack = defineChat(Destination{
	Name: "slack", Title: "Slack",
	Options: []Option{{Setting: slackChannel, Flag: "channel", Usage: "the channel's `ID`, for --token"}},
}, newSlack, "/", "hooks.slack.com", "hooks.slack-gov.com")

type slack struct{ channel string }

func newSlack(cfg *config.Config, c *chat) (service, error) {
	s := slack{channel: strings.TrimSpace(cfg.Get(slackChannel))}
	if c.token != "" && s.channel == "" {
		return nil, errors.New("export.slack.token needs the channel's id in export.slack.channel")
	}
	return s, nil
}

// probe sends a message without content, which a live webhook refuses as such.
func (slack) probe(ctx context.Context, c *chat) (string, error) {
	_, err := c.do(ctx, post(*c.webhook, object{}), "")
	if isBadRequest(err) {
		err = nil
	}
	return "the webhook's channel", err
}

// request uses plain text throughout, in which Slack sees no mention, link or markup.
func (slack) request(webhook url.URL, m message) web.Request {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	plain := func(text string) object { return object{"type": "plain_text", "text": text, "emoji": false} }
	blocks := []object{{"type": "header", "text": plain(fit(m.title, slackHeader, escape))}}
	if len(m.lines) > 0 {
		blocks = append(blocks, object{"type": "section", "text": plain(fit(strings.Join(m.lines, "\n"), slackText, escape))})
	}
	blocks = append(blocks, object{"type": "context", "elements": []object{plain(fit(m.facts, slackText/2, escape) + " · " + m.key)}})
	return post(webhook, object{
		"text": fit(m.title, slackText, escape), "blocks": blocks, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
	})
}

func (s slack) recent(ctx context.Context, c *chat) (string, error) {
	address := url.URL{
		Scheme: c.webhook.Scheme, Host: strings.TrimPrefix(c.webhook.Host, "hooks."), Path: "/api/conversations.history",
		RawQuery: url.Values{"channel": {s.channel}, "limit": {"100"}}.Encode(),
	}
	answer, err := c.get(ctx, address, "Bearer "+c.token)
	if err == nil && !answer.Get("ok").Bool() {
		err = &refusal{service: c.title, status: http.StatusForbidden, reason: answer.Get("error").Str}
	}
	return answer.Get("messages").Raw, err
}
