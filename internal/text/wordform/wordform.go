// Package wordform says which words may stand for a word of a question: its other forms, its kin and its
// near spellings. All words are in lower case, without accents.
package wordform

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"

	"github.com/git-diary/git-diary/internal/text/clip"
)

// Likeness is how well one word stands for another, from 0 to 1.
type Likeness float32

// The likenesses.
const (
	Same     Likeness = 1
	Form     Likeness = 0.7  // "cached" for "caching"
	Mistyped Likeness = 0.6  // see [IsNear]
	Related  Likeness = 0.25 // "remove" for "delete"
	Kin      Likeness = 0.2  // "auth" for "authentication"
)

// longestWord is in bytes. A longer one is encoded data, which has no forms and no slips.
const longestWord = 100

// shortestKin is how many letters two words share at least, if one is the start of the other.
const shortestKin = 4

// Family is a word, with what is known of the words that may stand for it.
type Family struct {
	word, stem string
	roots      []root
	hasKin     bool
}

// root is the words of one stem, all of which begin alike.
type root struct {
	start, stem string
	likeness    Likeness
}

// Closest returns the family of a word's regular forms.
func Closest(word string) Family {
	f := Family{word: word, stem: stem(word)}
	f.add(Form, word)
	return f
}

// Of returns a word's whole family.
func Of(word string) Family {
	f := Closest(word)
	f.hasKin = utf8.RuneCountInString(word) >= shortestKin && isLetters(word)
	f.add(Form, groupOf(irregular, f.stem)...)
	f.add(Form, withOtherArticle(word)...)
	f.add(Related, groupOf(related, f.stem)...)
	return f
}

func (f *Family) add(likeness Likeness, words ...string) {
	for _, word := range words {
		its := stem(word)
		r := root{start: its, stem: its, likeness: likeness}
		if len(r.stem) > 2 && strings.ContainsAny(r.stem[len(r.stem)-1:], "eiy") {
			r.start = r.stem[:len(r.stem)-1] // "happy" has the stem "happi", and "using" has "use"
		}
		f.roots = append(f.roots, r)
		if !strings.HasPrefix(word, r.start) {
			f.roots = append(f.roots, root{word, r.stem, likeness})
		}
	}
}

// Starts yields how the words of the family begin, each with whether a word may go on after that. No word is under two.
func (f Family) Starts() iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		var starts []string
		if f.hasKin {
			starts = append(starts, clip.Runes(f.word, shortestKin))
		}
		for _, r := range f.roots {
			starts = append(starts, r.start)
		}
		slices.Sort(starts)
		covered := ""
		for _, start := range slices.Compact(starts) {
			if covered != "" && strings.HasPrefix(start, covered) {
				continue
			}
			open := utf8.RuneCountInString(start) > 1 && isLetters(start)
			if open {
				covered = start
			}
			if !yield(start, open) {
				return
			}
		}
	}
}

// Likeness is 0 for a word that is not of the family.
func (f Family) Likeness(word string) Likeness {
	if word == f.word {
		return Same
	}
	const longestEnding = 8
	mayFit := func(r root) bool {
		return strings.HasPrefix(word, r.start) && utf8.RuneCountInString(word[len(r.start):]) <= longestEnding
	}
	if slices.ContainsFunc(f.roots, mayFit) {
		its := stem(word)
		for _, r := range f.roots {
			if r.stem == its {
				return r.likeness
			}
		}
	}
	if f.hasKin && isLetters(word) && (begins(f.stem, word) || begins(word, f.word)) {
		return Kin
	}
	return 0
}

func begins(start, word string) bool {
	return strings.HasPrefix(word, start) && utf8.RuneCountInString(start) >= shortestKin
}

func isLetters(word string) bool { return !strings.ContainsFunc(word, unicode.IsDigit) }

func stem(word string) string {
	if !isLetters(word) || len(word) > longestWord {
		return word
	}
	env := snowballstem.NewEnv(word)
	if first, _ := utf8.DecodeRuneInString(word); unicode.Is(unicode.Cyrillic, first) {
		russian.Stem(env)
	} else {
		english.Stem(env)
	}
	if one, several := strings.CutSuffix(word, "s"); several && env.Current() == word && len(one) > 1 && !strings.ContainsAny(one, "aeiouy") && !strings.HasSuffix(one, "s") {
		return one // as in JWTs and PRs
	}
	return env.Current()
}

// groupOf returns the words of each line of a list that has a word of some stem.
func groupOf(list, wanted string) (words []string) {
	start := wanted[:min(len(wanted), 2)]
	for group := range strings.SplitSeq(list, ",") {
		for word := range strings.FieldsSeq(group) {
			if strings.HasPrefix(word, start) && stem(word) == wanted {
				words = append(words, strings.Fields(group)...)
				break
			}
		}
	}
	return words
}

// withOtherArticle adds or drops the article that Arabic and Hebrew join to a word.
func withOtherArticle(word string) []string {
	first, _ := utf8.DecodeRuneInString(word)
	article := ""
	switch {
	case unicode.Is(unicode.Arabic, first):
		article = "ال"
	case unicode.Is(unicode.Hebrew, first):
		article = "ה"
	default:
		return nil
	}
	if bare, has := strings.CutPrefix(word, article); has && utf8.RuneCountInString(bare) > 2 {
		return []string{bare}
	}
	return []string{article + word}
}

// Slips is how many mistakes a word may have and still be known. Short words and numbers may have none.
func Slips(word string) int {
	switch size := utf8.RuneCountInString(word); {
	case size < 4 || !isLetters(word) || len(word) > longestWord:
		return 0
	case size < 8:
		return 1
	}
	return 2
}

// IsNear reports whether two words differ by no more than so many letters that are wrong, missing, extra or swapped.
func IsNear(a, b string, slips int) bool {
	for a != "" && b != "" {
		x, size := utf8.DecodeRuneInString(a)
		if y, _ := utf8.DecodeRuneInString(b); x != y {
			break
		}
		a, b = a[size:], b[size:]
	}
	if a == "" || b == "" || slips == 0 {
		return utf8.RuneCountInString(a)+utf8.RuneCountInString(b) <= slips
	}
	x, y := clip.Runes(a, 1), clip.Runes(b, 1)
	restOfA, restOfB := a[len(x):], b[len(y):]
	swapped := strings.HasPrefix(restOfA, y) && strings.HasPrefix(restOfB, x)
	return IsNear(restOfA, restOfB, slips-1) || IsNear(restOfA, b, slips-1) || IsNear(a, restOfB, slips-1) ||
		swapped && IsNear(restOfA[len(y):], restOfB[len(x):], slips-1)
}

// OtherBeginnings returns the words that differ from one by a slip in its first letter.
func OtherBeginnings(word string) []string {
	letters := []rune(word)
	others := []string{string(letters[1:]), string(letters[1]) + string(letters[0]) + string(letters[2:])}
	for letter := 'a'; letter <= 'z'; letter++ {
		others = append(others, string(letter)+word, string(letter)+string(letters[1:]))
	}
	return others
}
