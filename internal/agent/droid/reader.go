// Package droid reads the sessions of Factory Droid.
package droid

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// A session is sessions/PROJECT/ID.jsonl, with its tokens in ID.settings.json. So is a subagent's.
const (
	name           = "droid"
	sessions       = "sessions"
	extension      = ".jsonl"
	settingsSuffix = ".settings.json"
)

type reader struct {
	dir     string
	folders *transcript.Folders
	callers *sync.Map // a transcript's path to the session that it is a subagent of, or ""
	held    agent.Held
}

// New returns the reader for a user's home folder.
func New(home string) agent.Reader {
	return &reader{dir: userDir(home), folders: &transcript.Folders{}, callers: &sync.Map{}}
}

func (r *reader) Heeding(held agent.Held) agent.Reader {
	heeding := *r
	heeding.held = held
	return &heeding
}

func (r *reader) Name() string { return name }

func (r *reader) Dirs() []string { return []string{filepath.Join(r.dir, sessions)} }

func (r *reader) Owns(path string) bool {
	header := jsonl.At(path, 0)
	return filepath.Ext(path) == extension && header.Get("type").Is("session_start") && header.Get("id").IsText()
}

// Main takes a subagent's transcript for a session without turns, since only opening it would tell.
// Its work is seen all the same, as Droid adds its tokens to the settings of its caller.
func (r *reader) Main(path string) string {
	if stem, found := strings.CutSuffix(path, settingsSuffix); found && transcript.IsFile(stem+extension) {
		return stem + extension
	}
	if filepath.Ext(path) == extension {
		return path
	}
	return ""
}

func (r *reader) Locate(session string) string {
	if !transcript.IsName(session) {
		return ""
	}
	root := filepath.Join(r.dir, sessions)
	for _, project := range append([]string{""}, r.folders.Names(root, "")...) {
		if path := filepath.Join(root, project, session+extension); transcript.IsFile(path) {
			return path
		}
	}
	return ""
}

// near finds a session beside a transcript, or else anywhere.
func (r *reader) near(path, session string) string {
	if beside := filepath.Join(filepath.Dir(path), session+extension); transcript.IsName(session) && transcript.IsFile(beside) {
		return beside
	}
	return r.Locate(session)
}

func (r *reader) Read(path string, cursor agent.Cursor, emit func(*agent.Turn) error) (agent.Progress, error) {
	if r.callerOf(path) != "" {
		return agent.Progress{Cursor: agent.Cursor("{}")}, nil
	}
	book := loadLedger(cursor)
	turns, progress, err := r.claims(path, book.Cursor)
	if err != nil {
		return agent.Progress{}, err
	}
	// The total is read after the turns, so that it covers them.
	total := tokensOf(settingsOf(path))
	book.open(func() counts { return r.inherited(path, total) }, total)
	book.heed(turns, r.held)
	if !book.shareOut(total, turns) {
		// The total has grown after the last answer was read.
		all, _, err := r.claims(path, nil)
		if err != nil {
			return agent.Progress{}, err
		}
		turns = book.giveToLast(total, turns, all)
	}
	for _, turn := range turns {
		if err := emit(book.settled(turn)); err != nil {
			return agent.Progress{}, err
		}
	}
	progress.Cursor, err = book.save(progress.Cursor)
	return progress, err
}

// claims reads the turns after a cursor. They have only their subagents' tokens so far.
func (r *reader) claims(path string, cursor agent.Cursor) (turns []*claim, progress agent.Progress, err error) {
	efforts := map[string]*effort{}
	modelName := r.modelNames()
	format := transcript.Format[state]{
		Agent: name, IDs: idsOf, Continues: continued,
		Parser: func(pass *transcript.Pass[state]) func(jsonl.Value) {
			p := &parser{Pass: pass, header: jsonl.At(pass.Path, 0), settings: settingsOf(pass.Path), efforts: efforts, modelName: modelName}
			p.parentIDs = sync.OnceValue(func() transcript.IDSet { return idsIn(r.near(path, p.header.Get("parent").Text())) })
			return p.parse
		},
	}
	progress, err = format.Read(path, r.subagents(path), cursor, func(turn *agent.Turn) error {
		// A pass that starts again hands a turn over again.
		turns = slices.DeleteFunc(turns, func(c *claim) bool { return c.Key == turn.Key })
		turns = append(turns, &claim{Turn: turn, effort: *efforts[turn.Key]})
		return nil
	})
	slices.SortStableFunc(turns, func(a, b *claim) int { return int(a.Offset - b.Offset) })
	return turns, progress, err
}

