package term_test

import (
	"os"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/internal/text/term"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		"a\tb\n한글 👩‍💻":           "a\tb\n한글 👩‍💻",
		"\x1b[1;31mred\x1b[0m":   "red",
		"\x1b\x1b[0m[2J":         "␛[2J",
		"\x1b]52;c;aGk=\a":       "␛]52;c;aGk=␇",
		"one\r\ntwo\rthree\b":    "one\ntwo␍three␈",
		"\u009b2J \x9b \x7f":     "<U+009B>2J \ufffd <U+007F>",
		"a\u202eb\u200fc\u2028d": "a<U+202E>bc\nd",
	} {
		assert.Equal(t, want, term.Clean(text))
	}
	assert.Equal(t, "a b c␛", term.Line(" a\n\n b\tc\x1b\n"))
}

func TestCleanLeavesNoControl(t *testing.T) {
	var all strings.Builder
	for r := range rune(0x10000) {
		all.WriteRune(r)
	}
	for _, r := range term.Clean(all.String()) {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			t.Errorf("%U is left", r)
		}
	}
}

func TestDisplayWidth(t *testing.T) {
	assert.Equal(t, "abcde", term.Truncate("abcde", 5))
	assert.Equal(t, "abc…", term.Truncate("abcde", 4))
	assert.Equal(t, "abcde", term.Truncate("abcde", 0))
	assert.Equal(t, "…", term.Truncate("abcde", 1))
	assert.Equal(t, "한…", term.Truncate("한글날", 4))
	assert.Equal(t, "👩‍💻…", term.Truncate("👩‍💻👩‍💻", 3))
	assert.Equal(t, "한글 ", term.Pad("한글", 5))
	assert.Equal(t, "한글", term.Pad("한글", 3))
	assert.Equal(t, 5, term.Columns(term.Style{Color: true}.Red("♻️ e\u0301a")))
}

func TestWrap(t *testing.T) {
	assert.Equal(t, []string{"one two", "three", "", "  four", "  five"}, term.Wrap("one two three\n\n  four five", 7))
	assert.Equal(t, []string{"가나", "다라", "마"}, term.Wrap("가나다라마", 5))
	assert.Equal(t, []string{"가", "나"}, term.Wrap("가나", 1))
	assert.Equal(t, []string{"\tone two", ""}, term.Wrap("\tone two\n", 0))
}

func TestStyle(t *testing.T) {
	assert.Equal(t, "a", term.Style{}.Bold("a"))
	assert.Equal(t, "\x1b[32ma\x1b[39m\n\n\x1b[32mb\x1b[39m", term.Style{Color: true}.Green("a\n\nb"))
}

func TestAFileIsNoTerminal(t *testing.T) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer null.Close()
	assert.False(t, term.IsTerminal(null))
	assert.False(t, term.IsTerminal(&strings.Builder{}))
	assert.False(t, term.NewStyle(null).Color)
	assert.Zero(t, term.Width(null))
	out, done := term.Page(t.Context(), null)
	assert.Same(t, null, out)
	assert.NoError(t, done())
}

func TestTable(t *testing.T) {
	table := term.Table{Indent: " ", Columns: []term.Column{{Header: "Name"}, {}, {Header: "Lines", Right: true}}}
	assert.Empty(t, table.String())
	table.Row("가게", "", "1,200", "a long\nremark\x1b")
	table.Row("b", "", "7")
	var out strings.Builder
	require.NoError(t, table.Write(&out))
	assert.Equal(t, " Name  Lines\n 가게  1,200  a long remark␛\n b         7\n", out.String())
	table.Width = 24
	assert.Equal(t, " Name  Lines\n 가게  1,200  a long re…\n b         7\n", table.String())
}
