package why

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func imports(names ...string) string {
	return "import (\n\t\"" + strings.Join(names, "\"\n\t\"") + "\"\n)\n"
}

func TestImportsGoWithARenamedFileButNotWithAPartOfOne(t *testing.T) {
	for _, between := range []string{"true", save} {
		t.Run(between, func(t *testing.T) {
			w := newWorld(t)
			w.turn("load", write("a.go", imports("context", "errors")+function("load")))
			w.turn("drop", write("b.go", imports("fmt", "slices")+function("drop")))
			w.sh(between)
			w.Write("joined.go", imports("context", "errors")+function("mine")+function("load")+function("other")+function("more"))
			w.sh("rm a.go; mv b.go renamed.go; " + save)
			assert.Equal(t, "- - - - - - - - load load load load - - - - - - - -", w.writers("joined.go"))
			assert.Equal(t, "drop drop drop drop drop drop drop drop", w.writers("renamed.go"))
		})
	}
}

func TestAFileThatATurnMovedHasLostNoLines(t *testing.T) {
	w := newWorld(t)
	w.Write("a.go", function("mine"))
	w.sh(save)
	w.turn("load", write("a.go", function("mine")+function("load")))
	w.turn("move", run("git mv a.go b.go"))
	w.Write("copy.go", function("load"))
	w.sh(save)
	assert.Equal(t, "- - - - load load load load", w.writers("b.go"))
	assert.Equal(t, "- - - -", w.writers("copy.go"))
}

func TestAShortLineInsideAPersonsRewriteIsTheirs(t *testing.T) {
	for _, between := range []string{"true", save} {
		t.Run(between, func(t *testing.T) {
			w := newWorld(t)
			w.Write("a.go", function("mine"))
			w.sh(save)
			w.turn("sum", write("a.go", function("mine")+function("load")+lines("total := startingBalance(account)", "for _, p := range parts {", "\ttotal += p.price", "report(total)")))
			w.sh(between)
			w.Write("a.go", function("mine")+function("load")+lines("var names []string", "for _, p := range parts {", "\tnames = append(names, label(p))", "sort.Strings(names)"))
			w.sh(save)
			assert.Equal(t, "- - - - sum sum sum sum - - - -", w.writers("a.go"))
		})
	}
}

func TestHashesLeaveAPersonsBlockItsEnd(t *testing.T) {
	w := newWorld(t)
	w.turn("load", add("a.go", strings.Split(strings.TrimSpace(function("load")), "\n")...))
	w.Write("a.go", function("mine")+function("load"))
	w.sh(save)
	assert.Equal(t, "- - - - load load load load", w.writers("a.go"))
}

func TestATurnGetsNoMoreLinesThanItAdded(t *testing.T) {
	const check = "\tcheck(db.session)"
	w := newWorld(t)
	w.Write("a.go", function("one")+function("two"))
	w.sh(save)
	w.turn("guard", add("a.go", "var guarded = true", "var limit = maxRows", check))
	w.Write("a.go", lines("var guarded = true", "var limit = maxRows")+strings.ReplaceAll(function("one")+function("two"), "\treturn", check+"\n\treturn"))
	w.sh(save)
	assert.Equal(t, "guard guard - - - - - - - - - -", w.writers("a.go"))
}

func TestAPersonsBraceAfterAJoinedCallStaysTheirs(t *testing.T) {
	w := newWorld(t)
	file := func(call ...string) string {
		return lines("func check(t *T) {", "\tfirst := share(summary)") + lines(call...) + "}\n"
	}
	w.Write("a.go", file("\tconfirm(first.Summary)"))
	w.sh(save)
	w.turn("level", write("a.go", file("\tcompareLevels(", "\t\tLevelSummary,", "\t\tfirst.Level,", "\t)")))
	w.Write("a.go", file("\tcompareLevels(LevelSummary, first.Level)"))
	w.sh(save)
	assert.Equal(t, "- - level -", w.writers("a.go"))
}

func TestABraceGoesWithTheLineThatOpensItsBlock(t *testing.T) {
	w := newWorld(t)
	w.turn("sum", write("a.go", function("load")+lines("for _, p := range parts {", "\ttotal += p.price", "}", "report(total, account)")))
	w.sh(save)
	w.Write("a.go", function("load")+lines("if cached != nil {", "\tuse(cached)", "}", "report(total, account)"))
	w.sh(save)
	assert.Equal(t, "sum sum sum sum - - - sum", w.writers("a.go"))
}
