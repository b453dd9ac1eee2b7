//go:build unix

// Bench times the built program against baselines from the same run, and prints
// one table of ratios. docs/performance.md describes the method.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// bench is one run. Any failure ends it: a figure from a command that failed is worthless.
type bench struct {
	dir, bin string
	sizes    []int
	turns    int
	isWhole  bool
	only     *regexp.Regexp
	rows     []row
}

type row struct {
	work, against, unit string
	figure, target      float64
	atLeast             bool
}

func main() {
	sizes := flag.String("sizes", "1000,10000,100000", "the entries of the diaries")
	turns := flag.Int("turns", 2000, "the turns of the real-shaped corpus; the part steps has five times as many")
	whole := flag.Bool("whole", false, "fill the diaries of -sizes with whole turns, not light ones")
	folder := flag.String("corpus", "", "only write the real-shaped corpus, to this folder")
	only := flag.String("only", "", "run only the parts that match: hook, agents, backfill, size, steps, year, replay, recall, query, audit, sync, import, scale, blame")
	keep := flag.String("keep", "", "work in this folder, and leave it there for profiling")
	dialogs := flag.String("dialogs", "", "a file of dialogs with questions, which the part recall asks besides its own")
	memoryOf := flag.Bool("memory-of", false, "only run the command that follows, and print its peak memory")
	var history replayOptions
	flag.StringVar(&history.repository, "repository", ".", "the repository whose history the part replay takes")
	flag.StringVar(&history.revisions, "range", ownHistory, "the commits that it takes, as A..B")
	flag.BoolVar(&history.onlyScores, "rescore", false, "only score again the replay that -keep has left")
	flag.Parse()
	if *memoryOf {
		printPeakMemory(flag.Args())
		return
	}
	log.SetFlags(0)
	if *folder != "" {
		truth := realCorpus(*folder, *turns)
		log.Printf("Wrote %d turns in %d sessions, %d MB.", truth.Turns, truth.Sessions, truth.Bytes/1e6)
		return
	}
	b := &bench{dir: *keep, turns: *turns, isWhole: *whole, bin: must(filepath.Abs(".")), only: regexp.MustCompile(*only)}
	for size := range strings.SplitSeq(*sizes, ",") {
		b.sizes = append(b.sizes, must(strconv.Atoi(size)))
	}
	if b.dir == "" {
		b.dir = must(os.MkdirTemp("", "git-diary-bench-"))
		defer os.RemoveAll(b.dir)
	}
	b.dir = must(filepath.Abs(b.dir))
	if history.onlyScores {
		b.only = regexp.MustCompile("replay")
	}
	if b.wants("hook") {
		b.hooks()
	}
	if b.wants("agents") {
		b.manyAgents()
	}
	if b.wants("backfill") || b.wants("size") {
		b.bigCorpus()
	}
	if b.wants("steps") {
		b.steps()
	}
	if b.wants("year") {
		b.singleCommits()
	}
	if b.wants("replay") {
		b.replay(history)
	}
	if b.wants("recall") {
		b.recall(*dialogs)
	}
	b.atScale()
	b.print()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) wants(part string) bool { return b.only.MatchString(part) }

// add notes a ratio. A target of 0 is none.
func (b *bench) add(work, against string, ratio, target float64) {
	b.addRow(row{work: work, against: against, figure: ratio, target: target, unit: "×"})
}

func (b *bench) addRow(r row) {
	b.rows = append(b.rows, r)
	log.Print(r)
}

func (r row) String() string {
	target, verdict := "", ""
	if r.target > 0 {
		target = fmt.Sprintf("%s %g%s", map[bool]string{false: "≤", true: "≥"}[r.atLeast], r.target, r.unit)
		if r.figure > r.target != r.atLeast {
			verdict = " **missed**"
		}
	}
	return fmt.Sprintf("| %s | %s | %.3g%s%s | %s |", r.work, r.against, r.figure, r.unit, verdict, target)
}

func (b *bench) print() {
	fmt.Println("| Work | Against | Measured | Target |\n|---|---|---|---|")
	first := func(r row) int {
		command, _, _ := strings.Cut(r.work, ",")
		return slices.IndexFunc(b.rows, func(other row) bool { return strings.HasPrefix(other.work+",", command+",") })
	}
	for _, r := range slices.SortedStableFunc(slices.Values(b.rows), func(x, y row) int { return cmp.Compare(first(x), first(y)) }) {
		fmt.Println(r)
	}
}
