package agent_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

var readers = func() map[string]func(home string) agent.Reader {
	readers := map[string]func(home string) agent.Reader{}
	for _, a := range all.Agents() {
		readers[a.Name] = a.NewReader
	}
	return readers
}()

func read(t *testing.T, reader agent.Reader, path string, cursor agent.Cursor) ([]*agent.Turn, agent.Progress) {
	t.Helper()
	var turns []*agent.Turn
	progress, err := reader.Read(path, cursor, func(turn *agent.Turn) error {
		turns = append(turns, turn)
		return nil
	})
	require.NoError(t, err)
	return turns, progress
}

// sessions lists the transcripts that a backfill would read.
func sessions(t *testing.T, reader agent.Reader) []string {
	t.Helper()
	files, err := agent.Files(reader, time.Time{})
	require.NoError(t, err)
	found := map[string]bool{}
	for _, file := range files {
		found[reader.Main(file.Path)] = true
	}
	delete(found, "")
	return slices.Sorted(maps.Keys(found))
}

func eachSample(t *testing.T, test func(t *testing.T, home string, sample samples.Sample, reader agent.Reader)) {
	t.Helper()
	for _, name := range samples.Names(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			sample := samples.Load(t, name, home)
			sample.Install(t)
			test(t, home, sample, readers[sample.Agent](home))
		})
	}
}

// inFiles leaves out the sessions in a database.
func inFiles(sample samples.Sample) map[string]*samples.Work {
	want := maps.Clone(sample.Want)
	maps.DeleteFunc(want, func(path string, _ *samples.Work) bool { return sample.Files[path] == "" })
	return want
}

func entryOf(turn *agent.Turn) *entry.Entry {
	e := &entry.Entry{Prompts: turn.Prompts, Tasks: turn.Tasks, Tokens: turn.Tokens}
	for _, edit := range turn.Edits {
		e.Files = append(e.Files, entry.File{Path: strings.TrimPrefix(edit.Path, turn.Cwd+"/"), Change: edit.Change})
	}
	for _, command := range turn.Commands {
		e.Commands = append(e.Commands, entry.Command{Command: command.Text, Exit: command.Exit})
		e.Commits = append(e.Commits, command.Commits...)
	}
	return e
}

func TestSamplesHoldWhatIsExpected(t *testing.T) {
	t.Parallel()
	eachSample(t, func(t *testing.T, home string, sample samples.Sample, reader agent.Reader) {
		got, ids := map[string]*samples.Work{}, map[string]bool{}
		for _, path := range sessions(t, reader) {
			turns, progress := read(t, reader, path, nil)
			assert.Zero(t, progress.BadLines)
			for _, turn := range turns {
				if got[path] == nil {
					got[path] = samples.NewWork()
				}
				got[path].Add(entryOf(turn))
				assert.False(t, ids[turn.ID()], "%q is read twice", turn.Prompts)
				ids[turn.ID()] = true
				assert.Equal(t, filepath.ToSlash(home)+"/shop", turn.Cwd)
				assert.Equal(t, path, reader.Locate(turn.Session))
				assert.True(t, turn.Done, turn.Prompts)
				assert.False(t, turn.End.Before(turn.Start))
			}
		}
		for _, want := range sample.Want {
			want.Shell = nil // commands are parsed later, with the repository at hand
		}
		assert.Equal(t, sample.Want, got)
	})
}

func TestOnlyItsOwnReaderOwnsATranscript(t *testing.T) {
	t.Parallel()
	eachSample(t, func(t *testing.T, home string, sample samples.Sample, _ agent.Reader) {
		for path := range sample.Want {
			for name, open := range readers {
				assert.Equal(t, name == sample.Agent, open(home).Owns(path), "%s and %s", name, path)
			}
		}
	})
}

// A session's files grow by random steps, each at its own pace and to any byte.
func TestReadingInPiecesGivesTheSameTurns(t *testing.T) {
	t.Parallel()
	eachSample(t, func(t *testing.T, home string, sample samples.Sample, reader agent.Reader) {
		for path := range inFiles(sample) {
			whole, _ := read(t, reader, path, nil)
			family := slices.DeleteFunc(slices.Sorted(maps.Keys(sample.Files)), func(file string) bool { return reader.Main(file) != path })
			for seed := range uint64(12) {
				latest := readInPieces(t, rand.New(rand.NewPCG(seed, 1)), readers[sample.Agent](home), sample, path, family)
				// Until a fork's copy of a turn names its source, it is read under the original's id.
				for other := range sample.Want {
					if turns, _ := read(t, reader, other, nil); other != path {
						for _, turn := range turns {
							delete(latest, turn.ID())
						}
					}
				}
				require.Len(t, latest, len(whole), "seed %d", seed)
				for _, turn := range whole {
					require.Equal(t, turn, latest[turn.ID()], "seed %d", seed)
				}
			}
		}
	})
}

func readInPieces(t *testing.T, random *rand.Rand, reader agent.Reader, sample samples.Sample, path string, family []string) map[string]*agent.Turn {
	t.Helper()
	latest, sizes := map[string]*agent.Turn{}, map[string]int{}
	var cursor agent.Cursor
	for left := 2 + random.IntN(30); left > 0; left-- {
		for _, file := range family {
			content := sample.Files[file]
			if rest := len(content) - sizes[file]; left == 1 {
				sizes[file] += rest
			} else {
				sizes[file] += random.IntN(2*rest/left + 1)
			}
			samples.Write(t, file, content[:sizes[file]])
		}
		turns, progress := read(t, reader, path, cursor)
		require.Zero(t, progress.BadLines, "half a line at the end is no bad line")
		cursor = progress.Cursor
		for _, turn := range turns {
			// An entry is found by its start, and replaced only by a greater extent.
			if earlier := latest[turn.ID()]; earlier != nil {
				require.Equal(t, earlier.Start, turn.Start)
				require.GreaterOrEqual(t, turn.Extent(), earlier.Extent())
				if turn.Extent() == earlier.Extent() {
					require.Equal(t, entryOf(earlier), entryOf(turn))
				}
			}
			latest[turn.ID()] = turn
		}
	}
	return latest
}

