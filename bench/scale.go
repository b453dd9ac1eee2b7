//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent/corpus"
)

// scene is a plain and an encrypted diary of one size.
type scene struct {
	*bench
	size             int
	transcripts      string
	truth            corpus.Truth
	plain, encrypted machine
	took             map[string]time.Duration // by command, to compare sizes
}

func (b *bench) atScale() {
	var earlier *scene
	for _, size := range b.sizes {
		if !slices.ContainsFunc([]string{"query", "audit", "sync", "import", "scale", "blame"}, b.wants) {
			return
		}
		s := b.newScene(size)
		for _, part := range []struct {
			name string
			run  func()
		}{
			{"query", s.queries}, {"audit", s.audit}, {"import", s.imports}, {"sync", s.sync}, {"scale", s.others},
			{"blame", s.blame}, // late, since it adds entries
			{"hook", s.hooks},  // last, since it leaves a session at one size only
		} {
			if b.wants(part.name) {
				part.run()
			}
		}
		if earlier != nil && size == 10*earlier.size && b.wants("scale") {
			s.compare(earlier)
		}
		earlier = s
	}
}

func (b *bench) newScene(size int) *scene {
	dir := filepath.Join(b.dir, fmt.Sprint("corpus-", size))
	s := &scene{bench: b, size: size, transcripts: dir, took: map[string]time.Duration{}}
	s.truth = must(corpus.Write(dir, corpus.Options{Total: size, Seed: 2, Lean: true, Light: !b.isWhole}))
	recorded := fmt.Sprint("Recorded ", size)
	s.encrypted = b.machine(fmt.Sprint("encrypted-", size), dir, "--encrypt")
	s.encrypted.expect(recorded, "backfill")
	s.time("backfill", func() time.Duration {
		s.plain = b.machine(fmt.Sprint("plain-", size), dir)
		return s.plain.expect(recorded, "backfill").took
	})
	s.plain.expectSteps(true)
	s.encrypted.expectSteps(true)
	return s
}

// turn returns the first from a position on that suits.
func turn(truth corpus.Truth, from int, suits func(corpus.Marker) bool) corpus.Marker {
	i := slices.IndexFunc(truth.Markers[from:], suits)
	if i < 0 {
		log.Fatalf("a corpus of %d turns is too small", truth.Turns)
	}
	return truth.Markers[from+i]
}

func hasWord(m corpus.Marker) bool { return m.Word != "" }

// time keeps the best of three, since a command of this length meets every disturbance. A run so long that they even out is made once.
func (s *scene) time(name string, work timing) time.Duration {
	const long = 20 * time.Second
	best := work()
	if best < long {
		best = min(best, work(), work())
	}
	s.took[name] = best
	return best
}

func (s *scene) timeDiary(args ...string) time.Duration {
	return s.time(strings.Join(args, " "), func() time.Duration { return s.plain.diary(args...).took })
}

func (s *scene) queries() {
	s.add("`reindex`, "+entries(s.size), "its `backfill`", over(s.timeDiary("reindex"), s.took["backfill"]), 1)
	edited := turn(s.truth, 0, func(m corpus.Marker) bool { return m.Files != nil && path.Base(m.Folder) == m.Project })
	newest := slices.MaxFunc(s.truth.Markers, func(a, b corpus.Marker) int { return a.Time.Compare(b.Time) })
	s.timeQueries(2.5, 5, s.exactSearches())
	s.timeQueries(0, 10, s.looseSearches())
	s.timeQueries(2.5, 8, []query{
		{"`trace`", edited.Project, "trace " + edited.Files[0]},
		{"`report` of a month", "July 2025", "report --month 2025-07"},
		{"`stats`", fmt.Sprint(s.size), "stats"},
		{"`sessions`", newest.Session[:8], "sessions -n 20"},
		showSteps(s.truth),
	})
	const year = " --from 2025-01-01 --to 2025-12-31"
	s.timeQueries(0, 3, []query{
		{"`cost` of a year", "2025-07-", "cost" + year},
		{"`cost --by model` of a year", "claude-", "cost --by model" + year},
	})
	s.timeQueries(0, 0, []query{{"`cost --by branch` of a year", "main", "cost --by branch" + year}})
	s.add("`cost --by ticket` of a year, "+entries(s.size), versionName,
		ratio(3, query{want: "No ticket", line: "cost --by ticket" + year}.on(s.plain), s.plain.version), 0)
	if s.size == 100_000 {
		s.dashboard()
	}
}

