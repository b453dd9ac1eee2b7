package capture

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// keptFacts is a line of a session's facts. Like marks they hold no word, and stay: a turn must read the same later.
type keptFacts struct {
	Time  time.Time `json:"time"`
	Size  int64     `json:"size"`
	Facts any       `json:"facts"`
	Words string    `json:"words,omitempty"` // their name
}

// keptWords is a file of words that belong to a transcript's turn.
type keptWords struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Words   any    `json:"words"`
}

func factsFile(paths config.Paths, key string) string {
	return filepath.Join(paths.State, "facts", key)
}

// keep notes what only the hook was told. size is the transcript's.
func (e *Event) keep(paths config.Paths, key string, now time.Time, size int64) (err error) {
	facts := keptFacts{Time: now, Size: size, Facts: e.Facts}
	if e.Words != nil {
		facts.Words = wordsName(key, now)
		err = safefile.WriteJSON(safefile.WriteUnsynced, wordsFile(paths, facts.Words), keptWords{e.Agent, e.Session, e.Words})
	}
	line, unwritable := json.Marshal(facts)
	return errors.Join(err, unwritable, appendLine(factsFile(paths, key), string(line), false))
}

// hearing returns a reader that knows what its hooks were told.
func hearing(paths config.Paths, reader agent.Reader) agent.Reader {
	listener, ok := reader.(agent.Listener)
	if !ok {
		return reader
	}
	return listener.Hearing(func(session string) (list []agent.Told, err error) {
		text, err := safefile.ReadOptional(factsFile(paths, transcriptKey(reader, "", session)))
		for line := range bytes.Lines(text) {
			kept := jsonl.Parse(line)
			if !kept.Exists() {
				continue
			}
			told := agent.Told{Time: kept.Get("time").Time(), Size: kept.Get("size").Int(), Facts: kept.Get("facts"), Name: kept.Get("words").Text()}
			if told.Name != "" {
				words, _ := os.ReadFile(wordsFile(paths, told.Name)) // most are gone
				told.Words = jsonl.Parse(words).Get("words")
			}
			list = append(list, told)
		}
		return list, err
	})
}
