package fix

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
)

const (
	noPrice = "KeyError: 'price'"
	pytest  = `____________ test_total ____________
>       return item["price"]
E       KeyError: 'price'

shop/cart.py:12: KeyError
=== short test summary info ===
FAILED tests/test_cart.py::test_total - KeyError: 'price'
1 failed, 3 passed in 0.03s
`
	pytestOK = "....\n4 passed in 0.02s\n"
	goTest   = "ok  \tshop/tax\t0.1s\n--- FAIL: TestTotal (0.00s)\n    cart_test.go:14: got 3, want 4\nFAIL\nFAIL\tshop/cart\t0.004s\nFAIL\n"
	goOK     = "ok  \tshop/cart\t0.004s\n"
	refused  = "2025/07/01 12:00:01 dial tcp 127.0.0.1:5432: connect: connection refused\n"
	noModule = "\n> shop@1.0.0 test\n> jest\n\nError: Cannot find module '@babel/core'\n    at load (/work/shop/node_modules/jest/a.js:3:9)\n"
)

var (
	fails  = ran("pytest -q", 1, pytest)
	passes = ran("pytest -q", 0, pytestOK)
	mends  = edited("shop/cart.py")
)

func TestAnErrorIsFoundInAnyForm(t *testing.T) {
	x := indexOf(t, turns{
		{fails, mends, passes},
		{ran("go run .", 1, refused), ran("docker compose up -d db", 0, ""), ran("go run .", 0, "")},
		{ran("go test ./...", 1, goTest), edited("cart/cart.go"), ran("go test ./...", 0, goOK)},
		{ran("npx tsc", 2, "src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.\n"), edited("src/a.ts"), ran("npx tsc", 0, "")},
		{ran("./deploy", 1, "The quota is used up\n"), edited("plan.yml"), ran("./deploy", 0, "")},
		{ran("npm test", 1, noModule), ran("npm i -D @babel/core", 0, ""), ran("npm test", 0, "")},
		{asked("Add error handling for a missing price, and test the total")},
	})
	traceback := "Traceback (most recent call last):\r\n  File \"C:\\src\\shop\\cart.py\", line 99, in total\r\n    return item[\"price\"]\r\n\x1b[31mKeyError\x1b[0m: 'price'\r\n"
	for want, queries := range map[string][]string{
		"t1": {
			noPrice, pytest, traceback, "KeyError", "How did we fix KeyError: 'price'?", "how did we fix this?\n```\n" + traceback + "```",
			"I get KeyError: 'price' when I run the tests, how did we solve that last time?", "how did we fix the KeyError on price", "how did we fix test_total?",
			strings.Repeat(`File "cart.py", line 9, in total `, 500) + noPrice,
			"2025-08-01T10:00:00.123Z E   KeyError: 'price'", "KeyError: 'price' 어떻게 고쳤지?", strings.Repeat("INFO served the page in 3 ms\n", 5000) + traceback,
		},
		"t2": {
			"connection refused", `"connection refused"`, "2026/01/02 03:04:05 dial tcp [::1]:5432: connect: connection refused",
			"2026-01-02T03:04:05Z ERROR [worker-7] dial tcp localhost:5432: connect: connection refused", "have we seen connection refused before?",
		},
		"t3": {"--- FAIL: TestTotal (1.20s)\n    cart_test.go:90: got 3, want 4", "--- FAIL: TestTotal (0.31s)", "cart_test.go:77: got 3, want 4"},
		"t4": {"web/b.ts:30:1 - error TS2322: Type 'string' is not assignable to type 'number'.", "TS2322", "how did we fix TS2322?"},
		"t5": {"quota is used up", "how did we fix the quota is used up"},
		"t6": {"Cannot find module '@babel/core'"},
		"": {
			"price", "total", "error", "error handling", "missing price", "test_total", "short test summary", "how did we fix the total?", "why is the price missing?",
			"KeyError: 'name'", "KeyError: 'pric'", "ValueError: 'price'", "Error: Cannot find module '@angular/core'",
			"--- FAIL: TestTax (0.00s)\n    cart_test.go:14: got 3, want 4", "FAILED tests/test_cart.py::test_total - KeyError: 'tax'",
			"how did we fix error TS2322: Type 'number' is not assignable to type 'string'?", "dial tcp when not found",
			"a.ts(3,7): error TS2322: Type 'null' is not assignable to type 'number'.",
		},
	} {
		for _, query := range queries {
			turn, _, _ := strings.Cut(told(find(t, x, query)), " ")
			assert.Equal(t, want, turn, "%.200s", query)
		}
	}
}