func (r *reader) callerOf(path string) string {
	if caller, known := r.callers.Load(path); known {
		return caller.(string)
	}
	header := jsonl.At(path, 0)
	caller := header.Get("callingSessionId").Text()
	if header.Exists() {
		r.callers.Store(path, caller)
	}
	return caller
}

// subagents lists a session's, and theirs. One that works in another folder is known only once it has cost something.
func (r *reader) subagents(path string) []string {
	dir, family := filepath.Dir(path), []string{path}
	for i := 0; i < len(family); i++ {
		var candidates []string
		for _, base := range r.folders.Names(dir, "") {
			if filepath.Ext(base) == extension {
				candidates = append(candidates, filepath.Join(dir, base))
			}
		}
		for child := range settingsOf(family[i]).Get("childInclusiveTokenUsageBySessionId").Members() {
			candidates = append(candidates, r.near(path, child.Text()))
		}
		session := strings.TrimSuffix(filepath.Base(family[i]), extension)
		for _, candidate := range candidates {
			if r.callerOf(candidate) == session && !slices.Contains(family, candidate) {
				family = append(family, candidate)
			}
		}
	}
	return family[1:]
}

// settingsOf returns nothing for a file that is missing or half written. Its tokens are then shared out later.
func settingsOf(path string) jsonl.Value {
	return readObject(strings.TrimSuffix(path, extension) + settingsSuffix)
}

func readObject(path string) jsonl.Value {
	text, _ := os.ReadFile(path)
	return jsonl.Parse(text)
}

// tokensOf leaves out thinkingTokens, which are a part of the output.
func tokensOf(settings jsonl.Value) counts {
	usage := settings.Get("tokenUsage")
	return countsOf(entry.Tokens{
		Input: usage.Get("inputTokens").Int(), CacheRead: usage.Get("cacheReadTokens").Int(),
		CacheWrite: usage.Get("cacheCreationTokens").Int(), Output: usage.Get("outputTokens").Int(),
	})
}

// inherited returns the tokens that a session began with. /compress starts a new session, with a
// summary and its parent's total. If the parent is gone, all that has been counted so far may be that.
func (r *reader) inherited(path string, total counts) counts {
	header := jsonl.At(path, 0)
	parent := header.Get("parent").Text()
	if parent == "" || header.Get("forkedAtMessageId").IsText() || !beginsWithSummary(path) {
		return counts{}
	}
	if settings := settingsOf(r.near(path, parent)); settings.Exists() {
		return total.minus(total.minus(tokensOf(settings))) // no more than the total, as the parent may have gone on
	}
	return total
}

func beginsWithSummary(path string) (begins bool) {
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // it has just been read
		begins = line.Get("type").Is("compaction_state")
		return !begins && !line.Get("message").Get("role").Is("assistant")
	})
	return begins
}

// modelNames returns a function that knows which model one of the user's own stands for.
func (r *reader) modelNames() func(id string) string {
	custom := sync.OnceValue(func() jsonl.Value { return readObject(filepath.Join(r.dir, "settings.json")).Get("customModels") })
	return func(id string) string {
		if !strings.HasPrefix(id, "custom:") {
			return id
		}
		for _, model := range custom().Items() {
			if named := model.Get("model").Text(); model.Get("id").Text() == id && named != "" {
				return named
			}
		}
		return strings.TrimPrefix(id, "custom:")
	}
}

func (r *reader) Survey(path string) agent.Survey {
	return transcript.Survey(path, func(line jsonl.Value) (transcript.Verdict, string) {
		kind, message := line.Get("type"), line.Get("message")
		switch role := message.Get("role"); {
		case !kind.Is("message"):
			return transcript.PassedIf(kind, "session_start session_end agent_turn_outcome todo_state compaction_state"), ""
		case message.Get("hookEventName").Exists():
			return transcript.Passed, ""
		default:
			content := message.Get("content")
			return transcript.TakenIf((role.Is("user") || role.Is("assistant")) && (content.IsList() || content.IsText())), ""
		}
	})
}
