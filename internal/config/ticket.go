package config

import (
	"fmt"

	"github.com/git-diary/git-diary/internal/text/ticket"
)

// TicketPattern says what a ticket's id looks like.
var TicketPattern = Define(Setting{
	Key: "ticket.pattern", Multi: true, Check: ticketPattern,
	Help: "A regular expression for a ticket in branches and commits, if not like ABC-123; its first group is the id",
})

func ticketPattern(value string) (string, error) {
	_, err := ticket.Compile(value)
	return value, err
}

// Tickets returns what finds the user's tickets. A bad pattern is an error, since
// the usual one would put hours on other tickets.
func (c *Config) Tickets() (*ticket.Pattern, error) {
	patterns := c.All(TicketPattern)
	for _, pattern := range patterns {
		if _, err := TicketPattern.Clean(pattern); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Shorten(c.File), err)
		}
	}
	return ticket.Compile(patterns...)
}