func TestOnlyTheSameCommandPasses(t *testing.T) {
	type rerun struct {
		command string
		exit    int
		output  string
		want    Status
	}
	for first, c := range map[string]struct {
		output, query string
		reruns        []rerun
	}{
		"cd /work/shop && pytest tests -q 2>&1 | tail -20": {pytest, noPrice, []rerun{
			{"python3 -m pytest -x --tb short", 0, pytestOK, Fixed},
			{"uv run pytest tests/test_cart.py::test_total | tail -3", 0, "1 passed in 0.1s", Fixed},
			{"timeout 60 .venv/bin/pytest -k total", 0, pytestOK, Fixed},
			{"pytest | grep -E 'passed|failed'", 0, pytestOK, Fixed},
			{"pytest > log; echo $?", 0, "0", Fixed},
			{"pytest | head -2", 0, "collected 4 items\n....", Open},
			{"pytest | grep FAILED", 1, "", Unconfirmed},
			{"pytest | tail -1", 0, "1 failed, 3 passed in 0.03s", Open},
			{"pytest || true", 0, pytest, Open},
			{"pytest tests/test_tax.py", 0, pytestOK, Open},
			{"pytest tests/test_cart.py::test_tot", 0, pytestOK, Open},
			{"pytest -k tax", 0, pytestOK, Open},
			{"pytest -k 'not total'", 0, pytestOK, Open},
			{"pytest --deselect tests/test_cart.py::test_total", 0, pytestOK, Open},
			{"pytest --collect-only", 0, "", Open},
			{"pytest -k total", 0, "1 skipped, 3 deselected in 0.1s", Open},
			{"cd ../other && pytest", 0, pytestOK, Open},
			{"git stash && pytest; git stash pop", 0, pytestOK, Open},
			{"ruff check .", 0, "", Open},
			{"echo pytest", 0, "pytest", Open},
		}},
		"go vet ./... && go test ./...": {goTest, goTest, []rerun{
			{"go test -count 1 -run '^TestTotal$' ./cart/", 0, goOK, Fixed},
			{"cd cart && go test", 0, goOK, Fixed},
			{"go test ./... 2>&1 | tail", 0, goOK, Fixed},
			{"go test -v ./... | grep -v RUN", 0, goOK, Fixed},
			{"go test ./... | grep ^ok", 0, goOK, Unconfirmed},
			{"go test ./tax", 0, "ok  \tshop/tax\t0.1s", Open},
			{"go test", 0, "ok  \tshop\t0.1s", Open},
			{"go test -run TestTotal ./...", 0, "ok  \tshop/cart\t0.1s [no tests to run]", Open},
			{"go vet ./...", 0, "", Open},
		}},
		"node --test": {"not ok 1 - rounds\n  location: '/work/shop/b.test.js:1:67'\n# fail 1", "not ok 7 - rounds", []rerun{
			{"node --test b.test.js | tail", 0, "# pass 1\n# fail 0\n# skipped 0", Fixed},
			{"node --test a.test.js", 0, "# pass 1\n# fail 0", Open},
		}},
		"go build ./... 2>&1 | head": {"# shop/a\na/a.go:2:31: undefined: y", "undefined: y", []rerun{
			{"go build ./... 2>&1 | head -30", 0, "", Fixed},
			{"go test ./a", 0, goOK, Fixed},
			{"go build ./... 2>/dev/null | head", 0, "", Unconfirmed},
			{"go build ./... | head", 0, "a/a.go:3:1: undefined: z", Open},
		}},
		"cd web && npm test": {noModule, noModule, []rerun{
			{"npm run test -- --silent", 0, "", Fixed},
			{"cd /work/shop/web && npx jest", 0, "", Fixed},
			{"cd api && npm test", 0, "", Open},
			{"npm run build", 0, "", Open},
		}},
		"./deploy --env=prod 12": {refused, refused, []rerun{
			{"RETRIES=3 ./deploy 12 --env=prod --wait 30", 0, "", Fixed},
			{"./deploy --env=dev 12", 0, "", Open},
			{"./deploy --env=prod 13", 0, "", Open},
		}},
		"python - <<E\nprint(cart.total())\nE": {noPrice, noPrice, []rerun{
			{"python3 - <<E\nprint(cart.total())\nE", 0, "4", Fixed},
			{"python - <<E\nprint(1)\nE", 0, "1", Open},
		}},
	} {
		exit := score(!strings.Contains(first, "|"))
		var all turns
		for i, r := range c.reruns {
			all = append(all, []action{inProject(fmt.Sprint("p", i)), ran(first, exit, c.output), mends, ran(r.command, r.exit, r.output)})
		}
		x := indexOf(t, all)
		for i, r := range c.reruns {
			found := findIn(t, x, c.query, fmt.Sprint("example.com/acme/p", i))
			require.NotNil(t, found, first)
			assert.Equal(t, r.want, found.Status, r.command)
		}
	}
}