func TestNothingNewGivesNoTurn(t *testing.T) {
	t.Parallel()
	eachSample(t, func(t *testing.T, _ string, sample samples.Sample, reader agent.Reader) {
		for path := range sample.Want {
			_, progress := read(t, reader, path, nil)
			turns, again := read(t, reader, path, progress.Cursor)
			assert.Empty(t, turns)
			assert.JSONEq(t, string(progress.Cursor), string(again.Cursor))
		}
	})
}

func TestCursorHoldsNoText(t *testing.T) {
	t.Parallel()
	eachSample(t, func(t *testing.T, _ string, sample samples.Sample, reader agent.Reader) {
		for path := range sample.Want {
			_, progress := read(t, reader, path, nil)
			require.True(t, json.Valid(progress.Cursor))
			assert.NotRegexp(t, `[:\[]"`, string(progress.Cursor))
		}
	})
}

func TestBadLinesAreCountedAndChangeNothing(t *testing.T) {
	t.Parallel()
	bad := []string{"[1]", "[]", "null", `{"type":"user","message":{"content":"half`, "\xff\xfe\x00\x00", strings.Repeat(`{"a":`, 5000)}
	eachSample(t, func(t *testing.T, _ string, sample samples.Sample, reader agent.Reader) {
		for path := range inFiles(sample) {
			if filepath.Ext(path) == ".json" {
				continue // one document, not lines
			}
			clean, _ := read(t, reader, path, nil)
			var spoiled strings.Builder
			count := 0
			for line := range strings.Lines(sample.Files[path]) {
				if spoiled.Len() > 0 {
					spoiled.WriteString(bad[count%len(bad)] + "\n")
					count++
				}
				spoiled.WriteString(line)
			}
			samples.Write(t, path, spoiled.String())
			turns, progress := read(t, reader, path, nil)
			assert.Equal(t, count, progress.BadLines)
			assert.Equal(t, withoutOffsets(clean), withoutOffsets(turns))

			_, progress = read(t, reader, path, progress.Cursor)
			assert.Zero(t, progress.BadLines, "each is counted once")
		}
	})
}

func TestBOMAndCRLFChangeNothing(t *testing.T) {
	t.Parallel()
	eachSample(t, func(t *testing.T, home string, sample samples.Sample, reader agent.Reader) {
		for path := range inFiles(sample) {
			clean, _ := read(t, reader, path, nil)
			samples.Write(t, path, "\uFEFF"+strings.ReplaceAll(sample.Files[path], "\n", "\r\n"))
			fresh := readers[sample.Agent](home)
			turns, progress := read(t, fresh, path, nil)
			assert.True(t, fresh.Owns(path))
			assert.Zero(t, progress.BadLines)
			assert.Equal(t, withoutOffsets(clean), withoutOffsets(turns))
		}
	})
}

// Any value may have another type in a later version.
func TestValuesOfOtherTypesNeverStopAReader(t *testing.T) {
	t.Parallel()
	eachSample(t, func(t *testing.T, home string, sample samples.Sample, _ agent.Reader) {
		for path := range inFiles(sample) {
			for seed := range uint64(10) {
				random := rand.New(rand.NewPCG(seed, 2))
				var text strings.Builder
				for decoder := json.NewDecoder(strings.NewReader(sample.Files[path])); decoder.More(); {
					var record any
					require.NoError(t, decoder.Decode(&record))
					require.NoError(t, json.NewEncoder(&text).Encode(mistype(random, record)))
				}
				samples.Write(t, path, text.String())
				turns, _ := read(t, readers[sample.Agent](home), path, nil)
				for _, turn := range turns {
					require.NotEmpty(t, turn.Key, "seed %d", seed)
					require.False(t, turn.Start.IsZero(), "seed %d", seed)
				}
			}
		}
	})
}

func mistype(random *rand.Rand, value any) any {
	if others := []any{nil, "", " ", -1, 1e300, true, []any{}, []any{nil}, map[string]any{}}; random.IntN(25) == 0 {
		return others[random.IntN(len(others))]
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			value[key] = mistype(random, value[key])
		}
	case []any:
		for i := range value {
			value[i] = mistype(random, value[i])
		}
	}
	return value
}

func withoutOffsets(turns []*agent.Turn) []agent.Turn {
	copies := make([]agent.Turn, len(turns))
	for i, turn := range turns {
		copies[i] = *turn
		copies[i].Offset = 0
	}
	return copies
}

// Entries on other machines, and tombstones, depend on these.
func TestIDsAreFrozen(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"claude/basic": "c16d9930-4b86-4386-a618-184061de2912 5970eb505bc65542",
		"codex/basic":  "01a2ae42-4ac5-7371-9efd-c0b4e77e8126 c6ab53687935e55b",
		"codex/0.50":   "01a2ae43-0f30-7340-999a-c6a5b7d7a729#1 f8d23a6f644be7bd",
		"gemini/basic": "4f9afbfe-cb65-4f57-a4e6-dd9a15f28d02 3b47f59a18335616",
	} {
		home := t.TempDir()
		sample := samples.Load(t, name, home)
		sample.Install(t)
		reader := readers[sample.Agent](home)
		turns, _ := read(t, reader, sessions(t, reader)[0], nil)
		assert.Equal(t, want, fmt.Sprint(turns[0].Key, " ", turns[0].ID()), name)
	}
}
