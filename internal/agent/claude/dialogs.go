package claude

import (
	"cmp"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// refusal is why a call did not run.
type refusal struct {
	refused, byUser bool
	words           string // what the user typed
}

func refusalOf(call *transcript.Call, line jsonl.Value, text string) refusal {
	var r refusal
	r.byUser = transcript.HasPrefix(text, "The user doesn't want to", "Permission for this tool use was denied. The tool use was rejected")
	r.refused = r.byUser || line.Get("toolDenialKind").Exists() || line.Get("permissionDecision").Get("decision").Is("reject")
	_, words, spoke := strings.Cut(text, "the user said:")
	if !spoke && r.byUser {
		_, words, spoke = strings.Cut(text, "The user said:")
	}
	if spoke && (r.refused || !isForeign(call)) {
		words, _, _ = strings.Cut(words, "\n\nNote: The user's next message may contain")
		r.refused, r.words = true, strings.TrimSpace(cmp.Or(line.Get("userFeedback").Text(), words))
	}
	return r
}

// planOf returns the plan that a call lays before the user. Some versions have it only in the plan's file.
func planOf(t *thread, input jsonl.Value) string {
	filed, _ := t.LastSeen(cmp.Or(input.Get("planFilePath").Text(), t.planFile))
	return cmp.Or(input.Get("plan").Text(), filed)
}

func isPlanFile(path string) bool {
	return strings.Contains(strings.ReplaceAll(path, `\`, "/"), "/plans/") && strings.HasSuffix(path, ".md")
}

// approved adds the plan in a result, where that is the only one or the user has changed it.
func approved(t *thread, detail jsonl.Value, text string) {
	_, heading, _ := strings.Cut(text, "\n## Approved Plan")
	_, plan, _ := strings.Cut(heading, ":\n")
	t.Plan(cmp.Or(detail.Get("plan").Text(), plan))
}

func questionsOf(input jsonl.Value) (questions []string) {
	for _, question := range input.Get("questions").Items() {
		questions = append(questions, question.Get("question").Text())
	}
	return questions
}

func answered(t *thread, input, detail jsonl.Value, text string) {
	questions := questionsOf(input)
	for _, question := range questions {
		given := member(detail.Get("answers"), question)
		answer := cmp.Or(given.Text(), strings.Join(given.Texts(), ", "))
		if !detail.Get("answers").Exists() {
			answer = quotedAnswer(text, question, questions)
		}
		t.Answer(question, answer+"\n"+member(detail.Get("annotations"), question).Get("notes").Text())
	}
	if words := strings.TrimSpace(detail.Get("response").Text()); words != "" {
		t.Interject(words)
	}
}

// member is [jsonl.Value.Get] for a key that may have escapes.
func member(object jsonl.Value, key string) jsonl.Value {
	for name, value := range object.Members() {
		if name.Text() == key {
			return value
		}
	}
	return jsonl.Value{}
}

// quotedAnswer reads `"Which?"="This", "Why?"="Because". Go on.`, in which no quote is escaped.
func quotedAnswer(text, question string, questions []string) string {
	_, answer, _ := strings.Cut(text, `"`+question+`"="`)
	for _, next := range questions {
		answer, _, _ = strings.Cut(answer, `, "`+next+`"=`)
	}
	return answer[:max(0, strings.LastIndexByte(answer, '"'))]
}

// declined adds questions that the user turned down, and returns the user's words. If the
// user chose to talk them over, Claude Code speaks in the user's name, and lists the answers so far.
func declined(t *thread, input jsonl.Value, words string) string {
	isListed := transcript.HasPrefix(words, "The user wants to clarify these questions", "The user has indicated they have provided enough")
	for _, question := range questionsOf(input) {
		_, answer, _ := strings.Cut(words, `- "`+question+"\"\n  Answer: ")
		answer, _, _ = strings.Cut(answer, "\n- \"")
		t.Answer(question, answer)
	}
	if isListed {
		t.Surplus++
		return ""
	}
	return words
}
