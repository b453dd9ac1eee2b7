package why

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/lang"
)

func function(name string) string {
	return lines("func "+name+"(db *Store) error {", "\tdb.run(\""+name+"\")", "\treturn db.session.commit()", "}")
}

const save = "git add -A; git commit -qm Work"

func TestRepeatedLinesGoToTheirOwnTurns(t *testing.T) {
	w := newWorld(t)
	w.Write("db.go", function("mine"))
	w.sh(save + "; git switch -qc feature")
	w.turn("a", write("db.go", function("mine")+function("load")), commit("Load"))
	w.turn("b", write("db.go", function("drop")+function("mine")+function("load")))
	w.Write("db.go", function("drop")+function("mine")+function("also")+function("load"))
	w.turn("c", swap("db.go", `"load"`, `"load", twice`))
	const want = "b b b b - - - - - - - - a c a a"
	assert.Equal(t, want, w.writers("db.go"))
	w.sh(save)
	assert.Equal(t, want, w.writers("db.go"))
	w.sh("git switch -q main; git merge -q --squash feature; git mv db.go store.go; git commit -qm Squash")
	assert.Equal(t, want, w.writers("store.go"))
}

func TestAPersonsLinesStayTheirs(t *testing.T) {
	w := newWorld(t)
	w.Write("a.py", lines("first = compute(1)", "second = compute(2)"))
	w.sh(save)
	w.Write("a.py", lines("first = compute(1)", "second = compute(2)", "unsaved = compute(3)"))
	w.turn("wrap", write("a.py", lines("if enabled(flag):", "    first = compute(1)", "    second = compute(2)", "    unsaved = compute(", "        3,", "    )")))
	w.turn("more", swap("a.py", "if ", "limit = ceiling(0.19)\nprint(limit)\nif "))
	w.sh("sed -i s/0.19/0.21/ a.py; " + save)
	assert.Equal(t, "- more wrap - - - - -", w.writers("a.py"))
	assert.Contains(t, w.ask("a.py:1").NoEntry(lang.English), "2 turns changed a.py, but none is known to have written this.\nA turn wrote an earlier form of it")
}

func TestAFormatterChangesNoWriter(t *testing.T) {
	for _, between := range []string{"true", save} {
		t.Run(between, func(t *testing.T) {
			w := newWorld(t)
			w.turn("a", write("a.js", lines("const greeting = translate('hello', locale, {fallback: 'hi'})", "send(", "  greeting,", "  everyone", ")")))
			w.turn("b", swap("a.js", "everyone", "members"), swap("a.js", "const", "items.map(x => x.id)\nconst"))
			w.sh(between)
			w.Write("a.js", lines("items.map((x) => x.id);", `const greeting = translate("hello", locale, {`, `  fallback: "hi",`, "});",
				"send(greeting, members);", "send(greeting)();"))
			w.sh(save)
			assert.Equal(t, "b a a a b -", w.writers("a.js"))
			w.expect(answers{"a.js:3": "a (reformatted)"})
		})
	}
}

func TestAMovedLineKeepsItsFirstWriter(t *testing.T) {
	for _, between := range []string{"true", save} {
		t.Run(between, func(t *testing.T) {
			w := newWorld(t)
			w.Write("a.go", function("mine")+function("kept")+function("stays"))
			w.sh(save)
			w.turn("first", write("a.go", function("mine")+function("kept")+function("stays")+function("load")+function("drop")))
			w.sh(between)
			w.turn("sort", write("a.go", function("drop")+function("mine")+function("kept")+function("stays")+function("load")))
			w.sh(between)
			w.turn("split", write("b.go", "package store\n"+function("mine")+function("load")+function("added")), write("a.go", function("drop")+function("kept")+function("stays")))
			w.sh(save)
			assert.Equal(t, "first first first first - - - - - - - -", w.writers("a.go"))
			assert.Equal(t, "split - - - - first first first first split split split split", w.writers("b.go"))

			w.turn("join", write("c.go", function("load")+"var joined = true\n"), run("rm b.go"), commit("Join"))
			assert.Equal(t, "first first first first join", w.writers("c.go"))
		})
	}
}

