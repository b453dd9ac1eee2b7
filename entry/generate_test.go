package entry_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// pieces are joined at random into text that tries to break out of its place.
var pieces = []string{
	"\n", "\n", "\n", "\n\n", " ", " ", " ", "  ", "   ", "    ", "\t", "a", "word", "1", "1. ", "2) ", "한글", "👩‍💻", "\ufffd",
	"`", "`", "`", "``", "```", "\n```\n", "\n```go\n", "\n  ```\n", "\n   ```\n", "\n\t```\n", "````", "~~~", "\n~~~\n",
	"```mermaid\n", "~~~math\n", "```text escaped\n", "$", "$$", `\`, `\\`, `\n`, `\u0041`, `"`, "'", ": ", " #",
	"---", "\n---\n", "===", "# ", "\n## Files\n", "\n## Reply\n", "#", "- ", "-", "+ ", "* ", "**", "_", "~", "> ", ">",
	"|", " | ", "\n|---|---|\n", "\n-|-\n", "<", "<b>", "`<b>`", "</details>", "<img src=x>", "<!-- ", " -->", "<?", "<script>",
	"<details><summary>Details</summary>", "&", "&lt;", "&#27;", "&amp;", "[", "]", "(", ")", "!", "[a](http://b.c)",
	"![a](b)", "[a]", "[a]: http://b.c", "[^1]", "[^1]: note", "[x] ", "http://a.bc/", "www.a.bc/", "a@b.cd", "{", "}",
	", +1 −2", ", only seen", "✓", "✗ exit 1", "true", "null", "no", "1e3", "0x1f", "2026-07-01", "abcdef0123",
}

var hiddenPieces = []string{"\r", "\r\n", "\x00", "\x1b[31m", "\x7f", "\u0085", "\u009b", "\u2028", "\u202e", "\ufeff", "\uffff", "\f"}

var awkwardKeys = []string{
	"id", "ID", "time", "nonce", "title", "Title", "diary", "member", "link", "fields.id", "fields.", "files.1.origin",
	"files.9.line_hashes", "files.01.origin", "commits.1.hash", "files.1.mode", "sections.Plan", "type", "y", "",
}

type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 1))} }

func (g generator) pick(from []string) string { return from[g.IntN(len(from))] }

func (g generator) text() string {
	var text strings.Builder
	for range g.IntN(1 + g.IntN(14)) {
		if g.IntN(40) == 0 {
			text.WriteString(g.pick(hiddenPieces))
		}
		text.WriteString(g.pick(pieces))
	}
	return text.String()
}

func (g generator) time() time.Time {
	t := time.Unix(g.Int64N(4e9), g.Int64N(2)*g.Int64N(1e9)).UTC()
	if offset := []int{0, 9 * 3600, 19800, -12600, 30472}[g.IntN(5)]; offset != 0 {
		return t.In(time.FixedZone("", offset))
	}
	return t
}

func (g generator) value(depth int) any {
	switch g.IntN(7 - depth) {
	case 0:
		return nil
	case 1:
		return g.IntN(2) == 0
	case 2:
		return []float64{0, -3, 0.25, 1e21, 1e-9}[g.IntN(5)]
	case 5:
		list := []any{}
		for range g.IntN(3) {
			list = append(list, g.value(depth+1))
		}
		return list
	case 6:
		return g.object(depth + 1)
	}
	return g.text()
}

func (g generator) object(depth int) map[string]any {
	object := map[string]any{}
	for range 1 + g.IntN(3) {
		object[g.pick([]string{g.text(), g.pick(awkwardKeys)})] = g.value(depth)
	}
	return object
}

// entry fills every field by reflection, so that a new field cannot be missed.
func (g generator) entry() *entry.Entry {
	e := new(entry.Entry)
	g.fill(reflect.ValueOf(e).Elem())
	for i := range e.Usage {
		e.Usage[i].Time = e.Usage[i].Time.UTC()
	}
	e.Steps = g.steps(e, 0)
	return e
}

// steps repeats some of the entry's texts, as real steps do.
func (g generator) steps(e *entry.Entry, depth int) (steps []entry.Step) {
	for range g.IntN(5 - 2*depth) {
		var step entry.Step
		g.fill(reflect.ValueOf(&step).Elem())
		step.Type = entry.StepType(g.pick([]string{"prompt", "reply", "plan", "question", "read", "edit", "command", "tool", "agent", "later"}))
		step.Change, step.Flaw = entry.Change(g.pick([]string{"", "created"})), entry.Flaw(g.pick([]string{"", "cut"}))
		step.Time = []time.Time{{}, e.Time.Truncate(time.Second).Add(time.Duration(g.IntN(9000)-9) * time.Second)}[g.IntN(2)]
		step.Text = g.pick(slices.Concat([]string{step.Text}, e.Prompts, e.Replies))
		step.Answer = g.pick(append([]string{step.Answer}, e.Prompts...))
		step.Diff += g.pick([]string{"", "\n"})
		if len(e.Commands) > 0 && g.IntN(2) == 0 {
			step.Command = e.Commands[g.IntN(len(e.Commands))].Command
		}
		step.Steps = g.steps(e, depth+1)
		steps = append(steps, step)
	}
	return steps
}

