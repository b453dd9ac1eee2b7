package blame

import (
	"context"
	"iter"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/code/gitai"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/source"
)

// Diary is where the answers are sought.
type Diary struct {
	Index *index.Index
	Home  string // the user's home folder
	// Filter hides turns, as by member or period. Its order and limit are ignored.
	Filter index.Filter
}

// Evidence finds the entries by which a line's writer is decided. The user's filter
// applies afterwards: else hiding the true writer would credit an earlier one.
func (d Diary) Evidence(ctx context.Context, f index.Filter) ([]index.Item, error) {
	return index.Collect(d.evidence(ctx, f))
}

func (d Diary) evidence(ctx context.Context, f index.Filter) iter.Seq2[index.Item, error] {
	f.Diary, f.Personal = d.Filter.Diary, index.NoPersonal
	return d.Index.Entries(ctx, f)
}

// Admits reports whether the filter chooses an entry.
func (d Diary) Admits(ctx context.Context, item index.Item) (bool, error) {
	f := d.Filter
	f.Offset, f.Limit = 0, 0
	if reflect.ValueOf(f).IsZero() {
		return true, nil
	}
	f.ID = item.ID
	rows, err := index.Collect(d.Index.Rows(ctx, f))
	return slices.ContainsFunc(rows, func(row index.Row) bool { return row.Member == item.Member }), err
}

// Tracer holds one repository against the diary. It is for one goroutine at a time.
type Tracer struct {
	Diary      Diary
	Checkout   *coderepo.Checkout
	Repository *index.Repository

	history  bool                // the question at hand asks what lines were changed from
	turns    map[[2]string]*turn // by id and member
	admitted map[*turn]bool
	texts    map[source.Style]*texts

	notes *gitai.Notes
	noted map[gitai.Author]*Note

	recent    []index.Item
	recentFor string // a commit
}

// Open returns a tracer for the repository that a folder is in.
func Open(ctx context.Context, diary Diary, dir string) (*Tracer, error) {
	checkout, err := coderepo.NewFinder(diary.Home).Checkout(ctx, dir)
	if err != nil {
		return nil, err
	}
	return Trace(ctx, diary, checkout)
}

// Trace is [Open] for a repository that is open, which the tracer closes.
func Trace(ctx context.Context, diary Diary, checkout *coderepo.Checkout) (t *Tracer, err error) {
	t = &Tracer{Diary: diary, Checkout: checkout}
	t.notes, t.noted = gitai.Open(checkout), map[gitai.Author]*Note{}
	t.forget()
	t.Repository, err = diary.Index.Repository(ctx, checkout)
	return t, err
}

// Close ends the tracer's processes.
func (t *Tracer) Close() { t.Checkout.Close() }

func (t *Tracer) forget() {
	t.turns, t.admitted, t.texts = map[[2]string]*turn{}, map[*turn]bool{}, map[source.Style]*texts{}
}

// texts is all that has been read in one style, and so can be compared.
type texts struct {
	*Tracer
	table   *source.Table
	edits   map[editKey]*edit
	records map[string]*record // by the file's names
	room    []node
}

// textsFor picks the style by a file's name and content. It is called between questions, so it may forget what it knew.
func (t *Tracer) textsFor(path, content string) *texts {
	const mostLines, mostTurns = 300_000, 5_000
	style := source.Style{Notebook: strings.HasSuffix(path, ".ipynb"), Legacy: !utf8.ValidString(content)}
	if known := t.texts[style]; known != nil && (known.table.Size() > mostLines || len(t.turns) > mostTurns) {
		t.forget()
	}
	if t.texts[style] == nil {
		t.texts[style] = &texts{Tracer: t, table: source.NewTable(style), edits: map[editKey]*edit{}, records: map[string]*record{}}
	}
	return t.texts[style]
}

// linesAt returns a file's lines at a revision: none if it has no text there.
func (x *texts) linesAt(ctx context.Context, revision, path string) ([]*source.Line, error) {
	content, err := x.Checkout.Content(ctx, revision, path)
	if coderepo.IsNoText(err) {
		return nil, nil
	}
	return x.table.Split(content), err
}

// record is what the diary has about one file, under all its names.
type record struct {
	names   []string
	edits   []*edit // newest first
	byHash  map[string][]*edit
	removed map[*source.Key]*edit // the last that removed each line
}

func (x *texts) recordOf(ctx context.Context, names ...string) (*record, error) {
	key := strings.Join(names, "\x00")
	if r := x.records[key]; r != nil {
		return r, nil
	}
	// The next entries are unpacked while the diffs of these are read.
	const ahead = 256
	items, filter := make(chan index.Item, ahead), index.Filter{Files: x.Repository.Names(names...), Steps: true}
	var err error
	go func() {
		defer close(items)
		for item, failure := range x.Diary.evidence(ctx, filter) {
			if failure != nil {
				err = failure
				return
			}
			items <- item
		}
	}()
	var edits []*edit
	for item := range items {
		// A turn that moved the file changed it under its later name last.
		for _, name := range names {
			if item.Kind != entry.KindCommit {
				edits = append(edits, x.editsOf(x.turnOf(item), name)...)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	x.records[key] = newRecord(names, edits)
	return x.records[key], nil
}

func newRecord(names []string, edits []*edit) *record {
	r := &record{names: names, edits: edits, byHash: map[string][]*edit{}, removed: map[*source.Key]*edit{}}
	for _, e := range slices.Backward(edits) {
		for hash := range e.unplaced {
			r.byHash[hash] = append(r.byHash[hash], e)
		}
		for _, line := range e.removed {
			r.removed[line.Key] = e
		}
	}
	return r
}

// shown returns a turn as an answer may name it: nil if the filter hides it.
func (t *Tracer) shown(ctx context.Context, turn *turn) (*index.Item, error) {
	if _, known := t.admitted[turn]; !known {
		admitted, err := t.Diary.Admits(ctx, turn.Item)
		if err != nil {
			return nil, err
		}
		t.admitted[turn] = admitted
	}
	if !t.admitted[turn] {
		return nil, nil
	}
	return &turn.Item, nil
}