func TestHistoryOfALine(t *testing.T) {
	w := newWorld(t)
	w.turn("first", write("a.py", lines("def total(cart):", "    return sum(cart.prices) * shipping_factor")), commit("Total"))
	w.turn("fix", swap("a.py", "cart.prices", "cart.net_prices"))
	w.turn("nest", swap("a.py", "    return", "    if cart.is_open:\n        return"))
	w.sh(save + "; git mv a.py b.py; git commit -qm Move; sed -i s/factor/rate/ b.py")
	answer, err := History(t.Context(), w.diary(), w.Dir, "b.py:3")
	require.NoError(t, err)
	var told []string
	for _, m := range answer.Matches {
		told = append(told, m.Prompts[0]+" "+string(m.Deed))
	}
	assert.Equal(t, []string{"first wrote", "fix changed", "nest reformatted"}, told)
	assert.Regexp(t, `(?s)Written .* Total.*cart\.prices.*Changed.*Reformatted.*Moved .* Move\n  b\.py.*Changed  Not committed yet\n.*rate\n  No entry\n$`,
		written(t, answer, lang.English))
	w.expect(answers{"b.py:3": "", "b.py:1-3": "first (commit), nest (content)"})
	assert.Regexp(t, `(?s)^b\.py:1-3\n\nLine 1\n.*Line 2\n.*Line 3: no entry\n$`, written(t, w.ask("b.py:1-3"), lang.English))
}

func TestOneSharedLineLinksNothing(t *testing.T) {
	for _, shared := range []string{"import logging", `	"log/slog"`, "logger = logging.getLogger(__name__)", "TIMEOUT = seconds(30)"} {
		t.Run(shared, func(t *testing.T) {
			w := newWorld(t)
			w.Write("a.txt", function("mine"))
			w.sh(save)
			w.turn("dropped", write("a.txt", lines(shared)+function("mine")+lines("attempt = retry(the_request, backoff)", "report(attempt, everywhere)")))
			w.Write("a.txt", lines(shared)+function("mine")+lines("by_hand = True"))
			w.sh(save)
			w.expect(answers{"HEAD": "", "a.txt:1": ""})
		})
	}
}

func TestAnEverydayLineNeedsTheRestOfItsTurn(t *testing.T) {
	w := newWorld(t)
	w.Write("a.py", lines("run(everything)"))
	w.sh(save)
	w.turn("alone", swap("a.py", "run", "import os\nrun"))
	w.sh(save)
	w.turn("both", swap("a.py", "run", "import tax\nrun"), write("tax.py", "RATE = lookup(region)\n"))
	w.sh(save)
	assert.Equal(t, "- both -", w.writers("a.py"))
	w.expect(answers{"HEAD~": "", "HEAD": "both (content)"})
}

func TestANewFileOfEverydayLinesIsItsMakers(t *testing.T) {
	w := newWorld(t)
	w.Write("a.py", lines("run(everything)"))
	w.sh(save)
	w.turn("maker", write("b.py", lines("import os", "import sys")))
	w.turn("other", write("c.py", lines("import os")))
	w.Write("c.py", lines("import os", "remove(everything)"))
	assert.Equal(t, "maker maker", w.writers("b.py"))
	w.sh(save)
	assert.Equal(t, "maker maker", w.writers("b.py"))
	assert.Equal(t, "- -", w.writers("c.py"))
}

func TestARemovalIsBehindItsCommit(t *testing.T) {
	w := newWorld(t)
	w.Write("a.go", function("mine")+function("old"))
	w.sh(save)
	w.turn("tidy", write("a.go", function("mine")))
	w.sh(save)
	w.expect(answers{"HEAD": "tidy (content)"})
}

func TestLinesComeThroughAMergeAndARenameBesideIt(t *testing.T) {
	for _, bring := range []string{"git merge -q --no-edit feature", "git rebase -q main feature"} {
		t.Run(bring, func(t *testing.T) {
			w := newWorld(t)
			w.Write("a.go", function("one")+function("two"))
			w.sh(save + "; git switch -qc side")
			w.turn("side", write("a.go", function("top")+function("one")+function("two")), commit("Top"))
			w.sh("git switch -qc feature main")
			w.turn("end", write("a.go", function("one")+function("two")+function("end")), commit("End"))
			w.sh("git switch -q main; sed -i 's/\"one\"/1/' a.go; git commit -qam One; git merge -q --no-edit side; git mv a.go b.go; git commit -qm Move; " + bring)
			assert.Equal(t, "side side side side - - - - - - - - end end end end", w.writers("b.go"))
			w.expect(answers{"b.go:1": "side (commit)"})
		})
	}
}

