package transcript

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

func TestGitAppliesAnyDiff(t *testing.T) {
	t.Parallel()
	m, random := sandbox.New(t, "Dev"), rand.New(rand.NewPCG(1, 1))
	kinds := []string{"\n", "}\n", "a\r\n", "\tb\n", "-- c\n", "@@ d\n", "\\ e\n", strings.Repeat("é", 150) + "\n"}
	some := func(most int) (lines []string) {
		for range random.IntN(most) {
			lines = append(lines, kinds[random.IntN(1+random.IntN(len(kinds)))])
		}
		return lines
	}
	text := func(lines []string) string { return strings.Join(lines, "") + []string{"", "", "end"}[random.IntN(3)] }
	var patch strings.Builder
	want := map[string]string{}
	for n := range 400 {
		lines := some(1 + n)
		path, before := fmt.Sprint(n), text(lines)
		for range random.IntN(4) {
			at := random.IntN(len(lines) + 1)
			lines = slices.Replace(lines, at, min(len(lines), at+random.IntN(4)), some(4)...)
		}
		want[path] = text(lines)
		m.Write(path, before)
		if diff := Diff(before, want[path]); diff != "" {
			fmt.Fprintf(&patch, "diff --git a/%[1]s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n%s", path, diff)
		}
	}
	m.Stdin(patch.String()).Git("apply", "--whitespace=nowarn")
	for path, after := range want {
		require.Equal(t, after, m.Read(path), path)
	}
}

func TestChangesFarApartStaySmall(t *testing.T) {
	t.Parallel()
	var before strings.Builder
	for n := range 5 * maxCompared {
		fmt.Fprintln(&before, "line", n)
	}
	after := strings.NewReplacer("line 9\n", "", "line 19000\n", "new\n").Replace(before.String())
	assert.Equal(t, "@@ -7,7 +7,6 @@\n line 6\n line 7\n line 8\n-line 9\n line 10\n line 11\n line 12\n"+
		"@@ -18998,7 +18997,7 @@\n line 18997\n line 18998\n line 18999\n-line 19000\n+new\n line 19001\n line 19002\n line 19003\n", Diff(before.String(), after))
}
