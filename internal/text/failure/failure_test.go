package failure_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/text/failure"
)

// failed holds outputs of runs that failed, each with the line that stands for it.
var failed = map[string][2]string{
	"go build": {"go: downloading a v1\n# shop/a\na/a.go:2:16: declared and not used: x\na/a.go:2:31: undefined: y\nFAIL\tshop/a [build failed]",
		"a/a.go:2:16: declared and not used: x … a/a.go:2:31: undefined: y"},
	"go vet": {"# shop/a\nvet: a/a.go:2:31: undefined: y", "vet: a/a.go:2:31: undefined: y"},
	"go test": {"ok  \tshop/a\t0.1s\n--- FAIL: TestTotal (0.00s)\n    cart_test.go:14: got 3, want 4\nFAIL\nFAIL\tshop/cart\t0.004s",
		"--- FAIL: TestTotal (0.00s) … cart_test.go:14: got 3, want 4"},
	"go test -v": {"=== RUN   TestA\n    a_test.go:3: fine\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n    a_test.go:9: no stock\n--- FAIL: TestB (0.00s)\nFAIL",
		"--- FAIL: TestB (0.00s) … a_test.go:9: no stock"},
	"testify": {"--- FAIL: TestA (0.00s)\n    a_test.go:9: \n        \tError Trace:\t/p/a_test.go:9\n        \tError:      \tNot equal: \n" +
		"        \t            \texpected: 1\n        \t            \tactual  : 2\n        \tTest:       \tTestA",
		"--- FAIL: TestA (0.00s) … Error: Not equal: … expected: 1 … actual : 2"},
	"golangci-lint": {"[lint] $ golangci-lint run\ncart.go:9:2: ineffectual assignment to err (ineffassign)\n\terr = nil\n\t^\n1 issues:\n* ineffassign: 1",
		"cart.go:9:2: ineffectual assignment to err (ineffassign)"},
	"cargo": {"   Compiling shop v0.1.0\nwarning: unused variable: `u`\n --> src/main.rs:1:5\nerror[E0308]: mismatched types\n --> src/main.rs:2:18\n  |\n" +
		"error: could not compile `shop` due to 1 previous error", "error[E0308]: mismatched types (src/main.rs:2:18)"},
	"cargo test": {"running 1 test\ntest adds ... FAILED\n\nthread 'adds' panicked at t.rs:1:17:\nno stock\ntest result: FAILED. 0 passed; 1 failed",
		"test adds ... FAILED … thread 'adds' panicked at t.rs:1:17: no stock"},
	"tsc": {"\n> shop@1.0.0 build\n> tsc\n\nsrc/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.",
		"src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'."},
	"eslint": {"/p/a.js\n  1:1  warning  Unexpected console  no-console\n  3:7  error    'x' is never used  no-unused-vars\n\n✖ 2 problems (1 error, 1 warning)",
		"/p/a.js:3:7 error 'x' is never used no-unused-vars"},
	"gcc under make": {"gcc -c m.c\nm.c: In function ‘main’:\nm.c:2:9: warning: unused variable ‘u’\nm.c:2:26: error: ‘x’ undeclared\nmake: *** [Makefile:2: all] Error 1",
		"m.c:2:26: error: ‘x’ undeclared"},
	"make":  {"make: *** No rule to make target 'nope'.  Stop.", "make: *** No rule to make target 'nope'. Stop."},
	"javac": {"A.java:1: error: cannot find symbol\n  symbol:   variable y\n1 error", "A.java:1: error: cannot find symbol"},
	"maven": {"[INFO] Scanning for projects...\n[ERROR] COMPILATION ERROR : \n[ERROR] /p/A.java:[3,5] cannot find symbol\n[INFO] BUILD FAILURE\n[ERROR] -> [Help 1]",
		"[ERROR] /p/A.java:[3,5] cannot find symbol"},
	"gradle": {"FAILURE: Build failed with an exception.\n\n* What went wrong:\nTask 'tets' not found in root project.\n\n* Try:\n> Run with --info\nBUILD FAILED in 1s",
		"Task 'tets' not found in root project."},
	"python": {"loading\nTraceback (most recent call last):\n  File \"a.py\", line 3\n    raise ValueError: x\nshop.SoldOut: no stock",
		"Traceback (most recent call last): … shop.SoldOut: no stock"},
	"unittest": {".E\n======\nERROR: test_tax (tests.Tax)\nTraceback (most recent call last):\n  File \"a.py\", line 9\nKeyError: 'SE'\n\nFAILED (errors=1)",
		"ERROR: test_tax (tests.Tax) … KeyError: 'SE'"},
	"pytest": {"=== test session starts ===\n>       assert total() == 4\nE       assert 3 == 4\nFAILED t.py::test_total - assert 3 == 4\n=== 1 failed, 2 passed in 0.1s ===",
		"FAILED t.py::test_total - assert 3 == 4 … E assert 3 == 4"},
	"ruff": {"F401 [*] `os` imported but unused\n --> a.py:1:8\n  |\nFound 1 error.", "F401 [*] `os` imported but unused (a.py:1:8)"},
	"jest": {"FAIL src/a.test.js\n  ● cart › adds\n\n    expect(received).toBe(expected)\n\n    Expected: 4\n    Received: 3\nTests:       1 failed, 1 total",
		"FAIL src/a.test.js … expect(received).toBe(expected) … Expected: 4 … Received: 3"},
	"vitest": {" RUN  v3.0.0 /p\n FAIL  a.test.ts > adds\nAssertionError: expected 3 to be 4\n      Tests  1 failed | 2 passed (3)",
		"FAIL  a.test.ts > adds … AssertionError: expected 3 to be 4"},
	"npm": {"npm error code ERESOLVE\nnpm error ERESOLVE unable to resolve dependency tree\nnpm error\nnpm error A complete log of this run can be found in: x",
		"npm error ERESOLVE unable to resolve dependency tree"},
	"git merge":  {"Auto-merging a.go\nCONFLICT (content): Merge conflict in a.go", "CONFLICT (content): Merge conflict in a.go"},
	"git push":   {"To host:a\n ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs", "! [rejected] main -> main (fetch first)"},
	"shell":      {"starting\nbash: line 1: nope: command not found", "bash: line 1: nope: command not found"},
	"only a sum": {"ok  \tshop/a\t0.1s\nFAIL\tshop/b\t0.1s", "FAIL\tshop/b\t0.1s"},
	"many":       {"a.go:1:1: a\na.go:1:1: a\na.go:2:1: b\na.go:3:1: c\na.go:4:1: d", "a.go:1:1: a … a.go:2:1: b … a.go:3:1: c"},
}