func TestOtherEncodingsAndNotebooks(t *testing.T) {
	w := newWorld(t)
	text := lines("größe = measure(box)", "print(größe)")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	saved := map[string]string{
		"wide.py": wide, "converted.py": wide[2:], "marked.py": "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"),
		"latin.py": strings.ReplaceAll(text, "öß", "\xf6\xdf"), "sjis.py": strings.ReplaceAll(text, "größe", "\x95\x5c\x8e\xa6"),
	}
	w.Write(".gitattributes", "converted.py working-tree-encoding=UTF-16LE\n")
	for name, content := range saved {
		w.turn(name, write(name, text))
		w.Write(name, content)
	}
	w.turn("cell", func(w *world, turn *agent.Turn) {
		edit := transcript.Excerpt(w.Path("n.ipynb"), transcript.Swap{New: "names = [\n  \"a\\tb\",\n]\nplot(names)"})
		noteEdit(turn, agent.Edit{Path: edit.Path, Change: entry.Modified}, edit.Diff)
	})
	w.Write("n.ipynb", lines(`{"source": [`, `"names = [\n",`, `"  \"a\\tb\",\n",`, `"]\n",`, `"plot(names)"`, `]}`))
	w.sh(save)
	for name := range saved {
		assert.Equal(t, name+" "+name, w.writers(name))
	}
	assert.Equal(t, "- cell cell cell cell -", w.writers("n.ipynb"))
	w.sh("git reset -q HEAD~")
	w.Write("n.ipynb", lines(`{`, `"source": "names = [\n  \"a\\tb\",\n]\nplot(names)"`, `}`))
	assert.Equal(t, "- cell -", w.writers("n.ipynb"))
}

func TestNoSettingOrCloneBreaksIt(t *testing.T) {
	w := newWorld(t)
	w.turn("a", write("a.go", function("load")), commit("Load"))
	w.turn("b", write("a.go", function("load")+function("drop")), commit("Drop"))
	w.sh(`git config blame.ignoreRevsFile missing; git config log.follow true; git config diff.noprefix true; git config format.pretty oneline
		git config diff.orderFile missing; git config uploadpack.allowFilter true; echo '*.go -diff' > .git/info/attributes`)
	const want = "a a a a b b b b"
	assert.Equal(t, want, w.writers("a.go"))
	assert.Empty(t, w.ask("a.go:1").File.Caveats())
	w.expect(answers{"HEAD": "b (commit)"})
	for i, flag := range []string{"--depth=1", "--filter=blob:none"} {
		w.sh(fmt.Sprintf(`git clone -q %s "file://$PWD" ../%d; git -C ../%[2]d remote set-url origin git@example.com:acme/shop`, flag, i))
		path := fmt.Sprintf("../%d/a.go", i)
		assert.Equal(t, want, w.writers(path), flag)
		assert.Len(t, w.ask(path+":1").File.Caveats(), 1, flag)
	}
}

func TestTheReasonBehindAYes(t *testing.T) {
	w := newWorld(t)
	w.turn("Totals are off by a cent on large carts", say("Floats lose cents. Shall I round each line with roundHalfEven?"))
	w.turn("yes", write("cart.py", lines("def line_total(item):", "    return roundHalfEven(item.price)")),
		say("Done.\n\n- The README has a new example.\n- `line_total` now rounds with roundHalfEven, so that sums match the invoice."))
	answer := w.ask("cart.py:2")
	text := written(t, answer, lang.English)
	assert.Regexp(t, `(?s)Asked earlier\n  │ Totals are off.*Prompt\n  │ yes.*on this code\n  │ [^\n]*sums match the invoice`, text)
	assert.NotContains(t, text, "README")
	data, err := json.Marshal(answer.Matches[0])
	require.NoError(t, err)
	assert.Contains(t, string(data), `"lines":[2],"reason":{"request":"Totals are off`)
}

