package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/term"
)

func auditList(ctx context.Context, c *commandLine) error {
	history, err := c.app.AuditLog(ctx, c.diaryOrAll(), c.Bool("roster"))
	if err != nil {
		return err
	}
	for _, name := range history.Unsigned {
		c.note("Diary %s: %s.", name, diary.UnsignedNote)
	}
	list := auditLister{commandLine: c, several: history.Diaries > 1, width: term.Width(c.stdout), paint: c.style()}
	list.from, _, _ = c.filterPeriod() // --days has been checked
	for _, writer := range history.Writers {
		list.who = max(list.who, len(list.name(writer[0], writer[1])))
	}
	if !c.Bool("json") {
		c.page(ctx)
	}
	var damage error
	for event, err := range history.Events {
		if err != nil {
			damage = errors.Join(damage, fmt.Errorf("%w; run `git diary audit --verify`", err))
		} else if more, err := list.print(event); !more {
			return errors.Join(damage, err)
		}
	}
	if list.printed == 0 && damage == nil {
		c.note("Nothing is recorded yet.")
	}
	return damage
}

// auditLister prints commits as they are read, so that the first page of a long history comes at once.
type auditLister struct {
	*commandLine
	several    bool // diaries
	who, width int
	from       time.Time
	paint      term.Style
	printed    int
}

func (l *auditLister) name(diary, member string) string {
	if l.several {
		return diary + "/" + member
	}
	return member
}

// print reports whether more are wanted.
func (l *auditLister) print(event diary.Event) (more bool, err error) {
	if event.Recorded.Before(l.from) {
		return true, nil
	}
	l.printed++
	if l.Bool("json") {
		err = l.json(event)
	} else {
		const keyID = 16
		key := cmp.Or(event.Key[max(len(event.Key)-keyID, 0):], "unsigned")
		commit, when := event.Commit[:12], event.Recorded.Local().Format(time.DateOnly+" 15:04")
		facts := fmt.Sprintf("%s  %-*s  %-6s  %-16s", when, l.who, term.Line(l.name(event.Diary, event.Member)), cmp.Or(event.Op, "?"), event.ID)
		key, subject := fmt.Sprintf("%-*s", keyID, key), term.Line(event.Subject)
		if l.width > 0 {
			subject = term.Truncate(subject, max(l.width-len(commit+facts+key)-6, 20))
		}
		_, err = fmt.Fprintf(l.stdout, "%s  %s  %s  %s\n", l.paint.Yellow(commit), facts, l.paint.Dim(key), subject)
	}
	return err == nil && l.printed != l.Int("limit"), err
}
