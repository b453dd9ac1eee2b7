package failure_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/text/failure"
)

func TestSiftFindsACauseWhereReadDoes(t *testing.T) {
	for tool, c := range failed {
		hasCause := slices.ContainsFunc(failure.Sift(c[0]), func(line failure.Line) bool { return line.Kind == failure.Cause })
		assert.Equal(t, tool != "only a sum", hasCause, tool)
	}
}

func TestSiftNamesATestTheSameInEachForm(t *testing.T) {
	for _, line := range []string{
		"--- FAIL: adds (0.01s)", "FAILED t.py::Cart::adds - KeyError: 'a'", "____ Cart.adds ____", "ERROR t.py::adds", "FAIL: adds (tests.Cart.adds)",
		"test cart::adds ... FAILED", "---- cart::adds stdout ----", "● cart › adds", "✕ adds (3 ms)", "× adds 30ms", "FAIL  a.test.ts > cart > adds", "not ok 12 - adds",
	} {
		assert.Equal(t, []failure.Line{{Text: line, Kind: failure.Test, Test: "adds"}}, failure.Sift(line))
	}
}