func TestCommandsWriteLines(t *testing.T) {
	w := newWorld(t)
	w.Write("a.py", lines("rate = 0.19", "name = 'x'", "limit = 3"))
	w.Write("base.py", lines("SHARED = load(settings)"))
	w.sh(save)
	w.turn("rate", run("sed -i.x s/0.19/0.21/ a.py; rm a.py.x"))
	w.turn("again", run("sed -i.x -e 1s/rate/tax/ -e 3s/3/4/ a.py; rm a.py.x"))
	w.turn("copy", run("cp base.py b.py"))
	w.sh("echo 'other_rate = 0.19' >> a.py; " + save)
	assert.Equal(t, "again - again -", w.writers("a.py"))
	w.expect(answers{"a.py:1": "again (command)", "b.py:1": "copy (command)", "base.py:1": ""})

	w.sh("sed -i.x 4s/0.19/0.21/ a.py; rm a.py.x; " + save)
	w.expect(answers{"a.py:4": "", "HEAD": ""})
}

func TestAPersonSplitsATurnsFile(t *testing.T) {
	w := newWorld(t)
	header := lines("package store", "", `import "fmt"`)
	w.turn("a", write("a.go", header+function("load")+function("store")+function("drop")+function("keep")), commit("Add"))
	w.Write("a.go", header+function("drop")+function("keep"))
	w.Write("b.go", header+lines("var byHand = 1")+function("load")+function("store"))
	w.sh(save)
	assert.Equal(t, "- - - - a a a a a a a a", w.writers("b.go"))
}

func TestATurnJoinsAPersonsUncommittedFile(t *testing.T) {
	w := newWorld(t)
	w.Write("b.go", function("mine")+function("added"))
	taken := strings.Split(function("mine"), "\n")
	w.record(coderepo.Work{
		Project: coderepo.Project{Origin: "example.com/acme/shop"},
		Files:   []entry.File{{Path: "a.go", Change: entry.Deleted, Shell: true}, {Path: "b.go", Change: entry.Created, Added: 8}},
		Code:    map[string][]string{"a.go": taken, "b.go": append(taken, strings.Split(function("added"), "\n")...)},
	}, &entry.Entry{Kind: entry.KindTurn, Time: w.now, Prompts: []string{"join"}})
	w.sh(save)
	assert.Equal(t, "- - - - join join join join", w.writers("b.go"))
}

func TestTheSameLineInAnotherPlaceIsNotTheTurns(t *testing.T) {
	w := newWorld(t)
	w.Write("a.go", function("one")+function("two"))
	w.sh(save)
	w.turn("dropped", swap("a.go", "\treturn", "\tdb = normalize(db)\n\treturn"), write("needs.txt", lines("requests==2.31.0", "flask==3.0.0")))
	w.Write("a.go", function("one")+function("two")+lines("func three() {", "\tdb = normalize(db)", "}"))
	w.Write("needs.txt", lines("django==5", "requests==2.31.0"))
	w.sh(save)
	w.expect(answers{"HEAD": "", "a.go:10": "", "needs.txt:2": ""})
}

func TestExcerptsOfEdits(t *testing.T) {
	excerpt := func(path, text, diff string) step {
		return func(w *world, turn *agent.Turn) {
			noteEdit(turn, agent.Edit{Path: w.Write(path, text), Change: entry.Modified}, diff)
			turn.Steps[len(turn.Steps)-1].Flaw = entry.Excerpt
		}
	}
	w := newWorld(t)
	w.Write("a.py", lines("tax = net * RATE", "def a():", "  done()", "def b():", "  done()"))
	w.Write("n.ipynb", lines(`"prices = load_prices()\n",`, `"print(prices.mean())"`))
	w.sh(save)
	w.turn("part", excerpt("a.py", "", "@@\n-RATE\n+VAT_RATE\n"))
	w.turn("below", excerpt("a.py", lines("tax = net * VAT_RATE", "def a():", "  flush(all)", "  done()", "def b():", "  flush(all)", "  done()"),
		"@@ def b():\n+  flush(all)\n   done()\n"))
	w.turn("cell", excerpt("n.ipynb", lines(`"prices = load_prices()\n",`, `"print(prices.mean())\n",`, `"plot(prices)"`),
		"@@\n+prices = load_prices()\n+print(prices.mean())\n+plot(prices)\n"))
	w.sh(save)
	assert.Equal(t, "part - - - - below -", w.writers("a.py"))
	assert.Equal(t, "- - cell", w.writers("n.ipynb"))
}
