package opencode

import (
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
)

const (
	surveyedMessages = 50
	newLayoutQuery   = `SELECT count(*) FROM session_message WHERE session_id = ? AND time_created > ? AND type IN ('user', 'assistant')`
)

// Survey implements [agent.Surveyor]. Rows in the layout that opencode is preparing are unread, if the old one lacks them.
func (reader) Survey(path string) (survey agent.Survey) {
	from, s, err := open(path)
	if err != nil {
		return survey // a read reports it
	}
	defer from.close()
	survey.Version = s.version
	count := func(known bool) {
		survey.Records++
		if !known {
			survey.Unread++
		}
	}
	messages, _ := from.messages(s.id, 0, unlimited)
	var newest int64
	for _, m := range messages[max(0, len(messages)-surveyedMessages):] {
		newest = max(m.created, m.completed)
		parts, _ := from.parts(m.id)
		if m.kind == unknown || m.isAssistants() && m.tokens.Model == "" {
			count(false)
		}
		for _, p := range parts {
			if !isPassedOver(p) {
				count(m.kind != unknown && isKnown(p))
			}
		}
	}
	if db, ok := from.(*database); ok {
		rows, _ := db.number(newLayoutQuery, s.id, newest) // older versions lack the table
		survey.Records, survey.Unread = survey.Records+int(rows), survey.Unread+int(rows)
	}
	return survey
}

func isKnown(p part) bool {
	switch p.Get("type").Text() {
	case "text":
		return p.Get("text").IsText()
	case "tool":
		return p.Get("tool").IsText() && p.Get("state").Get("status").IsText() && p.Get("state").Get("input").Exists()
	case "file", "subtask", "compaction":
		return true
	}
	return false
}

// isPassedOver holds for the snapshots of the work tree too, which cannot tell who made a change.
func isPassedOver(p part) bool {
	return slices.Contains([]string{"reasoning", "step-start", "step-finish", "patch", "snapshot", "agent", "retry"}, p.Get("type").Text())
}

// Undone implements [agent.Undoer].
func (reader) Undone(path string) (ids []string) {
	from, s, err := open(path)
	if err != nil {
		return nil // a read reports it
	}
	defer from.close()
	keys, _ := from.removed(s.id)
	if len(keys) == 0 {
		return nil
	}
	turns, _ := (&reading{store: from, session: s}).exchanges(s.id, s.created)
	for _, x := range slices.DeleteFunc(turns, func(x *exchange) bool { return !x.cut }) {
		keys = append(keys, x.messages[0].id)
	}
	for _, key := range keys {
		ids = append(ids, entry.DeriveID(name, key))
	}
	return ids
}
