package describe

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
)

const (
	maxCategories = 3
	pathScore     = 2
)

// builtIn lists the categories in the order that breaks ties. English words
// are spelled out in each form, since a rule would take "news" for "new". A
// word that is listed twice counts twice.
var builtIn = [...]struct {
	name, english string
	korean, paths []string
}{
	{
		name: "feature",
		english: "implement implements implemented implementing implementation implementations " +
			"add adds added adding feat feature features new",
		korean: []string{"구현", "추가", "기능"},
	},
	{
		name:    "bugfix",
		english: "fix fixes fixed fixing bug bugs bugfix bugfixes error errors resolve resolves resolved resolving",
		korean:  []string{"수정", "버그", "에러"},
	},
	{
		name: "refactor",
		english: "refactor refactors refactored refactoring clean cleans cleaned cleaning cleanup " +
			"improve improves improved improving improvement improvements",
		korean: []string{"리팩토링", "리팩터링", "정리", "개선"},
	},
	{
		name: "docs",
		english: "doc docs document documents documented documenting documentation " +
			"comment comments commented commenting readme readme readmes readmes",
		korean: []string{"문서", "주석"},
		paths:  []string{".md", ".mdx", ".rst", ".txt"},
	},
	{
		name:    "test",
		english: "test tests tested testing assert asserts asserted asserting assertion assertions",
		korean:  []string{"테스트"},
		paths:   []string{"test_", "_test.", ".test.", ".spec.", "_spec.", "tests/", "test/"},
	},
	{
		name: "config",
		english: "config configs configure configures configured configuring configuration configurations setup setups " +
			"install installs installed installing installation deploy deploys deployed deploying deployment deployments",
		korean: []string{"설정", "환경"},
	},
	{
		name:    "style",
		english: "ui uis css design designs designed designing layout layouts style styles styled styling",
		korean:  []string{"스타일"},
		paths:   []string{".css", ".scss", ".styled"},
	},
}

// englishWords maps a word to the places in builtIn that it scores for.
var englishWords = sync.OnceValue(func() map[string][]int {
	words := map[string][]int{}
	for i, category := range builtIn {
		for word := range strings.FieldsSeq(category.english) {
			words[word] = append(words[word], i)
		}
	}
	return words
})

type score struct {
	name   string
	points int
}

// Categories guesses up to three kinds of work that e records, likeliest first.
// Custom adds keywords to a category, or names a new one.
func Categories(e *entry.Entry, custom map[string][]string) []string {
	scores := builtInScores(intent(e), e.Files)
	text := ""
	if len(custom) > 0 {
		text = keywordText(e)
	}
	for _, name := range slices.Sorted(maps.Keys(custom)) {
		i := slices.IndexFunc(scores, func(s score) bool { return strings.EqualFold(s.name, name) })
		if i < 0 {
			i, scores = len(scores), append(scores, score{name: name})
		}
		for _, keyword := range custom[name] {
			scores[i].points += countKeyword(text, strings.ToLower(strings.TrimSpace(keyword)))
		}
	}
	slices.SortStableFunc(scores, func(a, b score) int { return b.points - a.points })
	var names []string
	for _, best := range scores[:maxCategories] {
		if best.points > 0 {
			names = append(names, best.name)
		}
	}
	return names
}

func builtInScores(text string, files []entry.File) []score {
	scores := make([]score, len(builtIn))
	words := englishWords()
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !joinsWord(r) }) {
		for _, i := range words[word] {
			scores[i].points++
		}
	}
	var paths strings.Builder
	for _, file := range files {
		if !file.Seen { // or else a formatter may have changed it, or the turn only committed it
			paths.WriteString(strings.ToLower(file.Path) + "\n")
		}
	}
	for i, category := range builtIn {
		scores[i].name = category.name
		for _, stem := range category.korean {
			scores[i].points += strings.Count(text, stem)
		}
		if slices.ContainsFunc(category.paths, func(hint string) bool { return countWhole(paths.String(), hint, "") > 0 }) {
			scores[i].points += pathScore
		}
	}
	return scores
}

// joinsWord reports whether r is part of a word that has spaces around it.
// Korean attaches its particles, as in "UI를", so its letters end such a word.
func joinsWord(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= 'a' && r <= 'z' || r >= '0' && r <= '9'
	}
	return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Mn)
}

// countKeyword counts a user's word or phrase, with its regular English inflections.
func countKeyword(text, keyword string) int {
	if keyword == "" {
		return 0
	}
	stem, last := keyword[:len(keyword)-1], keyword[len(keyword)-1:]
	switch {
	case last < "a" || last > "z":
		return countWhole(text, keyword, "")
	case len(keyword) <= 2: // "going" is not about Go
		return countWhole(text, keyword, "", "s")
	case last == "e":
		return countWhole(text, stem, "e", "es", "ed", "ing")
	case last == "y":
		return countWhole(text, stem, "y", "ys", "yed", "ying", "ies", "ied")
	case strings.Contains("sxzho", last):
		return countWhole(text, keyword, "", "s", "es", "ed", "ing")
	}
	return countWhole(text, keyword, "", "s", "ed", "ing", last+"ed", last+"ing")
}

// countWhole counts stem with any of the endings, where it is not inside a longer word.
func countWhole(text, stem string, endings ...string) (count int) {
	for start := 0; ; start += len(stem) {
		next := strings.Index(text[start:], stem)
		if next < 0 {
			return count
		}
		start += next
		end := start + len(stem)
		if isWordEdge(text, start) && slices.ContainsFunc(endings, func(ending string) bool {
			return strings.HasPrefix(text[end:], ending) && isWordEdge(text, end+len(ending))
		}) {
			count++
		}
	}
}

func isWordEdge(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	return !joinsWord(before) || !joinsWord(after)
}

// CommitType returns the type of a conventional commit, such as "fix" for
// "fix(api)!: …", or "" if the subject declares none.
func CommitType(subject string) string {
	subject = strings.TrimSpace(subject)
	rest := strings.TrimLeft(subject, "abcdefghijklmnopqrstuvwxyz")
	word := subject[:len(subject)-len(rest)]
	if strings.HasPrefix(rest, "(") {
		_, rest, _ = strings.Cut(rest, ")")
	}
	rest = strings.TrimPrefix(rest, "!")
	if !strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "://") {
		return ""
	}
	return word
}

// Gitmoji returns the emoji for the type of a commit, or "" if it has none.
func Gitmoji(subject string) string {
	return map[string]string{
		"feat": "✨", "fix": "🐛", "refactor": "♻️", "docs": "📝", "style": "💄",
		"test": "✅", "chore": "🔧", "perf": "⚡", "ci": "👷", "build": "📦",
		"remove": "🔥", "deploy": "🚀", "security": "🔒", "upgrade": "⬆️", "format": "🎨",
	}[CommitType(subject)]
}
