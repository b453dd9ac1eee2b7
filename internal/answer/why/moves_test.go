package why

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// A line's way back leads through every turn, by more paths than could be taken one by one.
func TestCodeThatTurnsMoveToAndFro(t *testing.T) {
	const (
		line       = "total_of_NAME = compute_the_share_of(NAME, everything_in_NAME)"
		definition = "def total_of_NAME(cart):\n    share = compute_share(cart, NAME)\n    return round(share * rate_of_NAME)"
	)
	for name, c := range map[string]struct {
		code string
		tick time.Duration
	}{"lines": {line, time.Minute}, "functions": {definition, time.Minute}, "in one second": {definition, 0}} {
		t.Run(name, func(t *testing.T) {
			w, random := newWorld(t), rand.New(rand.NewPCG(1, 0))
			w.tick = c.tick
			paths, files := []string{"a.py", "b.py"}, make([][]string, 2)
			put := func(i int) step {
				code := func(name string) string { return strings.ReplaceAll(c.code, "NAME", name) }
				return write(paths[i], lines(lists.Map(files[i], code)...))
			}
			for n := range 12 {
				name := fmt.Sprint("turn", n)
				files[n%2] = append(files[n%2], name)
				w.turn(name, put(n%2))
			}
			for n := range 60 {
				from, to := n%2, 1-n%2
				for range len(files[from]) / 2 {
					at := random.IntN(len(files[from]))
					files[to] = append(files[to], files[from][at])
					files[from] = slices.Delete(files[from], at, at+1)
				}
				w.turn("move", put(from), put(to))
			}
			w.sh(save)
			for i, path := range paths {
				var writers []string
				for _, name := range files[i] {
					writers = append(writers, slices.Repeat([]string{name}, strings.Count(c.code, "\n")+1)...)
				}
				if c.code == line { // alone it may prove too little, but it goes to no other turn
					writers = lists.Map(writers, func(name string) string { return "(" + name + "|-)" })
				}
				assert.Regexp(t, "^"+strings.Join(writers, " ")+"$", w.writers(path))
			}
		})
	}
}

// Each line comes from two earlier ones, so the ways back double with each wrapping.
func TestAParagraphThatIsWrappedAgainAndAgain(t *testing.T) {
	wrapped := func(width int) (text string) {
		for i := range 120 {
			text += fmt.Sprint("word", i, map[bool]string{true: "\n", false: " "}[(i+1)%width == 0 || i == 119])
		}
		return text
	}
	for name, rewrap := range map[string]func(w *world, text string){
		"in commits":         func(w *world, text string) { w.Write("a.md", text); w.sh(save) },
		"by turns, squashed": func(w *world, text string) { w.turn("wrap", write("a.md", text)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.turn("tell", write("a.md", wrapped(12)))
			for n := range 60 {
				rewrap(w, wrapped(11+n%2*2))
			}
			w.sh("git add -A; git commit -qm Work --allow-empty")
			assert.Equal(t, strings.TrimSpace(strings.Repeat("tell ", 10)), w.writers("a.md"))
		})
	}
}