// timeQueries gives rows at the two sizes that have targets. Any other size only shows growth.
func (s *scene) timeQueries(targetAt10k, targetAt100k float64, queries []query) {
	target, hasRows := map[int]float64{10_000: targetAt10k, 100_000: targetAt100k}[s.size]
	for _, q := range queries {
		times := medians(25, s.plain.version, q.on(s.plain), q.on(s.encrypted))
		s.took[q.name] = times[1]
		if hasRows {
			s.add(q.name+", "+entries(s.size), versionName, over(times[1], times[0]), target)
			s.add(q.name+", "+entries(s.size)+", encrypted", versionName, over(times[2], times[0]), target)
		}
	}
}

func (s *scene) dashboard() {
	server := s.plain.command(filepath.Join(s.bin, "git-diary"), "dashboard", "--serve", "--port", "0", "--no-open")
	stdout := must(server.StdoutPipe())
	check(server.Start())
	address := strings.TrimSpace(must(bufio.NewReader(stdout).ReadString('\n')))
	for _, route := range []string{"overview?", "search?q=the&"} {
		name, _, _ := strings.Cut(route, "?")
		s.add("The dashboard's "+name+", "+entries(s.size), versionName, ratio(25, func() time.Duration {
			start := time.Now()
			response, err := http.Get(strings.Replace(address, "/?", "/api/"+route, 1))
			check(err)
			defer response.Body.Close()
			must(io.Copy(io.Discard, response.Body))
			if response.StatusCode != http.StatusOK {
				log.Fatal(route, response.Status)
			}
			return time.Since(start)
		}, s.plain.version), 8)
	}
	check(server.Process.Signal(os.Interrupt))
	check(server.Wait())
}

func (s *scene) audit() {
	const sample = 100
	m, name := s.plain, "`audit --verify`, "+entries(s.size)
	times := medians(3, func() time.Duration {
		return m.expect("intact", "audit", "--verify").took
	}, func() time.Duration { return m.run("git", "-C", m.diary("path").output, "fsck").took })
	s.took["audit --verify"] = times[0]
	if s.size < 10_000 {
		return
	}
	s.add(name, "`git fsck`", over(times[0], times[1]), 4)
	s.addRow(row{work: name, against: "peak memory", figure: m.peakMemory("audit", "--verify"), unit: " MB"})
	if s.size == 10_000 {
		m.stdin = m.diary("key", "export").output
		m.run("gpg", "--no-autostart", "--import")
		stock := m.expect("Good signature", "git", "log", "--show-signature", "-n", fmt.Sprint(sample), "log/alice").took * time.Duration(s.size/sample)
		s.addRow(row{work: name, against: "`git log --show-signature`, from 100 commits", figure: over(stock, times[0]), target: 20, atLeast: true, unit: "× faster"})
	}
}

// imports reads the same turns from agent-diary's day files.
func (s *scene) imports() {
	dir, days := filepath.Join(s.dir, fmt.Sprint("days-", s.size)), map[string][]byte{}
	for _, marker := range s.truth.Markers {
		text := fmt.Appendf(days[marker.Time.Format(time.DateOnly)], "### ⏰ %s | 📁 `%s`\n\n**📋 Task Requests:**\n  1. Fix the handler of %s when a request times out\n\n**✏️ Files Modified:**\n",
			marker.Time.Format(time.TimeOnly), marker.Project, marker.ID[:8])
		for _, file := range marker.Files {
			text = fmt.Appendf(text, "  - `%s`\n", file)
		}
		days[marker.Time.Format(time.DateOnly)] = fmt.Appendf(text, "\n**⚡ Key Commands:**\n  - `go test ./...`\n\n**💬 Response:**\n\n> %s\n\n"+
			"<details><summary>Session ID: <code>%.8s...</code></summary>\n<code>%[2]s</code>\n</details>\n\n---\n",
			strings.Repeat("The handler now gives up after five seconds. ", 9), marker.Session)
	}
	check(os.MkdirAll(dir, 0o700))
	for day, text := range days {
		check(os.WriteFile(filepath.Join(dir, day+".md"), text, 0o600))
	}
	took := s.time("import", func() time.Duration {
		return s.machine("imported", dir).expect(fmt.Sprint("Imported ", s.size), "import", dir).took
	})
	if s.size == 10_000 {
		backfill := func() time.Duration { // imported turns have no steps either
			return s.machine("stepless", s.transcripts, "--no-steps").expect(fmt.Sprint("Recorded ", s.size), "backfill").took
		}
		s.add("`import`, "+entries(s.size), "a `backfill` of as many, without steps", over(took, min(backfill(), backfill(), backfill())), 1)
	}
}

