package importer

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/assist/reflection"
)

const reflectionsFolder = ".agentic-diaries"

func (r *run) readReflections(ctx context.Context) error {
	return r.eachFile(ctx, func(file, text string) (entries []*entry.Entry) {
		entries = parseReflections(text, r.damageIn(file))
		if folder := filepath.Dir(file); filepath.Base(folder) == reflectionsFolder {
			for _, e := range entries {
				e.Cwd = cmp.Or(e.Cwd, filepath.Dir(folder))
			}
		}
		return entries
	})
}

// parseReflections reads the agent's entries or the user's notes of agentic-diaries.
func parseReflections(text string, left damage) (entries []*entry.Entry) {
	eachObject(text, "timestamp", func(raw string) error {
		e, err := parseReflection(raw)
		if err == nil {
			e.Source, entries = AgenticDiaries, append(entries, e)
		}
		return err
	}, left)
	return entries
}

func parseReflection(raw string) (*entry.Entry, error) {
	var line struct {
		reflection.Record
		Timestamp string `json:"timestamp"`
		Cwd       string `json:"cwd"`
	}
	if err := unmarshal(raw, &line); err != nil {
		return nil, err
	}
	at, err := parseTime(line.Timestamp, time.UTC)
	if err != nil {
		return nil, err
	}
	record := line.Record
	record.Timestamp.Time = at
	// An agent's record that has lost its type must not pass for the user's words, nor lose its privacy.
	if record.ResponseType != "" || record.Text == nil || record.SessionID != "" || gjson.Get(raw, "isPrivate").Exists() {
		return record.Entry()
	}
	return reflection.Note{ID: record.ID, Timestamp: record.Timestamp, Text: *record.Text, Cwd: line.Cwd}.Entry()
}
