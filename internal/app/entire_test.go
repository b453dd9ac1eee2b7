//go:build unix

package app

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/importer"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/team"
)

const entireBranch = "refs/remotes/origin/entire/checkpoints/v1"

// shop is a repository in which Entire keeps checkpoints.
type shop struct {
	scene
	checkpoints int
}

func newShop(t *testing.T) *shop {
	s := &shop{scene: newScene(t)}
	s.Machine = s.Project("shop")
	s.Git("remote", "add", "origin", "git@example.com:acme/shop")
	return s
}

// keep adds files to a ref, as an author.
func (s *shop) keep(ref, author string, files map[string]string) {
	s.checkpoints++
	var stream strings.Builder
	fmt.Fprintf(&stream, "commit %s\ncommitter %s <%s@example.com> %d +0000\ndata 0\n", ref, author, strings.ToLower(author), 1_770_000_000+s.checkpoints)
	if s.Try("git", "rev-parse", "--verify", ref).Exit == 0 {
		fmt.Fprintf(&stream, "from %s^0\n", ref)
	}
	for name, text := range files {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", name, len(text), text)
	}
	s.Stdin(stream.String()).Git("fast-import", "--quiet")
}

func snapshot(folder, agent, session, transcript string, touched ...string) map[string]string {
	metadata, _ := json.Marshal(map[string]any{"session_id": session, "agent": agent, "files_touched": touched})
	return map[string]string{folder + "metadata.json": string(metadata), folder + "full.jsonl": transcript}
}

// checkpoint puts a session of Claude Code on the branch.
func (s *shop) checkpoint(author, session, transcript string, touched ...string) {
	s.keep(entireBranch, author, snapshot(fmt.Sprintf("ab/%010d/0/", s.checkpoints), "Claude Code", session, transcript, touched...))
}

// claudeTurn is the nth of a session. It writes a file, if it is given one.
func claudeTurn(session string, n int, cwd, prompt, reply, file, content string) string {
	var text strings.Builder
	id := fmt.Sprint(session, "-", n)
	line := func(second int, role string, content any, more map[string]any) {
		at := time.Date(2026, 2, 1, 9, n, second, 0, time.UTC)
		record := map[string]any{
			"type": role, "uuid": fmt.Sprint(id, "-", second), "sessionId": session, "cwd": cwd, "timestamp": at,
			"message": map[string]any{"role": role, "content": content, "id": fmt.Sprint("msg_", id, second), "model": "claude-opus-4-5"},
		}
		maps.Copy(record, more)
		data, _ := json.Marshal(record)
		text.WriteString(string(data) + "\n")
	}
	line(0, "user", prompt, nil)
	if file != "" {
		line(1, "assistant", []any{map[string]any{"type": "tool_use", "id": id, "name": "Write", "input": map[string]any{"file_path": file, "content": content}}}, nil)
		line(2, "user", []any{map[string]any{"type": "tool_result", "tool_use_id": id, "content": "File created"}},
			map[string]any{"toolUseResult": map[string]any{"type": "create", "filePath": file, "content": content}})
	}
	if reply != "" {
		line(3, "assistant", []any{map[string]any{"type": "text", "text": reply}}, nil)
	}
	return text.String()
}

func chat(session string, n int, prompt, reply string) string {
	return claudeTurn(session, n, "/Users/alice/store", prompt, reply, "", "")
}

func (s *shop) take(options importer.Options) (result importer.Result) {
	s.t.Helper()
	s.run(func(a *App) {
		var err error
		result, err = a.ImportEntire(s.t.Context(), s.Dir, options)
		require.NoError(s.t, err)
	})
	return result
}

func (s *shop) backfill() (tally capture.Tally) {
	s.t.Helper()
	s.run(func(a *App) {
		err := a.Ready(s.t.Context())
		require.NoError(s.t, err)
		tally, err = a.Backfill(s.t.Context(), capture.Backfill{})
		require.NoError(s.t, err)
	})
	return tally
}

