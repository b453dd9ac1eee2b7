//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// dialog is the sessions of one diary, and questions about them. testdata/recall/README.md describes the format.
type dialog struct {
	Project   string
	Sessions  []dialogSession
	Questions []question
}

type question struct {
	Question, Kind string
	Sessions       []int // any of which answers it
}

// answer is the distinct sessions that a search gave, best first.
type answer struct {
	question
	diary string
	found []int
}

// rank counts from 1, and is 0 if no right session was found.
func (a answer) rank() int {
	return 1 + slices.IndexFunc(a.found, func(id int) bool { return slices.Contains(a.Sessions, id) })
}

// recall measures whether a question finds its session, in the project's own sets and in a file of dialogs.
func (b *bench) recall(dialogs string) {
	for _, path := range must(filepath.Glob("bench/testdata/recall/*.json")) {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		b.recallSet(name, "programming, "+name, path, 0, 0)
	}
	if dialogs == "" {
		log.Print("-dialogs names no file, so its rows are left out")
		return
	}
	b.recallSet("dialogs", "dialogs", dialogs, 80, 94)
}

func (b *bench) recallSet(name, title, path string, targetAt1, targetAt5 float64) {
	file := must(os.Open(path))
	defer file.Close()
	var answers []answer
	for i, decoder := 1, json.NewDecoder(file); decoder.More(); i++ {
		var d dialog
		check(decoder.Decode(&d))
		answers = append(answers, b.askAll(fmt.Sprintf("%s-%d", name, i), d)...)
	}
	if len(answers) == 0 {
		log.Fatalf("%s holds no questions", path)
	}
	work, against := "`search --loose`, "+title, fmt.Sprint(len(answers), " questions")
	b.addRow(row{work: work + ", hit at 1", against: against, figure: hits(answers, 1), target: targetAt1, atLeast: true, unit: "%"})
	b.addRow(row{work: work + ", hit at 5", against: against, figure: hits(answers, 5), target: targetAt5, atLeast: true, unit: "%"})
	logKinds(answers)
	writeMisses(filepath.Join(b.dir, "recall", "misses-"+name+".tsv"), answers)
}

// askAll gives a dialog a diary of its own, and asks each question as it stands.
func (b *bench) askAll(name string, d dialog) (answers []answer) {
	transcripts := filepath.Join(b.dir, "recall", name+"-transcripts")
	check(os.RemoveAll(transcripts))
	ids, turns := map[string]int{}, 0
	for _, s := range d.Sessions {
		written := writeTranscript(transcripts, cmp.Or(d.Project, "chat"), s)
		ids[written.session] = s.ID
		turns += written.turns
	}
	m := b.machine(filepath.Join("recall", name), transcripts)
	m.expect(fmt.Sprint("Recorded ", turns, " "), "backfill")
	for _, q := range d.Questions {
		if slices.ContainsFunc(q.Sessions, func(id int) bool { return ids[sessionID(id)] != id }) {
			log.Fatalf("%s lacks a session that answers %q", name, q.Question)
		}
		a := answer{question: q, diary: name}
		for _, session := range m.sessionsFor(q.Question) {
			a.found = append(a.found, ids[session])
		}
		answers = append(answers, a)
	}
	return answers
}

// sessionsFor returns the distinct sessions among the entries that a search shows by default.
func (m machine) sessionsFor(text string) (sessions []string) {
	for _, f := range m.search("--loose", "--", text) {
		if !slices.Contains(sessions, f.Session) {
			sessions = append(sessions, f.Session)
		}
	}
	return sessions
}

// hits is the percentage of answers with a right session among their first k.
func hits(answers []answer, k int) float64 {
	count := 0
	for _, a := range answers {
		if a.rank() > 0 && a.rank() <= k {
			count++
		}
	}
	return 100 * float64(count) / float64(len(answers))
}

func logKinds(answers []answer) {
	byKind := map[string][]answer{}
	for _, a := range answers {
		if a.Kind != "" {
			byKind[a.Kind] = append(byKind[a.Kind], a)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		some := byKind[kind]
		log.Printf("  %-12s %3d questions: %3.0f%% at 1, %3.0f%% at 5", kind, len(some), hits(some, 1), hits(some, 5))
	}
}

// writeMisses lists the questions whose first session is wrong.
func writeMisses(path string, answers []answer) {
	text := []byte("diary\tkind\trank\twanted\tfound\tquestion\n")
	for _, a := range answers {
		if a.rank() != 1 {
			text = fmt.Appendf(text, "%s\t%s\t%d\t%v\t%v\t%q\n", a.diary, a.Kind, a.rank(), a.Sessions, a.found[:min(5, len(a.found))], a.Question)
		}
	}
	check(os.WriteFile(path, text, 0o600))
}
