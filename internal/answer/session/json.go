package session

import (
	"time"

	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Summary is what JSON has of a session.
type Summary struct {
	Session string    `json:"session"`
	Title   string    `json:"title"`
	Agent   string    `json:"agent,omitempty"`
	Member  string    `json:"member"`
	Project string    `json:"project,omitempty"`
	Branch  string    `json:"branch,omitempty"`
	Time    time.Time `json:"time"`
	End     time.Time `json:"end"`
	Entries int       `json:"entries"`
	Commits int       `json:"commits"`
	Added   int       `json:"lines_added"`
	Removed int       `json:"lines_removed"`
	price.Object

	Continues   string   `json:"continues,omitempty"`
	ContinuedIn []string `json:"continued_in,omitempty"`
}

// Summary returns what JSON has of the session.
func (s Session) Summary() Summary {
	return Summary{
		Session: s.ID, Title: s.Title, Agent: s.Agent, Member: s.Member, Project: s.Project, Branch: s.Branch, Time: s.Time, End: s.End,
		Entries: len(s.Rows), Commits: len(s.Commits), Added: s.Added, Removed: s.Removed, Object: s.Cost().Object(),
		Continues: s.Continues.ID, ContinuedIn: lists.Map(s.Sequels, func(sequel Link) string { return sequel.ID }),
	}
}
