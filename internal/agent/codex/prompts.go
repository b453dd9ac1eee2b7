package codex

import (
	"cmp"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// notices start the messages that Codex sends in the user's name, and that leave no trace in a diary.
var notices = []string{"<environment_context>", "<user_instructions>", "<user_shell_command>", "<hook_prompt"}

// summonses start the messages that set the agent to work, though no user wrote them.
var summonses = []string{
	"<subagent_notification>", "<codex_delegation>", "<codex_internal_context", "<goal_context>", "<turn_aborted>",
	"<user_action>", "<skill>", "<heartbeat>", "<recommended_plugins>", "# AGENTS.md instructions for ",
}

func (p *parser) prompt(event jsonl.Value, text string) {
	// An editor puts its open tabs first.
	if _, request, found := strings.Cut(text, "## My request for Codex:"); found && strings.HasPrefix(strings.TrimSpace(text), "#") {
		text = request
	}
	text = strings.TrimSpace(text)
	if transcript.HasPrefix(text, notices...) {
		return
	}
	p.State.Prompts++
	key := cmp.Or(event.Get("turn_id").Text(), p.task)
	isGoal := transcript.HasPrefix(text, goalStarts...)
	isSummons := !isGoal && transcript.HasPrefix(text, summonses...)
	if key == "" || !p.In(key) {
		if isSummons && !p.standsApart(key) { // the work on it belongs to the user's turn before
			return
		}
		p.begin(key)
	}
	d := p.active(event)
	if len(d.Prompts) == 0 {
		d.Cwd = p.cwd
	}
	d.Done = false
	asked := len(d.Prompts)
	switch {
	case isGoal:
		if objective := p.objectiveIn(text); objective != "" && asked == 0 {
			p.pursue(d, objective)
		}
	case isSummons:
	case strings.HasPrefix(text, "<"+replyTag+">") && p.replied(d, text):
	default:
		d.Prompt(cmp.Or(text, "[image]"))
	}
	if len(d.Prompts) == asked { // diaries may hold it as a prompt
		d.Surplus++
	}
}

// standsApart reports whether a task that no user began is a turn all the same.
func (p *parser) standsApart(task string) bool {
	return !p.Begun() || p.known != nil && p.known(entry.DeriveID(name, p.keyOr(task)), p.now)
}

// answered takes the questions of request_user_input.
func answered(d *transcript.Draft, questions, answers jsonl.Value) {
	for _, question := range questions.Items() {
		var chosen []string
		for id, answer := range answers.Members() {
			if id.Text() == question.Get("id").Text() {
				chosen = answer.Get("answers").Texts()
			}
		}
		d.Answer(question.Get("question").Text(), wordsOf(chosen))
	}
}

// wordsOf joins the options that the user chose and the note that they typed.
func wordsOf(answers []string) string {
	for i, answer := range answers {
		answers[i] = strings.TrimPrefix(answer, "user_note: ")
	}
	return strings.Join(answers, "\n")
}

// verifiedAnswers takes the answers to questions that a script asked, and may never print.
func (p *parser) verifiedAnswers(record jsonl.Value) {
	d := p.active(record)
	if d.Called(record.Get("call_id").Text()) != nil { // its output will tell
		return
	}
	p.work.told[questionTool]++
	for _, pair := range record.Get("questions").Items() {
		d.Answer(pair.Get("question").Text(), wordsOf(transcript.Lines(pair.Get("answer").Text())))
	}
}

// replyTag wraps the answers to questions for which the agent did not wait.
const replyTag = "send_user_message_question_reply"

// asked takes such questions.
func (p *parser) asked(d *transcript.Draft, questions jsonl.Value) {
	for _, question := range questions.Items() {
		title := question.Get("title").Text()
		p.work.asked[title] = true
		d.Answer(title, "")
	}
}

// replied takes their answers, and reports whether there were any.
func (p *parser) replied(d *transcript.Draft, text string) (found bool) {
	list, _ := transcript.Inside(text, replyTag)
	if !strings.HasPrefix(list, "[") {
		list = "[" + list + "]"
	}
	for _, pair := range parseJSON(list).Items() {
		question, answer := pair.Get("question").Text(), strings.TrimSpace(pair.Get("answer").Text())
		if p.work.asked[question] && answer != "" {
			d.Prompt(answer)
		} else {
			d.Answer(question, answer)
		}
		found = true
	}
	return found
}