func TestWhatCameOfIt(t *testing.T) {
	other := ran("pytest -q", 1, "E   TypeError: bad operand\n1 failed in 0.1s")
	for name, c := range map[string]struct {
		turns turns
		want  string
	}{
		"attempts, from the first": {
			turns{{edited("before.py"), fails, edited("a.py")}, {fails, ran("ls", 0, ""), mends, other}, {delegated(edited("b.py"), passes), edited("after.py")}},
			"t1 fixed in t3: a.py, pytest -q same_error, shop/cart.py, pytest -q failed, b.py",
		},
		"a command":       {turns{{fails, ran("alembic upgrade head", 0, ""), ran("git status", 0, ""), passes}}, "t1 fixed in t1: alembic upgrade head passed"},
		"a later session": {turns{{fails}, {in("s2", "main"), mends, passes}}, "t1 fixed in t2: shop/cart.py"},
		"another machine": {
			turns{
				{ran("cd /work/shop/api && python /work/shop/a.py", 1, noPrice)},
				{in("s2", "main"), func(e *entry.Entry) { e.Cwd = "~/src/shop" }, mends, ran("cd /Users/a/src/shop/api && python /Users/a/src/shop/a.py", 0, "")},
			},
			"t1 fixed in t2: shop/cart.py",
		},
		"another branch":        {turns{{fails}, {in("s2", "logo"), edited("logo.py"), passes}}, "t1 open"},
		"mended on that branch": {turns{{fails}, {in("s2", "price"), mends}, {in("s2", "price"), passes}}, "t1 fixed in t3: shop/cart.py"},
		"no session":            {turns{{in("unknown", "main"), fails}, {in("unknown", "logo"), edited("logo.py"), passes}}, "t1 open"},
		"another project":       {turns{{fails}, {inProject("bank"), mends, passes}}, "t1 open"},
		"no fix":                {turns{{passes, fails, mends, fails}, {edited("README.md")}}, "t1 open: shop/cart.py, pytest -q same_error"},
		"a fix beats the newest": {
			turns{{fails, edited("old.py"), passes}, {in("s2", "b"), fails, mends, passes}, {in("s3", "c"), fails, passes}, {in("s4", "d"), fails}},
			"t2 fixed in t2: shop/cart.py",
		},
		"only shown":              {turns{{ran("cat old.log", 0, pytest), ran("grep -r KeyError . | head", 0, noPrice), ran("git diary search x", 0, pytest), mends, passes}}, ""},
		"only logged":             {turns{{ran("pytest -s | tail", 0, noPrice+"\n"+pytestOK), mends, passes}}, ""},
		"pasted":                  {turns{{asked("Why?\n" + pytest)}, {asked("yes"), mends, passes}, {edited("logo.py")}}, "t1 unchecked: shop/cart.py, pytest -q passed"},
		"pasted with its command": {turns{{asked("$ pytest\n" + pytest), mends, passes}}, "t1 fixed in t1: shop/cart.py"},
		"pasted and run":          {turns{{asked(pytest), fails, mends, passes}}, "t1 fixed in t1: shop/cart.py"},
		"only asked about":        {turns{{asked("how did we fix " + noPrice + "?")}}, ""},
		"no steps":                {turns{{ran("grep x y", 1, ""), fails, withoutSteps}, {mends, passes, withoutSteps}}, "t1 fixed in t2: shop/cart.py"},
		"no steps, and a pipe": {
			turns{{ran("pytest | tail", 0, pytest), mends, ran("pytest | tail", 0, pytestOK), withoutSteps}}, "t1 unconfirmed in t1: shop/cart.py",
		},
		"no steps, and another's pass": {
			turns{{ran("ruff check", 1, "a.py:1:1: F401 unused"), fails, mends, ran("ruff check", 0, ""), withoutSteps}}, "t1 open: shop/cart.py",
		},
	} {
		assert.Equal(t, c.want, told(find(t, indexOf(t, c.turns), noPrice)), name)
	}
}