func (s *scene) hooks() {
	if s.size == 100_000 {
		full, empty := s.plain.session(), s.machine("empty", s.dir).session()
		s.add("`hook`, "+entries(s.size), "an empty diary", ratio(60, full.hook(), empty.hook()), 1.3)
		s.add("`hook --wait`, "+entries(s.size), "an empty diary", ratio(60, full.hook("--wait"), empty.hook("--wait")), 1.3)
	}
}

// sync holds a sync against stock git, which takes the same ten commits from a second clone to a second remote.
func (s *scene) sync() {
	m, diary := s.plain, s.plain.diary("path").output
	remote, clone, second := filepath.Join(m.home, "remote.git"), filepath.Join(m.home, "clone.git"), filepath.Join(m.home, "second.git")
	s.giveOrders()
	m.run("git", "init", "-q", "--bare", remote)
	m.diary("remote", remote)
	s.took["the first `sync`"] = m.diary("sync").took
	for _, copied := range []string{clone, second} {
		m.run("git", "clone", "-q", "--mirror", remote, copied)
	}
	for _, host := range []string{remote, second} {
		m.run("git", "-C", host, "config", "receive.autoGC", "false")
	}
	figure := ratio(9, func() time.Duration {
		for range 10 {
			m.diary("write", "-m", "Agreed that coupons never stack")
		}
		return m.expect("10", "sync").took
	}, func() time.Duration {
		m.run("git", "-C", clone, "fetch", "-q", "--no-auto-gc", diary, "log/alice:log/alice")
		return m.run("git", "-C", clone, "fetch", "-q", "--no-auto-gc", second, "refs/heads/*:refs/remotes/second/*").took +
			m.run("git", "-C", clone, "push", "-q", second, "log/alice").took
	})
	if s.size != 10_000 {
		s.add("`sync` of 10 entries, "+entries(s.size)+fmt.Sprint(", ", s.size/100, " orders"), "`git fetch` and `git push`", figure, 3)
	}
}

// giveOrders gives one for every hundred entries: a scrub, a route, a tenth each of rules and purges, and else deletes.
func (s *scene) giveOrders() {
	m, count := s.plain, s.size/100
	for i := range count / 10 {
		m.diary("config", "--add", "redact.word", fmt.Sprint("codename", i))
	}
	m.diary("init", "--diary", "client")
	m.diary("route", "--diary", "client", s.encrypted.home)
	var ids []string
	for i := range count - count/10 - 2 {
		ids = append(ids, s.truth.Markers[1+i*100].ID)
	}
	m.diary(append([]string{"delete", "--yes"}, ids[count/10:]...)...)
	m.diary(append([]string{"delete", "--yes", "--purge"}, ids[:count/10]...)...)
	m.stdin = turn(s.truth, s.size/2, hasWord).Word
	m.expect("1 entry", "scrub", "--yes")
}

// others are timed only to see how they grow.
func (s *scene) others() {
	s.plain.diary("log", "-n", "1") // an erasure may have dropped the index
	for _, line := range []string{
		"log", "audit", "status", "doctor --json", "tasks", "weekly 2025-07-01", "report --hours --from 2025-01-01", "export --format jsonl",
		"dashboard -o -", "journal --dry-run", "audit --sources", "gc",
	} {
		if args := strings.Fields(line); args[0] == "doctor" { // it fails here, since no agent is connected
			s.time("doctor", func() time.Duration { return s.plain.run("sh", "-c", "git diary doctor || true").took })
		} else {
			s.timeDiary(args...)
		}
	}
	oldest := slices.MinFunc(s.truth.Markers, func(a, b corpus.Marker) int { return a.Time.Compare(b.Time) })
	s.took["delete --purge"] = s.encrypted.diary("delete", "--purge", "--yes", oldest.ID).took
}

// compare names the command that grows fastest, and any other that misses the target.
func (s *scene) compare(earlier *scene) {
	const target = 12
	growth := func(name string) float64 { return over(s.took[name], earlier.took[name]) }
	names := slices.SortedFunc(maps.Keys(s.took), func(a, b string) int { return int(1000 * (growth(b) - growth(a))) })
	for i, name := range names {
		log.Printf("  %s: %v, %.1f times", name, s.took[name].Round(time.Millisecond), growth(name))
		if !strings.Contains(name, "`") {
			names[i] = "`" + name + "`"
		}
		if i == 0 || growth(name) > target {
			s.add(fmt.Sprintf("Ten times the entries, to %s: %s, no. %d of %d", entries(s.size), names[i], i+1, len(names)), "at "+entries(earlier.size), growth(name), target)
		}
	}
}
