package story

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/why"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
)

var (
	discount = write("cart.go", "func discount(price int) int {", "\treturn price * 9 / 10", "}")
	tax      = write("tax.go", "func tax(price int) int {", "\treturn price / 5", "}")
	cache    = write("cache.go", "var prices = redis.NewClient(options)", "func warm() { prices.Load(catalog) }")
)

func TestStory(t *testing.T) {
	w := newWorld(t)
	w.fork()
	w.turn("Add <img src=x> ![a](b) **now** `x` @all, fixes #1\n\n# Heading\n```", "Done.", discount, commit("Add [discount](x)"), write("limit.go", "const limit = 50"), commit("Limit"))
	w.turn("Add a tax", "Done: the tax is a fifth", tax, commit("Add tax"))
	w.sh("echo more >> README.md; git commit -qam 'By hand'")
	text := w.story("main..HEAD")
	for _, want := range []string{
		"- 4 commits · 2 turns · 1 session\n- Agent time: 5m\n- Tokens: 2,468 (input 2,000, cache read 400, cache write 60, output 8)\n- Cost: no price for m\n",
		"- **Asked:** Add a tax\n- **Result:** The tax is a fifth\n", "Commits with no recorded turn</summary>\n\n- " + w.sh("git log -1 --format='%h %s'"),
		"**Goal:** Add `<img` src=x> `![a](b)` now `x` `@all`, fixes `#1`\n",
	} {
		assert.Contains(t, text, want)
	}
	for _, markup := range []string{"<img", "<a ", "<h1", "<pre", "~/shop", "s-1"} {
		assert.NotContains(t, render(t, text), markup)
	}
	assert.Equal(t, strings.Count(text, "details>"), strings.Count(render(t, text), "raw HTML"))
}

func TestActiveTime(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2026, 7, 1, 9, minute, 0, 0, time.UTC) }
	during := func(from, to int, idle ...entry.Span) *turn {
		return &turn{Item: index.Item{Entry: &entry.Entry{Time: at(from), End: at(to), Idle: idle}}}
	}
	assert.Equal(t, 25*time.Minute, activeTime(during(0, 50, entry.Span{From: at(10), To: at(40)}), during(5, 15), during(41, 42)))
}

func TestDecisions(t *testing.T) {
	const plan = "# Plan: Charge a tax\n\n## Context\n- The law asks for it\n\n## Steps\n1. Add `tax`\n2. Round down, because the auditors do"
	w := newWorld(t)
	w.turn("Name my cat", "Miso, because it is short.")
	w.turn("Loyal customers should pay less", "Two ways:\n\n1. Hand out coupons - cheap, because the table exists\n2. Lower every price - nothing to enter, so nobody forgets\n\nWhich?")
	w.fork()
	w.turn("2", "Perfect! All tests pass. Want me to commit this?", discount)
	w.turn("yes", "Done.", commit("Give a discount"))
	w.turn("thanks!", "You're welcome!")
	w.session = "s-2"
	w.turn("We need to collect VAT", "# Plan: Call a tax service\n\n- Sign up")
	planning := w.turn("no, work it out ourselves", plan)
	planning.Prompts = append(planning.Prompts, "A fifth")
	planning.Steps = []entry.Step{{Type: entry.StepQuestion, Text: "Which rate?", Answer: "A fifth"}}
	w.turn("Implement the plan.", "Done.", tax, commit("Add tax"))
	w.turn("What should we build next year?", "A loyalty app, because people ask for one.")
	assert.Equal(t, []string{
		"Goal: Loyal customers should pay less",
		"Chose: Lower every price (not: Hand out coupons)", "Why: nothing to enter, so nobody forgets",
		"Asked: We need to collect VAT", "Dropped: The plan “Call a tax service”", "Correction: “no, work it out ourselves”", "Decided: Which rate? → A fifth",
		"Plan: Add `tax`", "Why: Round down, because the auditors do",
	}, pointsOf(w.story("main..HEAD")))
}

func TestAPlanFromAClearedChat(t *testing.T) {
	const plan = "# Plan: Charge a tax\n\n- Round the rate down"
	w := newWorld(t)
	w.turn("Name my cat", "Miso.")
	w.turn("We need to collect VAT", plan)
	w.session = "s-2"
	w.turn("Implement the following plan:\n\n"+plan+"\n\nThe transcript is at ~/.claude/s-1.jsonl", "Done.", tax, commit("Add tax"))
	assert.Equal(t, []string{"Goal: We need to collect VAT", "Plan: Round the rate down"}, pointsOf(w.story("HEAD~..HEAD")))
}