func TestLineSaysWhatWentWrong(t *testing.T) {
	for tool, c := range failed {
		report := failure.Read(c[0])
		assert.Equal(t, c[1], report.Line(), tool)
		assert.True(t, report.Shown(), tool)
	}
}

func TestOtherOutputShowsNoFailure(t *testing.T) {
	for output, line := range map[string]string{
		"On branch main\nnothing to commit, working tree clean":            "nothing to commit, working tree clean",
		"> shop@1.0.0 deploy\n> ./deploy\n\nThe quota is used up":          "The quota is used up",
		"m.c:2:9: warning: unused variable":                                "m.c:2:9: warning: unused variable",
		"12:30:01: listening\n10.0.0.1:80:1: up":                           "12:30:01: listening",
		"Found 0 errors.\n0 failed\n✖ 2 problems (0 errors, 2 warnings)":   "0 failed",
		"Error: expected by the test\nok  \tshop/a\t0.1s":                  "Error: expected by the test",
		"ValueError: logged\n===== 3 passed, 1 warning in 0.1s =====":      "ValueError: logged",
		"=== RUN   TestA\n    a_test.go:3: error\n--- PASS: TestA (0.00s)": "",
		"error: " + strings.Repeat("x", 2000):                              "",
	} {
		report := failure.Read(output)
		assert.False(t, report.Shown(), output)
		assert.Equal(t, line, report.Line(), output)
	}
}

func TestAnyMixGivesOneShortLine(t *testing.T) {
	var lines []string
	for _, tool := range []string{"testify", "cargo", "cargo test", "eslint", "gradle", "python", "ruff", "npm", "go test -v"} {
		lines = append(lines, strings.Split(failed[tool][0], "\n")...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var output strings.Builder
		for range random.IntN(40) {
			line := lines[random.IntN(len(lines))]
			output.WriteString(line[:len(line)-random.IntN(len(line)+1)*random.IntN(2)] + "\n")
		}
		line := failure.Read(output.String()).Line()
		assert.NotContains(t, line, "\n")
		assert.Less(t, len(line), 700)
	}
}

func BenchmarkRead(b *testing.B) {
	output := strings.Repeat("=== RUN   TestTotal\n    cart_test.go:14: the total is 4\n--- PASS: TestTotal (0.00s)\nwrote cart/total.go: 12 lines in 3 ms\n", 500)
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		failure.Read(output)
	}
}
