//go:build unix

package main

import (
	"encoding/json"
	"log"
	"path"
	"slices"
	"strings"
	"time"
)

// found is an entry among the results of a search.
type found struct {
	ID, Session, Project string
	Time                 time.Time
	text                 string // all of its JSON, in lower case
}

func (m machine) search(args ...string) (results []found) {
	for line := range strings.Lines(m.diary(append([]string{"search", "--json"}, args...)...).output) {
		f := found{text: strings.ToLower(line)}
		check(json.Unmarshal([]byte(line), &f))
		results = append(results, f)
	}
	return results
}

func (f found) holds(words ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(f.text, word) })
}

// searchQuery ends the run unless the best result suits, and returns a query that must show that result.
func (s *scene) searchQuery(name, line string, suits func(found) bool) query {
	results := s.plain.search(strings.Fields(line)...)
	if len(results) == 0 || !suits(results[0]) {
		log.Fatalf("git diary search %s gave %d results, and no fitting first one", line, len(results))
	}
	return query{name, results[0].ID[:8], "search " + line}
}

func (s *scene) exactSearches() []query {
	asked := turn(s.truth, 0, hasWord)
	return []query{
		{"`search` for a rare word", asked.ID[:8], "search " + asked.Word},
		{"`search` for a common word", "the", "search the"},
		s.searchQuery("`search` for two common words", "request error", func(f found) bool { return f.holds("request", "error") }),
		s.searchQuery("`search` for a phrase of common words", `"the request"`, func(f found) bool { return f.holds("the request") }),
		outputSearch(s.truth),
	}
}

// looseSearches ask in the corpus's most common words, which leave the most entries to rank.
func (s *scene) looseSearches() []query {
	const question = "why does the request fail with an error when the user config is empty?"
	isAnswer := func(f found) bool { return f.holds("request") || f.holds("config") }
	return []query{
		s.searchQuery("`search --loose` for a question", "--loose "+question, isAnswer),
		s.searchQuery("`search --loose` with a typo and a date", "--loose what did we change about valdiation in July 2025?", func(f found) bool {
			return f.holds("validat") && f.Time.Month() == time.July
		}),
		s.searchQuery("`search --loose -p`", "--loose -p shop-api "+question, func(f found) bool { return isAnswer(f) && path.Base(f.Project) == "shop-api" }),
	}
}