func (g generator) fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(g.text())
	case reflect.Bool:
		v.SetBool(g.IntN(2) == 0)
	case reflect.Int, reflect.Int64:
		v.SetInt([]int64{0, 1, -100, 999, 1000, -123456, 1 << 30}[g.IntN(7)])
	case reflect.Pointer:
		if g.IntN(3) > 0 {
			v.Set(reflect.New(v.Type().Elem()))
			g.fill(v.Elem())
		}
	case reflect.Map:
		if g.IntN(3) > 0 {
			v.Set(reflect.ValueOf(g.object(0)))
		}
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[[]entry.Step]() {
			return
		}
		for i := range g.IntN(4) {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			g.fill(v.Index(i))
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(g.time()))
			return
		}
		for _, field := range v.Fields() {
			g.fill(field)
		}
	default:
		panic("cannot generate a " + v.Type().String())
	}
}

func at(clock string) time.Time {
	t, err := time.ParseInLocation(time.RFC3339, "2026-07-01T"+clock+"+09:00", time.UTC)
	if err != nil {
		panic(err)
	}
	return t
}

// typical is an ordinary turn.
func typical() *entry.Entry {
	return &entry.Entry{
		ID: "3f9c2a7be01d44c8", Kind: entry.KindTurn, Time: at("14:30:15"), End: at("14:33:02"),
		Agent: "claude", Session: "3faf477b-5c1e-4d0a-9b57-0c6f1f0e8a21", Project: "shop",
		Origin: "example.com/acme/shop", Cwd: "~/shop", Branch: "main", Nonce: "K5QH2ZJ7WM3TXA6RBC4NDE2FGY",
		Title: "Add a discount function",
		Prompts: []string{"Add a discount function. It takes a price and a percentage, rounds to whole cents, " +
			"and refuses a percentage above 100. Add tests, then commit it all."},
		Replies: []string{"I added `discount` and its tests.\n\n" +
			"- **Rounding:** half a cent rounds up, as it does on the invoices, so the totals agree.\n" +
			"- **Limits:** a percentage outside `0 <= p <= 100` raises `ValueError`.\n\n" +
			"```python\ndiscount(Decimal(\"19.99\"), 15)  # Decimal(\"16.99\")\n```\n\n" +
			"The first run failed because the package was not on the path. All six tests pass now, and the change is committed."},
		Categories: []string{"feature", "test"},
		Files: []entry.File{
			{Path: "src/discount.py", Change: entry.Created, Added: 12, LineHashes: strings.Fields("q3Zk_A 9fLw0c Tt-1xB mP04sd Ue8rQa b7NnVy 2HcJiE oX5gKl")},
			{Path: "tests/test_prices.py", Change: entry.Modified, Added: 9, Removed: 1, LineHashes: strings.Fields("Zr6YhD w1AeMu 8kSoFp Lj_3Cv dG9tWn R0xbIz")},
		},
		Commands: []entry.Command{
			{Command: "pytest -q", Exit: new(2)},
			{Command: "python -m pytest -q", Exit: new(0)},
			{Command: `git add -A && git commit -m "Add discount function"`, Exit: new(0)},
		},
		Commits: []entry.Commit{{
			Hash: "fcba40b6d1e2a9c37f58b0e4d6a1c2f3e4b5a697", Subject: "Add discount function",
			PatchID: "7d1c0e5a9b3f4862ac07e1d95b6f3a2c48e0d7b1",
		}},
		Tokens: []entry.Tokens{
			{Model: "claude-sonnet-4-5", Input: 1505, CacheRead: 15050, CacheWrite: 805, Output: 385},
			{Model: "claude-haiku-4-5", Input: 312, Output: 24},
		},
	}
}

// complete uses every part of the format.
func complete() *entry.Entry {
	e := typical()
	e.Idle = []entry.Span{{From: at("14:31:00"), To: at("14:32:30")}}
	e.Source, e.Masked = "agent-diary", 1
	e.Text = "A note's body stands under its title."
	e.Prompts = append(e.Prompts, "Why does <img src=x> show?", "It prints \x1b[31mC:\\shop\r\nin red")
	e.Summary = []string{"Prices like $5 *always* round <up>"}
	e.Files = append(e.Files, entry.File{
		Path: "~/lib/odd\tname\n", Change: entry.Deleted, Removed: 3, Shell: true, Seen: true,
		Origin: "example.com/acme/lib", RepoPath: "odd\tname\n",
	})
	e.Commands = append(e.Commands, entry.Command{Command: "echo `date`"}, entry.Command{Command: "cat <<EOF\n## Files\n\nEOF", Exit: new(0)})
	e.Errors = []string{"ModuleNotFoundError: No module named 'src'"}
	e.Tasks = []entry.Task{{
		ID: "1", Subject: "Write function", Status: "in_progress", Time: at("14:30:20.125"), Tool: "TaskUpdate",
		Description: "In src", ActiveForm: "Writing function", Owner: "main", Blocks: []string{"2"}, BlockedBy: []string{"0"},
		Metadata: map[string]any{"size": 2.0},
	}}
	e.Fields = map[string]any{"private": true, "id": "theirs", "links": []any{"<a>", nil}}
	return e
}