func (s *shop) transcript(session, text string) {
	s.Write(filepath.Join(s.Home, ".claude/projects/store", session+".jsonl"), text)
}

func (s *shop) ask(ask func(*index.Index)) {
	s.run(func(a *App) {
		x, err := a.Index(s.t.Context())
		require.NoError(s.t, err)
		ask(x)
	})
}

func (s *shop) turns() (items []index.Item) {
	s.ask(func(x *index.Index) {
		var err error
		items, err = index.Collect(x.Entries(s.t.Context(), index.Filter{Oldest: true}))
		require.NoError(s.t, err)
	})
	return items
}

func (s *shop) dialogue() []string {
	return lists.Map(s.turns(), func(item index.Item) string { return strings.Join(append(item.Prompts, item.Replies...), " ") })
}

func TestEntireGivesOwnTurnsOnceAndATranscriptWins(t *testing.T) {
	s := newShop(t)
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	s.transcript("early", chat("early", 1, "One?", "x7."))
	s.backfill()
	s.checkpoint("Alice", "2026-02-01-early", chat("early", 1, "One?", "REDACTED."))
	s.checkpoint("Alice", "late", chat("late", 2, "Two?", ""))
	s.checkpoint("Bob", "bobs", chat("bobs", 4, "Bob's?", "Yes."))
	s.checkpoint("Bob", "handed", chat("handed", 5, "Bob begins?", "Yes."))
	s.checkpoint("Alice", "handed", chat("handed", 5, "Bob begins?", "Yes.")+chat("handed", 6, "Alice ends?", "Yes."))

	require.Equal(t, 2, s.take(importer.Options{DryRun: true}).Added)
	require.Len(t, s.turns(), 1)
	require.Equal(t, map[string]int{"Bob <bob@example.com>": 1}, s.take(importer.Options{}).OthersSessions)
	s.checkpoint("Alice", "late", chat("late", 2, "Two?", "REDACTED.")+chat("late", 3, "Three?", "No."))
	require.Equal(t, 2, s.take(importer.Options{}).Written())
	require.Zero(t, s.take(importer.Options{}).Written())
	require.Equal(t, []string{"One? x7.", "Two? REDACTED.", "Three? No.", "Alice ends? Yes."}, s.dialogue())

	s.transcript("late", chat("late", 2, "Two?", "y8."))
	require.Equal(t, 1, s.backfill().Amended)
	require.Zero(t, s.take(importer.Options{}).Written())
	require.Equal(t, []string{"One? x7.", "Two? y8.", "Three? No.", "Alice ends? Yes."}, s.dialogue())
	require.Equal(t, "example.com/acme/shop", s.turns()[1].Origin)
	left, _ := os.ReadDir(temporary)
	require.Empty(t, left)

	require.Equal(t, 2, s.take(importer.Options{Everyone: true}).Added)
	require.Equal(t, "Bob", s.turns()[3].Fields["author"])
}

func TestEntireKeepsOutWhatWasRuledOut(t *testing.T) {
	s := newShop(t)
	s.checkpoint("Alice", "a", chat("a", 1, "Purged?", "Yes.")+chat("a", 2, "Kept?", "Yes."))
	s.take(importer.Options{})
	id := s.turns()[0].ID
	s.run(func(a *App) {
		require.NoError(t, a.Ready(t.Context()))
		plan, err := a.PlanDelete(t.Context(), Deletion{IDs: []string{id}, Purge: true})
		require.NoError(t, err)
		_, err = a.Erase(t.Context(), plan)
		require.NoError(t, err)
		_, err = a.Configure(t.Context(), func(cfg *config.Config) error { return cfg.Add(t.Context(), config.SkipProject, "/Users/alice/client") })
		require.NoError(t, err)
	})
	s.checkpoint("Alice", "b", claudeTurn("b", 3, "/Users/alice/client/shop", "For the client?", "Yes.", "", ""))
	s.checkpoint("Alice", "d", claudeTurn("d", 5, "/Users/alice/client", "Begun there?", "Yes.", "", "")+chat("d", 6, "Gone on elsewhere?", "Yes."))
	s.checkpoint("Alice", "e", claudeTurn("e", 7, "/Users/alice", "Edited there?", "Yes.", "/Users/alice/client/a.py", "x"), "client/a.py")
	s.checkpoint("Alice", "c", chat("c", 4, "Under the switch?", "Yes."))
	began := time.Date(2026, 2, 1, 9, 3, 59, 0, time.UTC)
	s.Write(filepath.Join(s.Home, ".local/state/git-diary/marks", entry.DeriveID("claude", "c")), fmt.Sprintln("b true 99999", began.UnixNano()))

	result := s.take(importer.Options{})
	require.Equal(t, []int{1, 5}, []int{result.Deleted, result.Skipped})
	require.Equal(t, []string{"Kept? Yes."}, s.dialogue())
}

