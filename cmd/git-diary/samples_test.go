package main

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/agent/corpus"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestSamplesByBackfillAndByHooks(t *testing.T) {
	t.Parallel()
	for _, name := range samples.Names(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hooked := newUser(t, "Alice")
			sample := samples.Load(t, name, hooked.Home)
			replayed := samplesReplay(t, hooked, sample)

			sample.Install(t)
			m := hooked.With("GIT_DIARY_HOME=" + hooked.Path("second"))
			m.Diary("init", "--no-install", "--backfill")
			entries, got := captureEntries(t, m), map[string]*samples.Work{}
			for _, e := range entries {
				path := sample.Transcript(e.Session)
				if got[path] == nil {
					got[path] = samples.NewWork()
				}
				got[path].Add(e)
				assert.Equal(t, []string{sample.Agent, "shop"}, []string{e.Agent, e.Project})
			}
			assert.Equal(t, sample.Want, got)
			if replayed {
				assert.Equal(t, entries, captureEntries(t, hooked))
			}

			before := captureTip(m)
			assert.Zero(t, jsonValue[capture.Tally](t, m.Diary("backfill", "--json")).Written())
			assert.Len(t, entries, jsonValue[capture.Tally](t, m.Diary("backfill", "--again", "--json")).Unchanged)
			assert.Equal(t, before, captureTip(m))
		})
	}
}

// samplesReplay calls the hooks that are installed, each with the transcripts as
// they were then. It reports false for an agent that had no hooks yet.
func samplesReplay(t *testing.T, m sandbox.Machine, sample samples.Sample) (replayed bool) {
	t.Helper()
	agents := all.Agents()
	events := agents.Named(sample.Agent).Events
	for path, content := range sample.Files {
		if sample.Want[path] == nil { // subagents: a reader must not take their work too early
			samples.Put(t, path, content)
		}
	}
	for _, hook := range sample.Hooks {
		if !slices.ContainsFunc(events, func(e agent.Event) bool { return e.Name == hook.Event && e.Timeout > 0 }) {
			continue
		}
		event := agents.Hear(sample.Agent, hook.Payload, m.Home)
		path := cmp.Or(event.Transcript, sample.Transcript(event.Session))
		switch content, kept := sample.Files[path]; {
		case kept && hook.Lines != nil && filepath.Ext(path) == ".jsonl":
			samples.Write(t, path, strings.Join(strings.SplitAfter(content, "\n")[:*hook.Lines], ""))
		case kept && (hook.Lines != nil || event.Moment >= agent.Answered):
			samples.Write(t, path, content) // a hook that names no transcript has no length either
		}
		// Some hooks came before their reply, for which a worker stays behind.
		cmd := m.Stdin(string(hook.Payload)).Command("git-diary", "hook", sample.Agent, "--wait")
		defer captureStart(t, cmd)()
		require.NoError(t, cmd.Wait())
		replayed = true
	}
	return replayed
}

// samplesStored returns every git object and every file below a diary's home.
func samplesStored(t *testing.T, m sandbox.Machine, home string) string {
	t.Helper()
	var all strings.Builder
	all.WriteString(m.Diary("git", "cat-file", "--batch-all-objects", "--batch"))
	require.NoError(t, filepath.WalkDir(home, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		all.Write(content)
		return err
	}))
	return all.String()
}

func TestCorpusIsCountedAndMasked(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice")
	m = m.With("GIT_DIARY_HOME=" + m.Path("diary"))
	truth, err := corpus.Write(m.Path(".claude"), corpus.Options{Sessions: 10, Turns: 10, Seed: 7, Secrets: true})
	require.NoError(t, err)
	m.Diary("init", "--no-install")
	captureHook(t, m, "claude", `{"hook_event_name":"Stop","transcript_path":"`+truth.Markers[0].Transcript+`"}`, "--wait")
	m.Diary("backfill")

	var got corpus.Counts
	texts := map[string]string{}
	for _, e := range captureEntries(t, m) {
		got.Turns++
		texts[e.ID] = strings.Join(slices.Concat(e.Prompts, e.Replies), "\n")
		for _, command := range e.Commands {
			texts[e.ID] += "\n" + command.Command
			if got.Commands++; command.Exit != nil && *command.Exit != 0 {
				got.Failed++
			}
		}
		for _, tokens := range e.Tokens {
			got.Tokens.Add(tokens)
		}
	}
	assert.Equal(t, corpus.Counts{Turns: truth.Turns, Commands: truth.Commands, Failed: truth.Failed, Tokens: truth.Tokens}, got)

	stored := samplesStored(t, m, m.Path("diary"))
	require.Contains(t, stored, truth.Markers[0].Word)
	require.NotEmpty(t, truth.Secrets)
	for _, secret := range truth.Secrets {
		assert.Zero(t, strings.Count(stored, secret.Value), "%s in a %s is stored", secret.Kind, secret.Place)
	}
	require.NotEmpty(t, truth.Decoys)
	for _, decoy := range truth.Decoys {
		i := slices.IndexFunc(truth.Markers, func(marker corpus.Marker) bool { return marker.Word == decoy.Marker })
		assert.Contains(t, texts[truth.Markers[i].ID], decoy.Text)
	}
}

func TestBackfillOptions(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	truth, err := corpus.Write(m.Path("elsewhere"), corpus.Options{Sessions: 4, Turns: 2, Seed: 1, Lean: true})
	require.NoError(t, err)
	backfill := func(flags ...string) capture.Tally {
		return jsonValue[capture.Tally](t, m.Diary(append([]string{"backfill", "--json", "--transcripts", "elsewhere"}, flags...)...))
	}
	assert.Equal(t, capture.Tally{Sessions: 4, Added: 8}, backfill("--dry-run"))
	assert.Empty(t, captureEntries(t, m))
	assert.Zero(t, backfill("--agent", "codex"))

	latest := slices.MaxFunc(truth.Markers, func(a, b corpus.Marker) int { return a.Time.Compare(b.Time) })
	assert.Equal(t, capture.Tally{Sessions: 1, Added: 2}, backfill("--since", latest.Time.Format("2006-01-02")))
	assert.Equal(t, capture.Tally{Sessions: 2, Added: 4}, backfill("--limit", "2"))
	assert.Equal(t, capture.Tally{Sessions: 1, Added: 2}, backfill())

	m.Diary("delete", "--yes", latest.ID)
	assert.Equal(t, capture.Tally{Unchanged: 7, Deleted: 1}, backfill("--again"))
	assert.False(t, slices.ContainsFunc(captureEntries(t, m), func(e *entry.Entry) bool { return e.ID == latest.ID }))
}