func TestDroppedAttempts(t *testing.T) {
	w := newWorld(t)
	w.fork()
	w.turn("Give a discount", "Done.", discount, write("probe.go", "func main() { println(discount(100)) }"), commit("Discount"))
	w.turn("Make it fast", "I put the prices in Redis.", cache)
	w.turn("revert that, we have no server", "Done.", run("rm cache.go probe.go"))
	w.turn("Add a tax", "I call the tax service.", write("tax.go", "func tax(price int) int { return service.Ask(price, region) }"), commit("Tax"))
	refusal := w.turn("no, work it out here instead", "Done.", tax, commit("Local tax"))
	refusal.Prompts = append(refusal.Prompts, "leave the old invoices alone")
	refusal.Steps = []entry.Step{{Type: entry.StepEdit, Path: "invoice.go", Failed: true}, {Type: entry.StepPrompt, Text: refusal.Prompts[1]}}
	w.turn("Move the discount to its own file", "Done.", run("git mv cart.go discount.go"), commit("Move"))
	var dropped []string
	for _, point := range pointsOf(w.story("main..HEAD")) {
		if text, ok := strings.CutPrefix(point, "Dropped: "); ok {
			dropped = append(dropped, text)
		}
	}
	assert.Equal(t, []string{
		"I put the prices in Redis (`cache.go`), after “revert that, we have no server”",
		"I call the tax service (`tax.go`), after “no, work it out here instead”",
		"An edit that was refused: “leave the old invoices alone”",
	}, dropped)
}

func TestOtherWorkOfTheSessionIsLeftOut(t *testing.T) {
	w := newWorld(t)
	w.turn("How should the earlier prices be cached?", "In Redis, because it is there.")
	w.turn("Cache the earlier prices", "Done.", cache, commit("Cache"))
	w.turn("Is a tax due on books?", "Yes, because they are goods.")
	w.turn("Add the tax, and no more caching", "Done.", tax, write("cache.go", "// Prices are read afresh."), commit("Tax"))
	w.turn("Is a later discount taxed?", "No.")
	w.turn("Give a later discount", "Done.", discount)
	w.turn("no, a later coupon instead", "Done.", write("cart.go", "var coupons = map[string]int{}"))
	text := w.story("HEAD~..HEAD")
	assert.Contains(t, text, "“Is a tax due on books?” Yes, because they are goods.")
	for _, foreign := range []string{"earlier", "later", "Dropped"} {
		assert.NotContains(t, text, foreign)
	}
}

func TestNothingPrivateIsPosted(t *testing.T) {
	w := newWorld(t)
	ledger := w.turn("Audit the ledger", "Done.")
	ledger.Project, ledger.Origin, ledger.Session = "bigbank", "example.com/acme/bigbank", "s-0"
	w.fork()
	first := w.turn("Give a discount in "+w.Path("cart.go")+", as ~/clients/acme/offer.pdf and session s-1 say", "Done.", discount, commit("Discount"))
	first.Prompts = append(first.Prompts, "Ten percent")
	first.Steps = []entry.Step{
		{Type: entry.StepQuestion, Text: "The rate of BigBank?", Answer: "Ten percent"},
		{Type: entry.StepCommand, Command: "go test", Output: "I failed because of printed output"},
	}
	w.turn("How does bigbank round?", "Down, because of their lawsuit.")
	both := w.turn("Add a tax to both", "I used a fifth, because their margin is thin.", tax, commit("Tax"))
	both.Files = append(both.Files, entry.File{Path: "~/bigbank/tax.go", Origin: ledger.Origin, RepoPath: "tax.go", Change: entry.Created})
	text := w.story("main..HEAD")
	assert.Contains(t, text, "**Goal:** Give a discount in cart.go, as …/offer.pdf and session … say\n")
	assert.Contains(t, text, "2 turns")
	for _, private := range []string{w.Home, "clients", "s-1", "bank", "lawsuit", "margin", "printed"} {
		assert.NotContains(t, strings.ToLower(text), strings.ToLower(private))
	}
}

func TestALongStoryFitsAScreen(t *testing.T) {
	w := newWorld(t)
	for i := range 200 {
		w.session = fmt.Sprint("s-", i/10)
		long := fmt.Sprint(i, strings.Repeat(" <가> @x", 60))
		w.turn("no, instead use "+long, "It is so because of "+long)
	}
	d := w.diary()
	items, err := d.Evidence(t.Context(), index.Filter{Oldest: true})
	assert.NoError(t, err)
	answer := &why.Answer{Target: "main..HEAD", Range: true}
	for i, item := range items {
		answer.Commits = append(answer.Commits, coderepo.Logged{Hash: fmt.Sprintf("%040d", i), Subject: item.Prompts[0]})
		answer.Matches = append(answer.Matches, why.Match{Item: item, Commits: answer.Commits[i : i+i%2]})
	}
	text := w.tell(d, answer)
	assert.LessOrEqual(t, strings.Count(screen(text), "\n"), 40)
	assert.Less(t, len(text), 20_000)
	assert.Equal(t, 3, strings.Count(text, " more\n\n</details>"))
}

func TestAStoryCostsItsDiscussionToo(t *testing.T) {
	w := newWorld(t)
	w.fork()
	spend := func(e *entry.Entry, model string, input int64) {
		e.Tokens = []entry.Tokens{{Model: model, Input: input}}
		e.Usage = []entry.Usage{{Time: e.Time, Tokens: e.Tokens[0]}}
	}
	spend(w.turn("How should a discount be rounded?", "Down, to the cent."), "claude-sonnet-4-5", 100_000)
	spend(w.turn("Add a discount", "Done.", discount, commit("Add discount")), "claude-sonnet-4-5", 50_000)
	spend(w.turn("Add a tax", "Done.", tax, commit("Add tax")), "@all", 1)
	assert.Contains(t, w.story("main..HEAD"), "- Cost: ≥ `$0.15`; with discussion and dropped attempts, ≥ `$0.45` "+
		"(estimated at API prices, which a subscriber does not pay; no price for `@all`)\n")
}
