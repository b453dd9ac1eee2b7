package index

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// Steps lie apart from their entries, and get their words only when a search asks
// for them. So no other query pays for them.

func packSteps(steps []entry.Step) ([]byte, error) {
	if len(steps) == 0 {
		return nil, nil
	}
	return compress(steps)
}

func (s *store) steps(key int64) (steps []entry.Step) {
	for row := range s.query("SELECT body FROM steps WHERE n = ?", key) {
		s.fail(decompress(row.ColumnRawBlob(0), &steps))
	}
	return steps
}

// stepsOf also finds the steps that the user has kept at home, of a turn that stands in a team's diary.
func (r reader) stepsOf(row Row) []entry.Step {
	if row.hasSteps || !row.Own || !row.form.anyCopy {
		return r.steps(row.key)
	}
	return r.steps(r.number("SELECT n FROM entries JOIN steps USING (n) WHERE id = ? AND +place IN (SELECT value FROM json_each(?)) ORDER BY length(body) DESC",
		row.ID, r.ownPlaces()))
}

func (c *catalog) ownPlaces() []int {
	places := []int{}
	for i, p := range c.places {
		if p.own {
			places = append(places, i)
		}
	}
	return places
}

// stepsAtOnce is how many entries' steps get their words in one transaction, which outlasts an interruption.
const stepsAtOnce = 1000

// catchUpSteps makes all steps searchable, the newest first. Under a deadline it leaves half the time for the search.
func (x *Index) catchUpSteps(ctx context.Context) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	deadline, limited := ctx.Deadline()
	deadline = deadline.Add(-time.Until(deadline) / 2)
	inTime := func() bool { return !limited || time.Now().Before(deadline) }
	return x.persevere(ctx, func(s *store) error {
		var total int
		err := s.transaction(ctx, "BEGIN", func() { total = int(s.number("SELECT count(*) FROM unsearched")) })
		for done := 0; err == nil && done < total && inTime(); {
			err = s.transaction(ctx, "BEGIN IMMEDIATE", func() {
				keys := s.unsearched()
				if len(keys) == 0 {
					done = total // another process has done the rest
				}
				for _, key := range keys {
					if !inTime() {
						break
					}
					s.addStepWords(key)
					done++
					if x.progress != nil {
						x.progress(done, max(done, total))
					}
				}
				s.exec("COMMIT")
			})
		}
		return err
	})
}

// unsearched returns the next keys in rising order, in which SQLite adds words fastest.
func (s *store) unsearched() (keys []int64) {
	s.needWords()
	s.fail(s.conn.Exec(writingCache))
	for row := range s.query("SELECT n FROM unsearched ORDER BY n DESC LIMIT ?", stepsAtOnce) {
		keys = append(keys, row.ColumnInt64(0))
	}
	slices.Reverse(keys)
	return keys
}

// addStepWords takes the entry's own words too, since a query may have some of each.
func (s *store) addStepWords(key int64) {
	e := s.body(key)
	e.Steps = s.steps(key)
	all := document(e)
	s.exec("INSERT INTO stepwords (rowid, everything) VALUES (?, ?)", key, strings.Join(all[:], boundary+" "))
	s.exec("DELETE FROM unsearched WHERE n = ?", key)
}

// searchSteps adds to some keys, newest first, those of the entries that match a query only with their steps.
func (r reader) searchSteps(keys []int64, q query, f Filter, wanted int) []int64 {
	s := r.selection(f)
	if s.anyCopy {
		own := r.ownPlaces()
		s.and("(n = found OR +place IN (SELECT value FROM json_each(?)) AND +its_place IN (SELECT value FROM json_each(?)))", own, own)
	} else {
		s.and("n = found")
	}
	_, args := s.where(q.String())
	known := map[int64]bool{}
	for _, key := range keys {
		known[key] = true
	}
	for row := range r.query("SELECT n FROM stepwords"+
		" CROSS JOIN (SELECT n AS found, id AS its_id, place AS its_place FROM entries) ON found = +stepwords.rowid"+
		" CROSS JOIN entries INDEXED BY entries_id ON id = its_id"+
		" WHERE stepwords.rowid BETWEEN ?1 AND ?2"+s.sql+" AND stepwords MATCH ? ORDER BY stepwords.rowid DESC", args...) {
		if len(keys) >= wanted {
			break
		}
		if key := row.ColumnInt64(0); !known[key] {
			keys, known[key] = append(keys, key), true
		}
	}
	return keys
}

// stepTexts yields what can be searched in steps and is not in the rest of their entry, with the name of each.
func stepTexts(steps []entry.Step, yield func(field string, texts ...string)) {
	var add func(steps []entry.Step, nested bool)
	add = func(steps []entry.Step, nested bool) {
		for _, step := range steps {
			if said := step.Type == entry.StepPrompt || step.Type == entry.StepReply || step.Type == entry.StepPlan; nested || !said {
				yield(string(step.Type), step.Text)
			}
			yield("output", step.Output)
			yield("diff", changedLines(step.Diff))
			yield(string(step.Type), step.Name, step.Path, step.Input)
			if step.Failed {
				yield("command", step.Command)
			}
			add(step.Steps, true)
		}
	}
	add(steps, false)
}

func changedLines(diff string) string {
	var b strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] == '+' || line[0] == '-' {
			b.WriteString(line[1:])
		}
	}
	return b.String()
}
