package opencode

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// store holds sessions. All of its times are in milliseconds.
type store interface {
	// children lists the sessions of a session's subagents that have changed since a time.
	children(session string, from int64) ([]string, error)
	countBefore(session string, at int64) (int64, error)
	// messages lists those that were created from a time on, oldest first.
	messages(session string, from, limit int64) ([]message, error)
	parts(message string) ([]part, error)
	// removed lists the messages that the user has undone.
	removed(session string) ([]string, error)
	// origin returns the session that one was forked from, or "".
	origin(session) (string, error)
	close()
}

const unlimited int64 = 1 << 62

type session struct {
	id, parent, dir, version string
	created                  int64
}

type part struct {
	id string
	jsonl.Value
}

// export is what `opencode export` prints, and other tools keep: one session, without its subagents'.
type export struct {
	session session
	all     []message
	partsOf map[string][]part
}

func isExport(path string) bool {
	start := strings.Join(strings.Fields(strings.TrimPrefix(startOf(path, 1024), "\uFEFF")), "")
	return strings.HasPrefix(start, `{"info":{`) && strings.Contains(start, `"id":"`+sessionPrefix)
}

func openExport(path string) (*export, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	document := jsonl.Parse([]byte(strings.TrimPrefix(string(text), "\uFEFF")))
	info := document.Get("info")
	e := &export{partsOf: map[string][]part{}, session: session{
		id: info.Get("id").Text(), parent: info.Get("parentID").Text(), dir: info.Get("directory").Text(),
		version: info.Get("version").Text(), created: info.Get("time").Get("created").Int(),
	}}
	if e.session.id == "" {
		return nil, fmt.Errorf("%s is not a whole session of opencode's", path)
	}
	for _, item := range document.Get("messages").Items() {
		info := item.Get("info")
		m := newMessage(info.Get("id").Text(), info.Get("time").Get("created").Int(), info)
		e.all = append(e.all, m)
		for _, value := range item.Get("parts").Items() {
			e.partsOf[m.id] = append(e.partsOf[m.id], part{value.Get("id").Text(), value})
		}
	}
	slices.SortStableFunc(e.all, func(a, b message) int { return cmp.Compare(a.created, b.created) })
	return e, nil
}

func (e *export) countBefore(_ string, at int64) (int64, error) {
	count, _ := slices.BinarySearchFunc(e.all, at, func(m message, at int64) int { return cmp.Compare(m.created, at) })
	return int64(count), nil
}

func (e *export) messages(session string, from, limit int64) ([]message, error) {
	first, err := e.countBefore(session, from)
	return slices.Clone(e.all[first:min(first+limit, int64(len(e.all)))]), err
}

func (e *export) parts(message string) ([]part, error)   { return e.partsOf[message], nil }
func (*export) children(string, int64) ([]string, error) { return nil, nil }
func (*export) removed(string) ([]string, error)         { return nil, nil }
func (*export) origin(session) (string, error)           { return "", nil }
func (*export) close()                                   {}
