package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/memory"
)

// fuzzParser holds a parser to two things: damage names a line of the file, and each entry can be stored.
func fuzzParser(f *testing.F, glob string, parse func(text string, left damage) []*entry.Entry) {
	files, err := filepath.Glob(filepath.Join("testdata", glob))
	require.NoError(f, err)
	require.NotEmpty(f, files)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(f, err)
		f.Add(data[:min(len(data), 3000)])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text := decode(data)
		toolOfContent("file", text)
		for _, e := range parse(text, func(line int, err error) {
			require.Error(t, err)
			require.LessOrEqual(t, line, strings.Count(text, "\n")+2)
		}) {
			require.Len(t, e.ID, entry.IDLength)
			_, err := entry.Render(e)
			require.NoError(t, err)
		}
	})
}

func FuzzDayFile(f *testing.F) {
	fuzzParser(f, "agent-diary-*/*.md", func(text string, left damage) []*entry.Entry {
		return withoutRepeats(day{date: "2026-09-14", zone: time.UTC}.entries(text, left))
	})
}

func FuzzReflections(f *testing.F) { fuzzParser(f, "agentic-diaries/*/*.jsonl", parseReflections) }

func FuzzTodoLog(f *testing.F) {
	legacy, err := os.ReadFile(filepath.Join("testdata", "todo-log-json", "legacy-todos.json"))
	require.NoError(f, err)
	f.Add(legacy)
	fuzzParser(f, "todo-log-json/*/*.json", func(text string, left damage) []*entry.Entry {
		var log todoRecords
		eachObject(text, "timestamp", log.take, left)
		return log.entries(strings.Clone)
	})
}

func FuzzNightcap(f *testing.F) {
	fuzzParser(f, "nightcap/20*/*.md", func(text string, left damage) []*entry.Entry {
		if e := parseJournal(text, time.UTC, left); e != nil {
			return []*entry.Entry{e}
		}
		return nil
	})
}

func fuzzMemory(f *testing.F, glob string, isTOML bool) {
	fuzzParser(f, glob, func(text string, left damage) []*entry.Entry {
		parseMemory(new(memory.Memory), text, isTOML, left)
		return nil
	})
}

func FuzzAutodiary(f *testing.F) { fuzzMemory(f, "autodiary/*.json", false) }

func FuzzTomldiary(f *testing.F) { fuzzMemory(f, "autodiary/tomldiary/*/*.toml", true) }