func TestEntireTurnsBelongToTheRepositoryWhereverTheyRan(t *testing.T) {
	s := newShop(t)
	code := func(name string) string { return "value_of_" + name + " = compute_the_price(cart)\n" }
	places := []struct{ cwd, file, want string }{
		{"/Users/alice/store/src", "/Users/alice/store/src/a.py", "src/a.py"},
		{"/Users/alice/store/src", "/Users/alice/store/b.py", "b.py"},
		{"/Users/alice/store", "/Users/alice/store/.worktrees/1/src/c.py", "src/c.py"},
		{"/Users/alice/store-fix", "/Users/alice/store-fix/d.py", "d.py"},
		{"/Users/alice/other", "/Users/alice/other/b.py", "/Users/alice/other/b.py"},
		{"/Users/alice/store/draft", "/Users/alice/store/draft/b.py", "draft/b.py"},
		{`C:\Users\alice\store\src`, `C:\Users\alice\store\src\e.py`, "src/e.py"},
	}
	var transcript string
	for i, p := range places {
		transcript += claudeTurn("a", i, p.cwd, fmt.Sprint("Write ", i), "Done.", p.file, code(fmt.Sprint(i)))
		if i != 4 && i != 5 {
			s.Write(p.want, code(fmt.Sprint(i)))
		}
	}
	s.Run("sh", "-c", "git add . && git commit -qm Code")
	s.checkpoint("Alice", "a", transcript, "src/a.py", "b.py", "src/c.py", "d.py", "src/e.py")
	s.take(importer.Options{})

	for i, turn := range s.turns() {
		require.Equal(t, "example.com/acme/shop", turn.Origin)
		require.Equal(t, places[i].want, turn.Files[0].Path)
	}
	s.ask(func(x *index.Index) {
		tracer, err := blame.Open(t.Context(), blame.Diary{Index: x, Home: s.Home}, s.Dir)
		require.NoError(t, err)
		defer tracer.Close()
		file, err := tracer.File(t.Context(), blame.Question{Path: "src/c.py"})
		require.NoError(t, err)
		require.Equal(t, "Write 2", file.Lines[0].Credit().Title)
	})
}

