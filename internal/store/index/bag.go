package index

import (
	"encoding/binary"
	"maps"
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
)

// What a word weighs, by where it stands. A title mostly repeats another text, and adds to that.
const (
	inTitle = 0.3
	inSaid  = 1
	inDone  = 0.4
	inSteps = 0.3
)

// passage is one of an entry's texts, in NFC.
type passage struct {
	field  string
	weight float32
	text   string
}

// passages returns all that can be searched, with what makes the best excerpt first.
func passages(e *entry.Entry) (all []passage) {
	add := func(field string, weight float32, texts ...string) {
		for _, text := range texts {
			if text != "" {
				all = append(all, passage{field, weight, norm.NFC.String(text)})
			}
		}
	}
	add("text", inSaid, e.Text)
	add("prompt", inSaid, e.Prompts...)
	add("summary", inSaid, e.Summary...)
	add("reply", inSaid, e.Replies...)
	add("title", inTitle, e.Title)
	for _, commit := range e.Commits {
		add("commit", inSaid, commit.Subject)
		add("commit", inDone, commit.Hash)
	}
	for _, file := range e.Files {
		add("file", inDone, file.Path, file.RepoPath)
	}
	for _, command := range e.Commands {
		add("command", inDone, command.Command)
	}
	add("error", inDone, e.Errors...)
	for _, task := range e.Tasks {
		add("task", inDone, task.Subject, task.Description, task.ActiveForm, task.Owner)
		add("task", inDone, texts(task.Metadata)...)
	}
	for _, key := range slices.Sorted(maps.Keys(e.Fields)) {
		add(key, inSaid, texts(e.Fields[key])...)
	}
	add("category", inDone, e.Categories...)
	add("project", inDone, e.Project)
	add("branch", inDone, e.Branch)
	stepTexts(e.Steps, func(field string, texts ...string) { add(field, inSteps, texts...) })
	return all
}

// texts returns the strings and numbers in a JSON value.
func texts(value any) (found []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case float64:
		return []string{strconv.FormatFloat(value, 'f', -1, 64)}
	case []any:
		for _, item := range value {
			found = append(found, texts(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, texts(value[key])...)
		}
	}
	return found
}

// bag is an entry's words, ready for the lexicon.
type bag struct {
	words      []occurrences
	length     float32 // the sum of their weights
	importance describe.Importance
}

type occurrences struct {
	word      string
	weight    float32
	last      int
	positions []byte
}

// apart is the distance between two passages: no phrase reaches across it, and no words are close.
const apart = 30

func bagOf(all []passage) (b bag) {
	known, at := map[string]int{}, 0
	for _, p := range all {
		for w := range sequence(p.text) {
			at++
			if w.text == boundary {
				continue
			}
			i, met := known[w.text]
			if !met {
				i = len(b.words)
				b.words, known[w.text] = append(b.words, occurrences{word: w.text}), i
			}
			o := &b.words[i]
			o.weight, o.last, o.positions = o.weight+p.weight, at, binary.AppendUvarint(o.positions, uint64(at-o.last))
			b.length += p.weight
		}
		at += apart
	}
	return b
}

func (b *batch) addBag(doc int32, words bag) {
	for _, o := range words.words {
		b.add(o.word, doc, packWeight(o.weight), o.positions)
	}
}
