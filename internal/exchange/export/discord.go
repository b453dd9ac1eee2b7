package export

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/web"
)

// Discord's limits, in characters. The footer gets less than it may, since an embed has 6,000 in all.
const (
	discordTitle       = 256
	discordDescription = 4096
	discordFooter      = 1024
)

// Discord gets messages as embeds.
var Discord = defineChat(Destination{Name: "discord", Title: "Discord"},
	newDiscord, "/api/", "discord.com", "discordapp.com", "ptb.discord.com", "canary.discord.com")

type discord struct{}

func newDiscord(*config.Config, *chat) (service, error) { return discord{}, nil }

func (discord) probe(ctx context.Context, c *chat) (string, error) {
	webhook, err := c.get(ctx, *c.webhook, "")
	return fmt.Sprintf("the webhook %q", webhook.Get("name").Str), err
}

// escapeDiscord keeps a character from starting markup, a link or a mention.
func escapeDiscord(character string) string {
	if strings.ContainsAny(character, "\\*_~`|<>[]#@:") {
		return `\` + character
	}
	return character
}

func (discord) request(address url.URL, m message) web.Request {
	const blue = 5814783
	embed := object{
		"title": fit(m.title, discordTitle, escapeDiscord), "color": blue,
		"footer": object{"text": fit(m.facts, discordFooter, strings.Clone) + " · " + m.key}, // a footer has no markup
	}
	if len(m.lines) > 0 {
		embed["description"] = fit(strings.Join(m.lines, "\n"), discordDescription, escapeDiscord)
	}
	query := address.Query()
	query.Set("wait", "true") // without it, a message that is not saved gives no error
	address.RawQuery = query.Encode()
	return post(address, object{"embeds": []object{embed}, "allowed_mentions": object{"parse": []string{}}})
}

func (discord) recent(ctx context.Context, c *chat) (string, error) {
	channel := c.webhook.Query().Get("thread_id")
	if channel == "" {
		webhook, err := c.get(ctx, *c.webhook, "")
		if err != nil {
			return "", err
		}
		channel = webhook.Get("channel_id").Str
	}
	address := url.URL{Scheme: c.webhook.Scheme, Host: c.webhook.Host, Path: "/api/v10/channels/" + url.PathEscape(channel) + "/messages", RawQuery: "limit=100"}
	messages, err := c.get(ctx, address, "Bot "+c.token)
	return messages.Raw, err
}
