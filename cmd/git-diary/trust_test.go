package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/corpus"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// trustCorpus gives a machine transcripts, outside its home.
func trustCorpus(t *testing.T, m sandbox.Machine, sessions, turns int) (sandbox.Machine, corpus.Truth) {
	t.Helper()
	dir := t.TempDir()
	truth, err := corpus.Write(dir, corpus.Options{Sessions: sessions, Turns: turns, Seed: 3, Lean: true, Secrets: true})
	require.NoError(t, err)
	return m.With("CLAUDE_CONFIG_DIR=" + dir), truth
}

func trustNote(t *testing.T, m sandbox.Machine, text string) (id string) {
	t.Helper()
	return jsonValue[struct{ ID string }](t, m.Diary("write", "--json", "-m", text)).ID
}

func trustHook(m sandbox.Machine, turn corpus.Marker) {
	for _, event := range []string{"UserPromptSubmit", "Stop"} {
		payload, _ := json.Marshal(map[string]string{
			"hook_event_name": event, "session_id": turn.Session, "transcript_path": turn.Transcript, "cwd": m.Dir, "prompt": turn.Word,
		})
		m.Stdin(string(payload)).Diary("hook", "claude", "--wait")
	}
}

// trustRecordInTwoSteps records the last turn of a transcript with its prompt alone, and then whole.
func trustRecordInTwoSteps(m sandbox.Machine, turn corpus.Marker, between func()) {
	whole := m.Read(turn.Transcript)
	prompt := strings.Index(whole, turn.Word)
	m.Write(turn.Transcript, whole[:prompt+strings.Index(whole[prompt:], "\n")+1])
	m.Diary("backfill")
	m.Write(turn.Transcript, whole)
	between()
	m.Diary("backfill")
}

func trustVerify(t *testing.T, m sandbox.Machine, flags ...string) diary.Verdict {
	t.Helper()
	verdict := jsonValue[diary.Verdict](t, m.Diary(append([]string{"audit", "--verify", "--json"}, flags...)...))
	require.True(t, verdict.OK)
	return verdict
}

func trustEntries(t *testing.T, m sandbox.Machine) map[string]*entry.Entry {
	t.Helper()
	entries := map[string]*entry.Entry{}
	for _, e := range jsonLines[*entry.Entry](t, m.Diary("log", "-n", "0", "--json")) {
		e.Fields = nil // where it is kept
		entries[e.ID] = e
	}
	return entries
}

// trustReplaceLast gives the log's last commit another file, with stock git.
func trustReplaceLast(m sandbox.Machine, content string) (commit string) {
	git := m.In(m.Diary("path")).With("GIT_INDEX_FILE=" + filepath.Join(m.Home, "forged-index"))
	git.Git("read-tree", "HEAD")
	blob := git.Stdin(content).Git("hash-object", "-w", "--stdin")
	git.Git("update-index", "--cacheinfo", "100644", blob, git.Git("show", "--format=", "--name-only"))
	commit = git.Stdin(git.Git("log", "-1", "--format=%B")).Git("commit-tree", "-p", "HEAD^", git.Git("write-tree"))
	git.Git("update-ref", "HEAD", commit)
	return commit
}

// trustPlaces returns where under the home any of the texts is: in a file, its
// name, or an object of a repository, reachable or not.
func trustPlaces(t testing.TB, m sandbox.Machine, texts ...string) (places []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(m.Home), ".", func(name string, file fs.DirEntry, err error) error {
		content, path := name, filepath.Join(m.Home, name)
		switch {
		case err != nil:
			return err
		case !file.IsDir():
			content += m.Read(path)
		case strings.HasSuffix(name, ".git"):
			content += m.Git("-C", path, "cat-file", "--batch-all-objects", "--batch")
			require.Contains(t, m.Git("-C", path, "count-objects", "-v"), "\ngarbage: 0", "git does not unpack all")
		}
		if i := slices.IndexFunc(texts, func(text string) bool { return strings.Contains(content, text) }); i >= 0 {
			places = append(places, texts[i]+" in "+name)
		}
		return nil
	}))
	return places
}

// trustWords returns all that a corpus must not give away: markers, projects, paths and branches.
func trustWords(truth corpus.Truth) []string {
	words := []string{"/home/dev"}
	for _, turn := range truth.Markers {
		words = append(append(words, turn.Word, turn.Project), turn.Files...)
		if turn.Branch != "main" {
			words = append(words, turn.Branch)
		}
	}
	return words
}