func TestEntireRefsChunksAndBadCheckpoints(t *testing.T) {
	s := newShop(t)
	chunked := snapshot("0/", "Claude Code", "a", strings.TrimSpace(chat("a", 1, "First chunk?", "Yes.")))
	chunked["0/full.jsonl.001"] = chat("a", 2, "Second chunk?", "Yes.")
	s.keep("refs/entire/checkpoints/ZW/01K9TQ8ZP7X3F5M2WVJ4CNRBZW", "Alice", chunked)
	s.keep(entireBranch, "Bob", snapshot("01/23456789ab/0/", "Claude Code", "moved", chat("moved", 3, "Bob's?", "Yes.")))
	s.keep("refs/entire/checkpoints/ab/0123456789ab", "Alice", snapshot("0/", "Claude Code", "moved", chat("moved", 3, "Bob's?", "Yes.")))
	s.keep(entireBranch, "Alice", snapshot("02/0000000000/", "", "old", chat("old", 4, "No folder?", "Yes.")))
	s.keep(entireBranch, "Alice", map[string]string{"03/0000000000/0/metadata.json": "{", "03/0000000000/0/full.jsonl": "{}"})
	s.keep(entireBranch, "Alice", snapshot("04/0000000000/0/", "Claude Code", "old", "\x00garbage"))
	s.keep(entireBranch, "Alice", snapshot("05/0000000000/0/", "Aider", "c", "{}"))
	s.keep(entireBranch, "Alice", snapshot("06/0000000000/0/", "Claude Code", "../../x", "nonsense\n"+chat("x", 5, "After a bad line?", "Yes.")))

	result := s.take(importer.Options{})
	require.Equal(t, []string{"First chunk? Yes.", "Second chunk? Yes.", "No folder? Yes.", "After a bad line? Yes."}, s.dialogue())
	require.ElementsMatch(t, []string{
		"Checkpoint 030000000000/0: its metadata.json does not parse",
		"Checkpoint 040000000000/0: its transcript does not parse",
		"Checkpoint 060000000000/0: 1 line of its transcript does not parse",
	}, lists.Map(result.Left, importer.Problem.String))
	require.Contains(t, result.Notes, "Left 1 session of Aider, which git-diary cannot read.")

	s.Git("branch", "entire/checkpoints/v1", entireBranch)
	s.Git("clone", "-q", "--depth=1", "--no-single-branch", "file://"+s.Dir, "../shallow")
	s.Machine = s.In("../shallow")
	require.Zero(t, s.take(importer.Options{}).Written(), "the last commit's author has not added them all")
}

func TestEntireGivesTheIDsOfEachAgentsTranscripts(t *testing.T) {
	s := newShop(t)
	titles := map[string]string{"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}
	var loaded []samples.Sample
	for _, name := range []string{"claude/subagent-compact", "codex/basic", "gemini/basic", "gemini/0.26"} {
		sample := samples.Load(t, name, s.Home)
		loaded = append(loaded, sample)
		for path := range sample.Want {
			folder := fmt.Sprintf("ab/%010d/", s.checkpoints)
			files := snapshot(folder+"0/", titles[sample.Agent], strings.TrimSuffix(filepath.Base(path), ".jsonl"), sample.Files[path])
			for other, text := range sample.Files {
				if strings.Contains(other, "/subagents/") {
					files[folder+"tasks/call/"+filepath.Base(other)] = text
				}
			}
			s.keep(entireBranch, "Alice", files)
		}
	}
	require.Empty(t, s.take(importer.Options{}).Left)
	summary := func(item index.Item) string {
		return fmt.Sprint(item.ID, item.Session, item.Prompts, len(item.Commands), item.Tokens)
	}
	copies := lists.Map(s.turns(), summary)
	for _, sample := range loaded {
		sample.Install(t)
	}
	require.Equal(t, len(copies), s.backfill().Amended)
	require.Equal(t, lists.Map(s.turns(), summary), copies)
}

func TestEntireSendsNothingToATeam(t *testing.T) {
	s := newShop(t)
	s.run(func(a *App) {
		a.Now = func() time.Time { return time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC) }
		require.NoError(t, a.Ready(t.Context()))
		_, err := a.SetUp(t.Context(), diary.Plan{Name: "acme", Settings: team.Settings{Signed: true, Team: true}})
		require.NoError(t, err)
		plan, err := a.PlanShare(t.Context(), ShareRequest{Dir: s.Dir, Diary: "acme", Level: "full"})
		require.NoError(t, err)
		require.NoError(t, a.Share(t.Context(), plan))
	})
	turn := claudeTurn("a", 1, s.Dir, "Shared?", "No.", "", "")
	s.checkpoint("Alice", "a", strings.ReplaceAll(turn, "2026-02-01", time.Now().AddDate(0, 0, 2).Format(time.DateOnly)))
	s.take(importer.Options{})
	require.Equal(t, diary.Personal, s.turns()[0].Diary)
}
