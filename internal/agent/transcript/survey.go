package transcript

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// surveyed is how many of a transcript's last records count, so that an upgrade within a long session shows.
const surveyed = 200

// Survey implements [agent.Surveyor]. look reports whether a record is of a kind and shape that
// the reader takes or knowingly passes over, and the agent's version if the record has it.
func Survey(path string, look func(jsonl.Value) (known bool, version string)) (s agent.Survey) {
	const tail = 8 << 20
	var from int64
	if info, err := os.Stat(path); err == nil && filepath.Ext(path) == ".jsonl" && info.Size() > tail {
		from = info.Size() - tail
		_, s.Version = look(jsonl.At(path, 0))
	}
	var unread []bool
	_ = jsonl.Scan(path, from, func(line *jsonl.Line) bool { // a read reports the failure
		known, version := look(line.Value)
		unread, s.Version = append(unread, !known), cmp.Or(version, s.Version)
		return true
	})
	for _, isUnread := range unread[max(0, len(unread)-surveyed):] {
		s.Records++
		if isUnread {
			s.Unread++
		}
	}
	return s
}
