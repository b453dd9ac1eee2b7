package index

import (
	"context"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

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

// catchUpSteps makes all steps searchable if a filter asks for them, the newest first. Under a deadline it leaves half the time for the search.
func (x *Index) catchUpSteps(ctx context.Context, f Filter) error {
	if !f.form().steps {
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	deadline, limited := ctx.Deadline()
	deadline = deadline.Add(-time.Until(deadline) / 2)
	inTime := func() bool { return !limited || time.Now().Before(deadline) }
	return x.persevere(ctx, func(s *store) error {
		var total int
		err := s.transaction(ctx, "BEGIN", func() { total = int(s.number("SELECT count(*) FROM unsearched")) })
		// Each batch has a transaction of its own, and so outlasts an interruption.
		for done := 0; err == nil && done < total && inTime(); {
			err = s.transaction(ctx, "BEGIN IMMEDIATE", func() {
				s.fail(s.conn.Exec(writingCache))
				var words batch
				for done < total && words.size < fullBatch && inTime() {
					added := s.addStepWords(&words)
					if added == 0 {
						done = total // another process has done the rest
					}
					for range added {
						done++
						if x.progress != nil {
							x.progress(done, max(done, total))
						}
					}
				}
				s.flush(&words, ofSteps, newDocuments(s))
				s.exec("COMMIT")
			})
		}
		return err
	})
}

// addStepWords takes the next few entries, on all processors, and returns how many those were.
func (s *store) addStepWords(words *batch) int {
	const few = 32
	var keys []int64
	var docs []int32
	var bags [few]bag
	var work errgroup.Group
	for row := range s.query("SELECT n, doc, body FROM unsearched CROSS JOIN entries USING (n) CROSS JOIN steps USING (n) ORDER BY n DESC LIMIT ?", few) {
		i, body := len(keys), row.ColumnBlob(2, nil)
		keys, docs = append(keys, row.ColumnInt64(0)), append(docs, int32(row.ColumnInt(1)))
		work.Go(func() error {
			var e entry.Entry
			err := decompress(body, &e.Steps)
			bags[i] = bagOfSteps(&e)
			return err
		})
	}
	s.fail(work.Wait())
	for i, key := range keys {
		words.addBag(docs[i], bags[i])
		s.exec("DELETE FROM unsearched WHERE n = ?", key)
	}
	return len(keys)
}

// bagOfSteps thins out the weights in long steps, since a document's length is that of its entry alone.
func bagOfSteps(e *entry.Entry) bag {
	const usualLength, most = 1000 * inSteps, 3 * inSteps
	b := bagOf(passages(e))
	for i, o := range b.words {
		b.words[i].weight = min(o.weight/max(1, (1+b.length/usualLength)/2), most)
	}
	return b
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
