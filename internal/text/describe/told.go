package describe

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// toldIn returns the first sentence in which a reply tells of a change, or else says how things are now.
// An item of a list is not the whole, so it can only be the second.
func toldIn(reply string) (told, result string) {
	read, before := 0, ""
	for line := range proseLines(reply) {
		read++
		if read > concludingLines {
			break
		}
		all := sentences(withoutLabel(plain(line)))
		isAll := len(all) == 1 && !strings.Contains(strings.TrimSpace(reply), "\n")
		isHeading := read == 1 && hasPrefix(strings.TrimSpace(line), "**", "#")
		for _, sentence := range all {
			said := withoutPreamble(sentence)
			follows := saysDone(before) && isStock(before) || saysDone(sentence[:len(sentence)-len(said)])
			said, before = withoutAside(said), sentence
			if did := briefly(deed(strings.TrimSuffix(said, ":"))); canStandAlone(did) {
				if _, isItem := withoutMarkers(term.Line(line)); isItem {
					return "", did
				}
				return did, ""
			}
			concludes := follows || isAll || saysNow(said) || isHeading && hasPhrase(wordsOf(said), "is, are")
			if concludes && isOfTheWork(said) {
				return "", briefly(capital(strings.TrimRight(said, ".!。 ")))
			}
		}
	}
	return "", ""
}

// withoutLabel drops the file or heading with which a line opens, as in "cart.py: rounds once" and "Fix: round once".
func withoutLabel(line string) string {
	for _, joint := range []string{": ", " — ", " - "} {
		head, rest, found := strings.Cut(line, joint)
		if found && (onlyNamesFiles(head) || slices.Contains([]string{"fix", "the fix", "solution", "result"}, strings.ToLower(head))) {
			return rest
		}
	}
	return line
}

// withoutAside drops the words with which a sentence ends by pointing back to the chat.
func withoutAside(sentence string) string {
	for _, aside := range []string{" with all three.", " with all four.", " with both.", " as requested.", " as discussed.", " as you asked.", " as you suggested.", " for you."} {
		sentence = strings.TrimSuffix(sentence, aside)
	}
	return strings.TrimSuffix(sentence, ",")
}

func saysDone(opening string) bool {
	return hasAny(strings.ToLower(opening), "done", "fixed", "implemented", "완료")
}

func saysNow(sentence string) bool {
	return strings.HasSuffix(sentence, " now") || hasAny(sentence, " now ", " now.", " now,", " now!", " now;", " no longer ",
		"이제 ", "도록 했습니다", "바꿨습니다", "넣었습니다", "붙였습니다", "고쳤습니다", "만들었습니다")
}

// isOfTheWork reports whether a sentence states something whole about the code, and not about its checks or the chat.
func isOfTheWork(sentence string) bool {
	const fewestWords = 4
	words := wordsOf(sentence)
	isWhole := len(words) >= fewestWords && !strings.HasSuffix(sentence, "?") && !strings.HasSuffix(sentence, ":")
	isCheck := hasPhrase(words, "pass, passes, passing, passed, green, compiles") || hasPhrase(words[:min(len(words), 2)], "here, heres, summary")
	return isWhole && !isCheck && !isAboutTheTalk(sentence) && canStandAlone(sentence)
}

// isAboutTheTalk reports whether a sentence is of the two who chat, and not of the work.
func isAboutTheTalk(sentence string) bool {
	words := wordsOf(sentence)
	return hasPhrase(words, "you, youre, youll, youve, me, ill, im") || hasPhrase(words[:min(len(words), 1)], "i, they, both, this, these, those, so, hi, hello, hey")
}

// canStandAlone reports whether a line means something to a reader who has not seen the chat.
func canStandAlone(line string) bool {
	const fewestWords = 2
	if len(strings.Fields(line)) < fewestWords || !HasPoint(line) || onlyNamesFiles(line) || isPasted(line) || isFigures(line) {
		return false
	}
	return StandingOf(line) == Standalone && !pointsBack(wordsOf(line))
}

// isFigures knows a line of a log by its many numbers.
func isFigures(line string) bool {
	const most = 3
	fields := strings.Fields(line)
	numbers := lists.Keep(fields, func(field string) bool { return strings.ContainsAny(field, "0123456789") })
	return len(numbers) > most && len(numbers)*3 >= len(fields)
}

// pointsBack reports whether a line needs what was said before it, as "fix it properly" and "refunds are handled too" do.
func pointsBack(words []string) bool {
	line := strings.Join(words, " ")
	endsSo := slices.ContainsFunc([]string{" too", " too now", " as well", " tho", " though"}, func(end string) bool { return strings.HasSuffix(line, end) })
	opensSo := hasPhrase(words[:min(len(words), 2)], "it, them, those, these, both") && !hasPrefix(line, "is it ")
	return endsSo || opensSo || hasPhrase(words, "all three, all four, as requested, as discussed, you asked, you suggested")
}

// onlyNamesFiles reports whether a line is paths, with at most a word such as "updated" or "see".
func onlyNamesFiles(line string) bool {
	const empty = "update, updates, updated, edit, edited, modify, modified, create, created, see, look, at, check, open, read, file, files"
	if !strings.ContainsAny(line, "./") {
		return false
	}
	paths := 0
	for field := range strings.FieldsSeq(line) {
		saysSomething := func(word string) bool { return roleOf(word) == content && !hasPhrase([]string{word}, empty) }
		if namesFile(field) || strings.Contains(field, "/") && !strings.Contains(field, "://") {
			paths++
		} else if slices.ContainsFunc(wordsOf(field), saysSomething) {
			return false
		}
	}
	return paths > 0
}

// briefly ends a long sentence where one of its clauses does.
func briefly(sentence string) string {
	const comfortable, shortest = 110, 30 // columns; bytes
	for term.Columns(sentence) > comfortable {
		end := -1
		for _, joint := range []string{"; ", ": ", " — ", " - ", ", so ", " so ", ", which ", " because ", ", since ", ", and ", ", but ", " (", ", "} {
			if at := strings.LastIndex(sentence, joint); end < 0 && at >= shortest {
				end = at
			}
		}
		if end < 0 {
			break
		}
		sentence = sentence[:end]
	}
	return term.Truncate(sentence, longestDeed)
}
