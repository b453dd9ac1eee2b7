package describe

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	// An agent says what it did at the start of its last reply, or not at all.
	tellingSentences = 3
	longestDeed      = 160 // columns
	mostTasks        = 20
)

// Done returns what e says was achieved, in words fit for a report: the sentence
// in which the agent tells of a change, or else the tasks that were completed.
func Done(e *entry.Entry) []string {
	if slices.ContainsFunc(e.Files, func(f entry.File) bool { return !f.Seen }) {
		if told := toldDeed(LastReply(e)); told != "" {
			return []string{told}
		}
	}
	return Completed(e)
}

// LastReply is how a turn ended, or "".
func LastReply(e *entry.Entry) string {
	if len(e.Replies) == 0 {
		return ""
	}
	return e.Replies[len(e.Replies)-1]
}

// Completed returns the subjects of the tasks that were completed in e.
func Completed(e *entry.Entry) (subjects []string) {
	for _, task := range e.Tasks {
		// The first list of a turn repeats what earlier turns completed.
		repeated := e.Kind == entry.KindTurn && task.ID == "" && task.Time.Equal(e.Tasks[0].Time)
		subject := term.Truncate(term.Line(task.Subject), longestDeed)
		isNew := !repeated && subject != "" && !slices.Contains(subjects, subject)
		if task.Status == "completed" && isNew && len(subjects) < mostTasks {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

func toldDeed(reply string) string {
	reply, _, _ = strings.Cut(beginning(reply), "```")
	read := 0
	for line := range strings.Lines(reply) {
		words, marked := withoutMarkers(term.Line(line))
		if marked {
			continue // one item of a list is not the whole
		}
		for _, sentence := range sentences(words) {
			if told := deed(sentence); term.Columns(told) >= shortestSentence && term.Columns(told) <= longestDeed {
				return told
			}
			read++
			if read == tellingSentences {
				return ""
			}
		}
	}
	return ""
}

func sentences(text string) (all []string) {
	start := 0
	for i, r := range text {
		if end := i + utf8.RuneLen(r); endsSentence(text, i, r) {
			all, start = append(all, strings.TrimSpace(text[start:end])), end
		}
	}
	if rest := strings.TrimSpace(text[start:]); rest != "" {
		all = append(all, rest)
	}
	return all
}

// deed turns "I've added a test." into "Added a test". It returns "" for a
// sentence that tells of no change, or that cannot stand alone.
func deed(sentence string) string {
	if strings.HasSuffix(sentence, ":") || strings.HasSuffix(sentence, "?") || strings.Contains(sentence, "](") {
		return ""
	}
	sentence = strings.TrimRight(strings.ReplaceAll(sentence, "’", "'"), ".!。")
	if stem, korean := strings.CutSuffix(sentence, "했습니다"); korean {
		if slices.ContainsFunc(strings.Fields(koreanChanges), func(verb string) bool { return strings.HasSuffix(stem, verb) }) {
			return stem
		}
		return ""
	}
	for _, lead := range []string{"Done — ", "Done: ", "Done, ", "I've ", "I have ", "I ", "successfully ", "Successfully ", "now "} {
		sentence = strings.TrimPrefix(sentence, lead)
	}
	verb, rest, _ := strings.Cut(sentence, " ")
	object, _, _ := strings.Cut(rest, " ")
	if !slices.Contains(strings.Fields(englishChanges), strings.ToLower(verb)) || slices.Contains(strings.Fields(vagueObjects), object) {
		return ""
	}
	return string(unicode.ToUpper(rune(sentence[0]))) + sentence[1:]
}

const (
	englishChanges = `added adjusted built bumped changed cleaned configured converted corrected created deleted disabled documented
		dropped enabled extended extracted fixed implemented improved introduced made merged migrated modified moved optimized
		refactored removed renamed reorganized replaced resolved restored reverted rewrote set simplified split switched
		updated upgraded wired wrapped written rewritten wrote`
	vagueObjects  = `it them that this those these both all everything`
	koreanChanges = `추가 수정 구현 작성 변경 삭제 제거 개선 적용 생성 정리 교체 분리 해결 등록 처리 도입 업데이트 리팩토링 리팩터링`
)