func TestTheNewestFixAmongMany(t *testing.T) {
	var all turns
	for i := range 100 {
		all = append(all, []action{in(fmt.Sprint("s", i), "main"), asked(strings.Repeat("word ", i*37%100)), fails, mends, passes})
	}
	for i := range 15 {
		all = append(all, []action{in(fmt.Sprint("late", i), "main"), fails})
	}
	found := find(t, indexOf(t, all), noPrice)
	assert.Equal(t, "t100 fixed in t100: shop/cart.py", told(found))
	assert.Contains(t, found.Text(view.Options{}), "It came back in")
}

func TestAFixAmongManyThatFailed(t *testing.T) {
	var all turns
	for i := range 100 {
		all = append(all, []action{in(fmt.Sprint("s", i), fmt.Sprint("b", i)), asked(strings.Repeat("word ", i*37%100)), fails})
	}
	all[40] = append(all[40], asked(strings.Repeat("word ", 200)), mends, passes)
	assert.Equal(t, "t41 fixed in t41: shop/cart.py", told(find(t, indexOf(t, all), noPrice)))
}

func TestAnErrorThatOnlyTheStepsAndTheReplyHold(t *testing.T) {
	replied := func(e *entry.Entry) { e.Errors, e.Replies = nil, []string{"It was " + noPrice} }
	assert.Equal(t, "t1 fixed in t1: shop/cart.py", told(find(t, indexOf(t, turns{{fails, mends, passes, replied}}), noPrice)))
}

func TestAPortTellsServicesApart(t *testing.T) {
	cache := strings.Replace(refused, "5432", "6379", 1)
	x := indexOf(t, turns{{ran("./worker", 1, cache)}, {ran("./api", 1, refused), mends, ran("./api", 0, "")}, {ran("./mail", 1, "smtp: connection refused")}})
	assert.Equal(t, "t1 open", told(find(t, x, cache)))
	assert.Equal(t, "t2 fixed in t2: shop/cart.py", told(find(t, x, "connection refused")))
	assert.Empty(t, find(t, x, "connection refused").Again)
}

func TestALongAnswerKeepsTheFileThatFailed(t *testing.T) {
	actions := []action{fails}
	for i := range 30 {
		actions = append(actions, func(e *entry.Entry) {
			e.Steps = append(e.Steps, entry.Step{Type: entry.StepEdit, Path: fmt.Sprint(i, ".md"), Diff: "@@ -0,0 +1,99 @@\n" + strings.Repeat("+\x1b]0;x\a\n", 99)})
		})
	}
	found := find(t, indexOf(t, turns{append(actions, mends, passes)}), noPrice)
	text := found.Text(view.Options{})
	assert.True(t, slices.ContainsFunc(found.Changes, func(c Change) bool { return c.Path == "shop/cart.py" && c.Cut == 0 }))
	assert.Less(t, strings.Count(text, "\n"), 170)
	assert.Contains(t, text, "19 more changes")
	assert.Contains(t, text, "git diary show "+found.Item.ID[:8]+" --steps")
	assert.NotContains(t, text, "\x1b")
}

func TestAnyTextIsSafe(t *testing.T) {
	x := indexOf(t, turns{{fails, mends, passes}, {ran("go test", 1, goTest)}})
	pieces := strings.Fields("how did we fix ? \" ` * / \\ ... Error: KeyError: FAILED - :: _ ● 0x1 a.go:1:2: İ 함수 \x00 \xff")
	pieces = append(pieces, " ", "\n", "\r", "how did we fix ", "--- FAIL: ", pytest, goTest, refused)
	rapid.Check(t, func(r *rapid.T) {
		if found := find(t, x, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(r, "pieces"), "")); found != nil {
			assert.NotEmpty(r, found.Error)
		}
	})
}
