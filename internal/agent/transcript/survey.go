package transcript

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// Verdict is what a reader makes of a record.
type Verdict int

// The verdicts. Remarks must not count as taken, or a transcript whose conversation goes unread would look well.
const (
	Unread Verdict = iota // of a kind or shape that it does not know
	Taken
	Passed // it knows the kind, and needs nothing of it
)

// TakenIf is the verdict on a record of a kind that the reader needs.
func TakenIf(hasItsShape bool) Verdict {
	if hasItsShape {
		return Taken
	}
	return Unread
}

// PassedIf is [Passed] for one of some kinds, which have spaces between them.
func PassedIf(kind jsonl.Value, kinds string) Verdict {
	if slices.ContainsFunc(strings.Fields(kinds), kind.Is) {
		return Passed
	}
	return Unread
}

// Survey implements [agent.Surveyor]. look also returns the agent's version, if the record has it.
func Survey(path string, look func(jsonl.Value) (Verdict, string)) agent.Survey {
	const tail = 8 << 20
	var from int64
	var tally Tally
	if info, err := os.Stat(path); err == nil && filepath.Ext(path) == ".jsonl" && info.Size() > tail {
		from = info.Size() - tail
		_, tally.version = look(jsonl.At(path, 0))
	}
	_ = jsonl.Scan(path, from, func(line *jsonl.Line) bool { // a read reports the failure
		tally.Add(look(line.Value))
		return true
	})
	return tally.Survey()
}

// Tally gathers the verdicts on a session's records, oldest first.
type Tally struct {
	verdicts []Verdict
	version  string
}

// Add takes the next record's.
func (t *Tally) Add(verdict Verdict, version string) {
	t.version = cmp.Or(version, t.version)
	if verdict != Passed {
		t.verdicts = append(t.verdicts, verdict)
	}
}

// Survey counts only the last records, so that an upgrade within a long session shows.
func (t *Tally) Survey() agent.Survey {
	const last = 30
	s := agent.Survey{Version: t.version}
	for _, verdict := range t.verdicts[max(0, len(t.verdicts)-last):] {
		s.Records++
		if verdict == Unread {
			s.Unread++
		}
	}
	return s
}
