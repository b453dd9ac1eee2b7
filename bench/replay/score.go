package replay

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Groups of lines that a [Score] counts, beside those of each way.
const (
	Agent           = "agent"
	AgentWords      = "agent, lines with a letter or digit"
	Relaid          = "formatter, wrapped or joined"
	AgentMovesCount = "agent, if to move is to write"
	HumanMovesCount = "person and older, if to move is to write"
)

// Tally counts lines by the answer that they got. For a person's line, no turn is right and any turn is wrong.
type Tally struct{ Lines, Right, Wrong int }

// Share is a count as a percentage of the lines.
func (t Tally) Share(count int) float64 { return 100 * float64(count) / float64(max(t.Lines, 1)) }

// Score is a tally for each group of lines.
type Score map[string]Tally

func (s Score) count(group string, truth, answer int) {
	t := s[group]
	t.Lines++
	if answer == truth {
		t.Right++
	} else if answer != noTurn {
		t.Wrong++
	}
	s[group] = t
}

func (s Score) String() string {
	text := "   lines    right    wrong\n"
	for _, group := range slices.Sorted(maps.Keys(s)) {
		t := s[group]
		text += fmt.Sprintf("%8d %7.2f%% %7.2f%%  %s\n", t.Lines, t.Share(t.Right), t.Share(t.Wrong), group)
	}
	return text
}

// Answers that are no step's number.
const (
	noTurn      = 0
	unknownTurn = -1
)

type answer struct{ Text, Entry, Link string }

// Judge asks a user's diary about each changed file, in one of the clones that [Play] left in a folder.
// It lists the lines that were answered wrongly or not at all in a file.
func Judge(user User, dir, clone, missesPath string) Score {
	var t truth
	kept, err := os.ReadFile(filepath.Join(dir, truthFile))
	if err != nil {
		log.Fatalf("%s holds no finished replay: %v", dir, err)
	}
	check(json.Unmarshal(kept, &t))
	user = user.in(filepath.Join(dir, clone))
	numbers, entries := t.entries(user)
	name := func(number int) string {
		if number <= noTurn {
			return map[int]string{noTurn: "none", unknownTurn: "unknown"}[number]
		}
		return fmt.Sprintf("%.8s %s", entries[number], t.Steps[number].name())
	}
	paths := slices.Sorted(maps.Keys(t.Files))
	score, misses := Score{}, []string{"file\tline\tway\ttruth\tanswer\tlink\thistory\ttext\n"}
	for i, answers := range blameAll(user, paths) {
		marks := t.Files[paths[i]]
		if len(answers) != len(marks) {
			log.Fatalf("blame gave %d lines of %s, which has %d", len(answers), paths[i], len(marks))
		}
		for line, m := range marks {
			a, given := answers[line], noTurn
			if a.Entry != "" {
				given = numbers[a.Entry]
			}
			t.count(score, m, a.Text, given)
			if given != t.turn(m.First) {
				misses = append(misses, fmt.Sprintf("%s\t%d\t%s\t%s\t%s\t%s\t%s\t%q\n",
					paths[i], line+1, t.Steps[m.First].name(), name(t.turn(m.First)), name(given), a.Link, t.history(m), a.Text))
			}
		}
	}
	writeFile(missesPath, join(misses))
	return score
}

// turn is the right answer for a step's lines.
func (t *truth) turn(number int) int {
	if t.Steps[number].Prompt == "" {
		return noTurn
	}
	return number
}

func (t *truth) history(m mark) string {
	switch {
	case m.First != m.Last:
		return "moved by " + t.Steps[m.Last].name()
	case m.IsRelaid:
		return "relaid"
	}
	return "-"
}

func (t *truth) count(score Score, m mark, text string, answer int) {
	writer := t.Steps[m.First]
	isAgents := t.turn(m.First) != noTurn
	for group, isIn := range map[string]bool{
		writer.Way: true, Agent: isAgents, AgentWords: isAgents && lettersAndDigits(text) > 0, Relaid: m.IsRelaid,
		writer.Way + ": " + writer.Detail: writer.Detail != "",
	} {
		if isIn {
			score.count(group, t.turn(m.First), answer)
		}
	}
	if t.turn(m.Last) == noTurn {
		score.count(HumanMovesCount, noTurn, answer)
	} else {
		score.count(AgentMovesCount, m.Last, answer)
	}
}

// entries pairs the diary's entries with the turns, by the number that ends each prompt.
func (t *truth) entries(user User) (numbers map[string]int, entries map[int]string) {
	ending := func(prompt string) string { return prompt[max(0, strings.LastIndex(prompt, "(")):] }
	numbers, entries = map[string]int{}, map[int]string{}
	for _, e := range jsonLines[struct {
		ID      string
		Prompts []string
	}](user.git("diary", "log", "-n", "0", "--json")) {
		numbers[e.ID] = slices.IndexFunc(t.Steps, func(s step) bool { return len(e.Prompts) == 1 && ending(s.Prompt) == ending(e.Prompts[0]) })
		entries[numbers[e.ID]] = e.ID
	}
	return numbers, entries
}

func blameAll(user User, paths []string) [][]answer {
	answers := make([][]answer, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for i, path := range paths {
		group.Go(func() error {
			output, err := user.try("", "git", "diary", "blame", "--json", "./"+path)
			answers[i] = jsonLines[answer](output)
			return err
		})
	}
	check(group.Wait())
	return answers
}

func jsonLines[T any](text string) (values []T) {
	for line := range strings.Lines(text) {
		var value T
		check(json.Unmarshal([]byte(line), &value))
		values = append(values, value)
	}
	return values
}
