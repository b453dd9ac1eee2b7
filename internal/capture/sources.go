package capture

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// The ways in which a transcript and the diary differ.
const (
	Changed    = "changed"
	Grown      = "grown"
	Unrecorded = "unrecorded"
	Gone       = "gone"
	Unreadable = "unreadable"
)

// Mismatch is a turn on which the diary and a transcript disagree.
type Mismatch struct {
	Kind       string `json:"kind"`
	Entry      string `json:"entry,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	What       string `json:"what"`
}

// Comparison is the result of holding the user's entries against the transcripts on disk.
type Comparison struct {
	Transcripts int        `json:"transcripts"`
	Matched     int        `json:"matched"`
	Sourceless  int        `json:"sourceless"` // entries whose transcript is no longer here
	Mismatches  []Mismatch `json:"mismatches"`
}

// recorded is a turn in the diary. Its text is read again when its turn comes, to keep memory flat.
type recorded struct {
	diary, blob    string
	agent, session string
	end            time.Time

	matched  bool
	mismatch *Mismatch
}

type comparer struct {
	*pass
	Comparison
	recorded map[string]*recorded
	missed   map[string]bool
	words    wordsOf
}

// Sources holds the prompts, replies and commands of the user's turns against
// the transcripts that are still on disk. It writes nothing.
func (r *Scribe) Sources(ctx context.Context, progress func(done, total int64)) (*Comparison, error) {
	p := &pass{Scribe: r, finder: coderepo.NewFinder(r.paths.Home)}
	p.openHoldings(ctx)
	c := &comparer{pass: p, recorded: map[string]*recorded{}, missed: map[string]bool{}}
	c.Mismatches = []Mismatch{}
	list, err := transcripts(r.readers, time.Time{})
	if err != nil {
		c.Mismatches = append(c.Mismatches, Mismatch{Kind: Unreadable, What: err.Error()})
	}
	if _, err := p.holdings(); err != nil {
		return nil, err
	}
	if err := c.readDiaries(ctx); err != nil {
		return nil, err
	}
	var names strings.Builder
	for i, t := range list {
		if err := c.readTranscript(ctx, t); err != nil {
			c.Mismatches = append(c.Mismatches, Mismatch{Kind: Unreadable, Transcript: t.path, What: err.Error()})
		} else {
			names.WriteString(filepath.Base(t.path) + "\n")
		}
		progress(int64(i+1), int64(len(list)))
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	c.Transcripts = len(list)
	c.conclude(ctx, names.String())
	return &c.Comparison, nil
}

func (c *comparer) readDiaries(ctx context.Context) error {
	logs, err := c.shelf.Reader.Logs(ctx)
	for _, log := range logs {
		if !log.Own {
			continue
		}
		err = cmp.Or(err, c.shelf.Reader.Updates(ctx, log, "", func(update diary.Update) error {
			if update.Err != nil {
				c.Mismatches = append(c.Mismatches, Mismatch{Kind: Unreadable, Entry: update.ID, What: update.Err.Error()})
			}
			e := update.Stored
			if e == nil || e.Kind != entry.KindTurn || e.Source != "" || e.Fields[diary.LevelField] != nil {
				return nil
			}
			if other := c.recorded[e.ID]; other == nil || e.End.After(other.end) {
				c.recorded[e.ID] = &recorded{diary: e.Diary, blob: e.Blob, agent: e.Agent, session: e.Session, end: e.End}
			}
			return nil
		}))
	}
	return err
}

func (c *comparer) readTranscript(ctx context.Context, t transcript) error {
	marks, err := readMarks(c.paths, t.key())
	if err != nil {
		return err
	}
	_, err = c.informed(ctx, t.reader).Read(t.path, nil, func(turn *agent.Turn) error {
		id := turn.ID()
		if err := c.anchor(turn); err != nil {
			return err
		}
		status, err := c.status(ctx, turn.Start, id, turn.Length())
		switch known := c.recorded[id]; {
		case err != nil || status == diary.Deleted:
			return err
		case known != nil:
			return c.compare(ctx, t, turn, known, status == diary.Amended)
		case status != diary.Added || !over(turn) || c.missed[id]:
			return nil
		case marks.skipped(turn) || wasErased(c.shelf.Rules.Orders(ctx), turn):
			return nil
		}
		kept, err := c.shelf.Rules.Preview(c.draft(ctx, c.finder, turn, nil))
		if err == nil && kept[0] != nil {
			c.missed[id] = true
			c.Mismatches = append(c.Mismatches, Mismatch{Kind: Unrecorded, Entry: id, Transcript: t.path,
				What: "the turn of " + turn.Start.Local().Format(time.DateTime) + " was never recorded"})
		}
		return err
	})
	return err
}

// compare notes how one copy of a turn fits its entry. A fork may hold only a
// part of a turn, so one copy that fits is enough.
func (c *comparer) compare(ctx context.Context, t transcript, turn *agent.Turn, known *recorded, longer bool) error {
	e, err := c.shelf.Reader.Read(ctx, known.diary, turn.ID(), known.blob)
	if err != nil {
		return err
	}
	switch changed, more := differences(e, turn, longer); {
	case len(changed) > 0 && !more && wasUndone(t.reader, t.path, e.ID):
		known.matched = true
	case len(changed) > 0 && !c.words.vouchFor(e, t.path):
		known.mismatch = &Mismatch{Kind: Changed, Entry: e.ID, Transcript: t.path,
			What: "the transcript has changed since the turn was recorded: its " + strings.Join(changed, " and ") + " differ"}
	case more && longer && over(turn):
		known.mismatch = &Mismatch{Kind: Grown, Entry: e.ID, Transcript: t.path,
			What: "the transcript holds more of the turn than was recorded"}
	default:
		known.matched = true
	}
	return nil
}

// conclude looks for the transcripts of the entries that no turn has claimed.
// names holds the names of the transcripts that were read.
func (c *comparer) conclude(ctx context.Context, names string) {
	located := map[string]string{}
	bySession := func(a, b string) int {
		return cmp.Or(cmp.Compare(c.recorded[a].session, c.recorded[b].session), cmp.Compare(a, b))
	}
	for _, id := range slices.SortedFunc(maps.Keys(c.recorded), bySession) {
		known := c.recorded[id]
		if known.matched {
			c.Matched++
			continue
		}
		if known.mismatch != nil {
			c.Mismatches = append(c.Mismatches, *known.mismatch)
			continue
		}
		// Every agent puts the start of a session's id in its file's name, which spares most searches.
		path, searched := located[known.session]
		if reader := c.reader(known.agent); !searched && reader != nil && strings.Contains(names, fmt.Sprintf("%.8s", known.session)) {
			path = reader.Locate(known.session)
		}
		located[known.session] = path
		if path == "" || !strings.Contains(names, filepath.Base(path)) || wasUndone(c.reader(known.agent), path, id) {
			c.Sourceless++
			continue
		}
		if e, err := c.shelf.Reader.Read(ctx, known.diary, id, known.blob); err == nil && c.words.vouchFor(e, path) {
			c.Matched++
			continue
		}
		c.Mismatches = append(c.Mismatches, Mismatch{Kind: Gone, Entry: id, Transcript: path,
			What: "the turn is gone from its transcript, which is still there"})
	}
}

func wasUndone(reader agent.Reader, path, id string) bool {
	undoer, ok := reader.(agent.Undoer)
	return ok && slices.Contains(undoer.Undone(path), id)
}

// differences names the parts of an entry that its turn contradicts, and reports
// whether the turn has gone on. Only a longer turn may have more than the entry.
func differences(e *entry.Entry, turn *agent.Turn, longer bool) (changed []string, more bool) {
	check := func(part string, stored, source int, fits func(i, j int) bool) {
		found := 0
		for j := 0; j < source && found < stored; j++ {
			if fits(found, j) {
				found++
			}
		}
		more = more || source > stored
		if found < stored || source > stored && !longer {
			changed = append(changed, part)
		}
	}
	check("prompts", len(e.Prompts), len(turn.Prompts), func(i, j int) bool { return maskedForm(e.Prompts[i], turn.Prompts[j]) })
	check("replies", len(e.Replies), len(turn.Replies), func(i, j int) bool { return maskedForm(e.Replies[i], turn.Replies[j]) })
	check("commands", len(e.Commands), len(turn.Commands), func(i, j int) bool {
		stored, source := e.Commands[i], turn.Commands[j]
		return maskedForm(stored.Command, source.Text) && (stored.Exit == nil || source.Reported() != nil && *stored.Exit == *source.Reported())
	})
	return changed, more
}

// gaps matches what masking and cutting leave in place of text. A cut may fall inside a mask.
var gaps = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\*+|\[[A-Z]*)?… \[cut: \d+ more bytes\]$|\*{4,}|\[[A-Z]+\]`)
})

// maskedForm reports whether stored is source with some parts masked or cut,
// by whichever rules held when it was recorded.
func maskedForm(stored, source string) bool {
	if stored == source {
		return true
	}
	parts := gaps().Split(stored, -1)
	rest, ok := strings.CutPrefix(source, parts[0])
	if !ok || len(parts) == 1 {
		return false
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// Traces finds the lines of code that turns wrote with one of some texts in them. An entry has only their hashes.
func (r *Scribe) Traces(ctx context.Context, texts []string) (diary.Traces, error) {
	traces := diary.Traces{Turns: map[string]bool{}}
	list, _ := transcripts(r.readers, time.Time{}) // a turn that is not seen loses all its hashes
	for _, t := range list {
		_, _ = t.reader.Read(t.path, nil, func(turn *agent.Turn) error {
			for _, edit := range turn.Edits {
				traces.Lines = append(traces.Lines, diary.LinesWith(edit.Added, texts)...)
			}
			traces.Turns[turn.ID()] = true
			return ctx.Err()
		})
	}
	return traces, ctx.Err()
}
