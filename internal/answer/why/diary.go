package why

import (
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/store/index"
)

// Diary is where the answers are sought.
type Diary struct {
	Index *index.Index
	Home  string // the user's home folder
	// Filter narrows the matches, as by member or period. Its order and limit are ignored.
	Filter index.Filter
}

// evidence is the filter by which a line's writer is decided. The rest applies
// afterwards: else hiding the true writer would credit an earlier one.
func (d Diary) evidence() index.Filter {
	return index.Filter{Diary: d.Filter.Diary, Personal: index.NoPersonal}
}

func (d Diary) withCommit(ctx context.Context, hash string) ([]index.Item, error) {
	f := d.evidence()
	f.Commits = []string{hash}
	return index.Collect(d.Index.Entries(ctx, f))
}

func (d Diary) withPatch(ctx context.Context, id string) ([]index.Item, error) {
	f := d.evidence()
	f.Patches = []string{id}
	return index.Collect(d.Index.Entries(ctx, f))
}

func (d Diary) withFile(ctx context.Context, origins []string, path string) ([]index.Item, error) {
	f := d.evidence()
	f.Files = []index.File{}
	for _, origin := range origins {
		f.Files = append(f.Files, index.File{Origin: origin, Path: path})
	}
	return index.Collect(d.Index.Entries(ctx, f))
}

// before returns the last entries, up to a moment, that touched any file of the origins.
func (d Diary) before(ctx context.Context, origins []string, moment time.Time, limit int) ([]index.Item, error) {
	f := d.evidence()
	f.To, f.Limit = moment.Add(time.Second), limit
	var err error
	if f.Files, err = d.Index.FilesOf(ctx, origins); err != nil {
		return nil, err
	}
	return index.Collect(d.Index.Entries(ctx, f))
}

// narrow drops the matches that the filter does not choose.
func (d Diary) narrow(ctx context.Context, answer *Answer) error {
	var kept []Match
	for _, match := range answer.Matches {
		f := d.Filter
		f.ID, f.Offset, f.Limit = match.ID, 0, 0
		rows, err := index.Collect(d.Index.Rows(ctx, f))
		if err != nil {
			return err
		}
		if slices.ContainsFunc(rows, func(row index.Row) bool { return row.Member == match.Member }) {
			kept = append(kept, match)
		}
	}
	answer.Hidden, answer.Matches = len(answer.Matches)-len(kept), kept
	return nil
}
