package blame

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/store/index"
)

// draft is a file that turns and a person change by turns. Each line but the common ones names its writer.
type draft struct {
	*rand.Rand
	lines []string
	count int
}

func (d *draft) text() string { return strings.Join(d.lines, "\n") + "\n" }

func (d *draft) newLines(writer string) (lines []string) {
	common := []string{"", "}", "return nil", "require.NoError(t, err)", "db.session.commit()"}
	for i := range 2 + d.IntN(5) {
		d.count++
		if i > 1 && d.IntN(2) == 0 {
			lines = append(lines, common[d.IntN(len(common))])
		} else {
			lines = append(lines, fmt.Sprintf("value%d = by_%s_(argument%[1]d, option)", d.count, writer))
		}
	}
	return lines
}

func (d *draft) change(writer string, isTurn bool) {
	from := d.IntN(len(d.lines) + 1)
	to := min(from+d.IntN(5), len(d.lines))
	switch kind := d.IntN(7); {
	case kind == 0:
		for i := from; i < to; i++ {
			d.lines[i] = "  " + d.lines[i]
		}
	case kind == 1 && isTurn:
		block := slices.Clone(d.lines[from:to])
		d.lines = slices.Delete(d.lines, from, to)
		d.lines = slices.Insert(d.lines, d.IntN(len(d.lines)+1), block...)
	case kind == 2 && isTurn:
		d.lines = slices.Delete(d.lines, from, to)
	case kind == 3 && isTurn:
		d.lines = slices.Replace(d.lines, from, to, d.newLines(writer)...)
	default:
		d.lines = slices.Insert(d.lines, from, d.newLines(writer)...)
	}
}

func TestNoLineOfASquashGoesToAnother(t *testing.T) {
	right, missed := 0, 0
	for seed := range uint64(500) {
		d := &draft{Rand: rand.New(rand.NewPCG(seed, 0))}
		d.lines = slices.Concat(d.newLines("hand"), d.newLines("hand"), d.newLines("hand"))
		tracer := &Tracer{}
		tracer.forget()
		x := tracer.textsFor("a.py", "")
		c := &change{texts: x, path: "a.py", base: base{path: "a.py", lines: x.table.Split(d.text()), time: func() time.Time { return time.Time{} }}}
		var edits []*edit
		for n := range 12 {
			if d.IntN(4) == 0 {
				d.change("hand", false)
				continue
			}
			e := &entry.Entry{ID: fmt.Sprint("turn", n), Time: time.Unix(int64(n+1), 0)}
			for range 1 + d.IntN(3) {
				before := d.text()
				d.change(e.ID, true)
				e.Steps = append(e.Steps, entry.Step{Type: entry.StepEdit, Path: "a.py", Diff: transcript.Diff(before, d.text())})
			}
			edits = slices.Insert(edits, 0, x.readEdit(tracer.turnOf(index.Item{Entry: e}), entry.File{Path: "a.py"}, "a.py"))
		}
		c.record = newRecord(nil, edits)
		lines := x.table.Split(d.text())
		nodes, err := c.explain(t.Context(), lines)
		require.NoError(t, err)
		for i := range nodes {
			writer, text := turnBehind(&nodes[i]), lines[i].Text
			switch {
			case !strings.Contains(text, "by_"):
			case strings.Contains(text, "by_"+writer+"_"):
				right++
			case writer == "hand":
				missed++
			default:
				t.Errorf("seed %d: %q went to %s", seed, text, writer)
			}
		}
	}
	assert.Less(t, 1000*missed, right)
}

func turnBehind(n *node) string {
	followed := &trail{}
	(&follower{onward: func(*trail, *change) {}}).follow(followed, n, Place{})
	if e := writing(followed.story()); e != nil && e.by != nil {
		return e.by.turn.ID
	}
	return "hand"
}
