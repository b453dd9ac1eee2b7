package gitai

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Author is who a note says wrote a line: an agent, or else a person.
type Author struct {
	Agent   string // "" for a person's line
	Model   string
	Session string // the agent's own id
	Person  string // the name of who typed the line, or prompted the agent; may be ""
}

// note is what git-ai says of one commit.
type note struct {
	files   map[string][]span // the last that covers a line holds
	authors map[string]Author // by key
}

type span struct {
	key      string
	from, to int
}

// keyAt returns the key of a line's author, or "".
func (n *note) keyAt(path string, line int) string {
	for _, s := range slices.Backward(n.files[path]) {
		if s.from <= line && line <= s.to {
			return s.key
		}
	}
	return ""
}

// parse reads a map of lines, a line "---", and one JSON object.
func parse(text string) (*note, error) {
	lines, metadata, divided := strings.Cut("\n"+strings.ReplaceAll(text, "\r\n", "\n"), "\n---\n")
	if !divided {
		return nil, errors.New(`it has no line "---"`)
	}
	authors, err := parseAuthors(metadata)
	if err != nil {
		return nil, err
	}
	n, path := &note{files: map[string][]span{}, authors: authors}, ""
	for number, row := range strings.Split(lines, "\n") {
		row = strings.TrimRight(row, " \t")
		switch {
		case row == "":
		case row[0] != ' ' && row[0] != '\t':
			path = row
			if len(row) > 2 && row[0] == '"' && row[len(row)-1] == '"' {
				path = row[1 : len(row)-1]
			}
		default:
			spans := parseSpans(row)
			if spans == nil || path == "" {
				return nil, fmt.Errorf("its line %d is not a file's key and ranges", number)
			}
			n.files[path] = append(n.files[path], spans...)
		}
	}
	return n, nil
}

// parseSpans reads "KEY 1-10,15", and returns nil for anything else.
func parseSpans(row string) (spans []span) {
	key, ranges, _ := strings.Cut(strings.TrimSpace(row), " ")
	key, _, _ = strings.Cut(key, "::")
	for part := range strings.SplitSeq(ranges, ",") {
		first, last, isRange := strings.Cut(strings.TrimSpace(part), "-")
		if !isRange {
			last = first
		}
		from, badFrom := strconv.Atoi(first)
		to, badTo := strconv.Atoi(last)
		if badFrom != nil || badTo != nil || from < 1 || to < from {
			return nil
		}
		spans = append(spans, span{key, from, to})
	}
	return spans
}

func parseAuthors(text string) (map[string]Author, error) {
	type session struct {
		Agent  struct{ Tool, ID, Model string } `json:"agent_id"`
		Person string                           `json:"human_author"`
	}
	var metadata struct {
		Version           string `json:"schema_version"`
		Prompts, Sessions map[string]session
		Humans            map[string]struct{ Author string }
	}
	if json.Unmarshal([]byte(text), &metadata) != nil {
		return nil, errors.New("its JSON is damaged")
	}
	if !strings.HasPrefix(metadata.Version, "authorship/3.") {
		return nil, fmt.Errorf("its version is %.40q, not authorship/3", metadata.Version)
	}
	authors := map[string]Author{}
	for _, sessions := range []map[string]session{metadata.Prompts, metadata.Sessions} {
		for key, s := range sessions {
			if s.Agent.Model == "unknown" {
				s.Agent.Model = ""
			}
			if s.Agent.Tool != "" {
				authors[key] = Author{Agent: s.Agent.Tool, Model: s.Agent.Model, Session: s.Agent.ID, Person: nameIn(s.Person)}
			}
		}
	}
	for key, human := range metadata.Humans {
		authors[key] = Author{Person: nameIn(human.Author)}
	}
	return authors, nil
}

// nameIn takes "NAME <MAIL>".
func nameIn(identity string) string {
	name, _, _ := strings.Cut(identity, "<")
	return strings.TrimSpace(name)
}
