package redact

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/require"
)

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		newRedactor(b, everyKindOfRule())
	}
}

// BenchmarkFirstUse is what a process pays once, before its first text.
func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		newDetectorSet()
	}
}

// BenchmarkText masks the source of a neighbouring package: code and comments without secrets.
func BenchmarkText(b *testing.B) {
	names, err := filepath.Glob("../../repo/*.go")
	require.NoError(b, err)
	require.NotEmpty(b, names)
	var source []byte
	for _, name := range names {
		content, err := os.ReadFile(name)
		require.NoError(b, err)
		source = append(source, content...)
	}
	text := string(source)
	for name, rules := range map[string]Rules{"built-in": {}, "user-rules": everyKindOfRule()} {
		r := newRedactor(b, rules)
		b.Run(name+"/whole", func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r.Text(text)
			}
		})
		b.Run(name+"/lines", func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				for line := range strings.Lines(text) {
					r.Text(line)
				}
			}
		})
	}
}

// BenchmarkFalsePositives counts what is masked in Go's own source and
// documents. Outside their tests they hold no secrets but a few examples.
func BenchmarkFalsePositives(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(b, err)
	root, r := os.DirFS(strings.TrimSpace(string(goroot))), newRedactor(b, Rules{})
	names, err := doublestar.Glob(root, "{src,doc}/**/*.{go,md,html,txt}", doublestar.WithFilesOnly())
	require.NoError(b, err)
	names = slices.DeleteFunc(names, func(name string) bool {
		return strings.Contains(name, "/testdata/") || strings.HasSuffix(name, "_test.go")
	})
	for b.Loop() {
		var lineCount, masked int
		for _, name := range names {
			content, err := fs.ReadFile(root, name)
			require.NoError(b, err)
			text := string(content)
			_, count := r.Text(text)
			lineCount, masked = lineCount+strings.Count(text, "\n"), masked+count
		}
		b.ReportMetric(float64(lineCount), "lines")
		b.ReportMetric(float64(masked), "masked")
	}
}

// BenchmarkHostile repeats each keyword and each start of a secret without end.
// It reports how much the cost of a byte grows in a text 16 times as long,
// which is near 1 if masking is linear, for the shape where it grows most.
func BenchmarkHostile(b *testing.B) {
	units := slices.Concat(builtIn().keywords, []string{"a", " ", "\n", `"`, "a/", "a.pem ", "falcon. ", "*", "BEGIN PRIVATE" + " KEY---", "kind: Secret #", "token=“", "curl -u",
		`echo "`, "echo $(", "echo ", "<<<a ", "passwd <<a\n\n", "\x1b]", `\e]a`, `\e]\`, "pw,", "a,password\n", "password  a  b\n", "密码a", "a\"} ,\"kind\":\"Secret\""})
	for _, shape := range secretShapes() {
		start, _, _ := strings.Cut(shape, "«")
		whole, _ := fill(seeded(), shape)
		start, _ = fill(seeded(), start)
		units = append(units, whole, start+"x", start+"a1")
	}
	slices.Sort(units)
	units = slices.Compact(units)
	r := newRedactor(b, everyKindOfRule())
	cost := func(unit string, size int) float64 {
		text, least := strings.Repeat(unit, size/len(unit)), time.Hour
		for range 2 {
			start := time.Now()
			r.Text(text)
			least = min(least, time.Since(start))
		}
		return float64(least) / float64(len(text))
	}
	for b.Loop() {
		var worstGrowth, worstCost float64
		for _, unit := range units {
			short, long := cost(unit, 4<<10), cost(unit, 64<<10)
			if long/short > 4 || long > 2000 {
				b.Logf("%.0f ns/B, %.1f times as much: %.60q", long, long/short, unit)
			}
			worstGrowth, worstCost = max(worstGrowth, long/short), max(worstCost, long)
		}
		b.ReportMetric(worstGrowth, "growth")
		b.ReportMetric(worstCost, "worst-ns/B")
	}
}
