//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"log"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent/corpus"
)

// realCorpus writes transcripts with the shape and the bulk of real work.
func realCorpus(dir string, turns int) corpus.Truth {
	return must(corpus.Write(dir, corpus.Options{Total: turns, Seed: 1}))
}

func (b *bench) bigCorpus() {
	dir := filepath.Join(b.dir, "big-corpus")
	truth := realCorpus(dir, b.turns)
	name := fmt.Sprintf("`backfill`, %d MB", truth.Bytes/1e6)
	var plain, encrypted machine
	backfill := func(m *machine, home string, flags ...string) timing {
		return func() time.Duration {
			*m = b.machine(home, dir, flags...)
			r := m.expect(fmt.Sprint("Recorded ", truth.Turns), "backfill")
			m.expectSteps(true)
			return r.took
		}
	}
	var files []string
	walk(dir, func(path string, _ fs.FileInfo) { files = append(files, path) })
	timings := []timing{
		backfill(&encrypted, "big-encrypted", "--encrypt"),
		backfill(&plain, "big"),
		func() time.Duration { return plain.run("wc", append([]string{"-l"}, files...)...).took },
	}
	if ccusage, err := exec.LookPath("ccusage"); err == nil {
		timings = append(timings, func() time.Duration { return plain.run(ccusage, "daily", "--offline", "--json").took })
	} else {
		log.Print("ccusage is not on PATH, so its row is left out")
	}
	times := medians(5, timings...)
	b.add(name, "`wc -l`", over(times[1], times[2]), 60)
	if len(times) > 3 {
		b.add(name, "`ccusage daily --offline`", over(times[1], times[3]), 4)
	}
	b.addRow(row{work: name, against: "peak memory", figure: b.machine("big-memory", dir).peakMemory("backfill"), target: 300, unit: " MB"})
	b.add(name+", encrypted", "plain", over(times[0], times[1]), 1.3)
	b.add("`backfill`, nothing new", versionName, ratio(20, func() time.Duration { return plain.expect("Nothing new", "backfill").took }, plain.version), 10)
	b.storedSize("Stored size after `gc`", plain, truth.Turns)
	b.storedSize("Stored size after `gc`, encrypted", encrypted, truth.Turns)
}

func (b *bench) storedSize(name string, m machine, entries int) {
	m.diary("gc")
	var size int64
	walk(m.diary("path").output, func(_ string, file fs.FileInfo) { size += file.Size() })
	b.addRow(row{work: name, against: "for each entry", figure: float64(size) / 1000 / float64(entries), target: 6, unit: " KB"})
}

func walk(dir string, visit func(path string, file fs.FileInfo)) {
	check(filepath.Walk(dir, func(path string, file fs.FileInfo, err error) error {
		if err == nil && !file.IsDir() {
			visit(path, file)
		}
		return err
	}))
}

// steps holds a diary of whole turns against the same without their steps.
func (b *bench) steps() {
	const rounds = 25
	const noSlower = 1.05 // which leaves room for the noise of two equal timings
	dir, size := filepath.Join(b.dir, "steps-corpus"), 5*b.turns
	truth := must(corpus.Write(dir, corpus.Options{Total: size, Seed: 3, Lean: true}))
	with, without := b.machine("with-steps", dir), b.machine("without-steps", dir, "--no-steps")
	for _, m := range []machine{with, without} {
		m.expect(fmt.Sprint("Recorded ", size), "backfill")
	}
	with.expectSteps(true)
	without.expectSteps(false)

	newest := truth.Markers[size-1]
	for _, q := range []query{
		{"`log`", newest.ID[:8], "log -n 20"},
		{"`log`, all", newest.ID[:8], "log -n 0"},
		{"`stats`", fmt.Sprint(size), "stats"},
		{"`report` of a month", "July 2025", "report --month 2025-07"},
	} {
		b.add(q.name+", "+entries(size)+" whole turns", "the same without steps", ratio(rounds, q.on(with), q.on(without)), noSlower)
	}
	for _, q := range []query{outputSearch(truth), showSteps(truth)} {
		b.add(q.name+", "+entries(size)+" whole turns", versionName, ratio(rounds, q.on(with), with.version), 2.5)
	}
}

// query is a command line, with what its output must hold.
type query struct{ name, want, line string }

func (q query) on(m machine) timing {
	return func() time.Duration { return m.expect(q.want, strings.Fields(q.line)...).took }
}

func hasOutputWord(m corpus.Marker) bool { return m.OutputWord != "" }

func outputSearch(truth corpus.Truth) query {
	ran := turn(truth, 0, hasOutputWord)
	return query{"`search` for a word in output", ran.ID[:8], "search " + ran.OutputWord}
}

func showSteps(truth corpus.Truth) query {
	ran := turn(truth, 0, hasOutputWord)
	return query{"`show --steps`", ran.OutputWord, "show --steps " + ran.ID}
}
