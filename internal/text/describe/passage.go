package describe

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	longestPassage = 320      // bytes
	longestBlock   = 4 << 10  // of a paragraph; the rest is not read
	longestProse   = 64 << 10 // of a reply
)

// Passage is a piece of a reply that can be quoted alone: a bullet, a short paragraph, or a sentence of a long one.
type Passage struct {
	Text  string   // one line, whose only Markdown is code spans
	Under []string // the heading above it, and its paragraph with the bullets that hold it
}

// IsUnder reports whether a passage belongs to one of the items of a menu.
func (p Passage) IsUnder(items []string) bool {
	above := strings.ToLower(strings.ReplaceAll(strings.Join(p.Under, "\n"), "`", ""))
	return slices.ContainsFunc(items, func(item string) bool { return strings.Contains(above, strings.ToLower(item)) })
}

// Passages splits a reply or a plan. It leaves out code, tables, headings, questions, narration and stock lines.
func Passages(text string) (all []Passage) {
	for _, b := range blocks(clip.Bytes(text, longestProse)) {
		told := slices.DeleteFunc(statements(b.text), saysNothing)
		whole := strings.Join(told, " ")
		if whole != "" && len(whole) <= longestPassage {
			told = []string{whole}
		}
		for _, piece := range told {
			all = append(all, Passage{Text: strings.TrimSuffix(piece, ":"), Under: append(slices.Clip(b.under), b.text)})
		}
	}
	return all
}

// statements returns a paragraph's sentences, without a "Done — " before the first.
func statements(paragraph string) []string {
	all := sentences(paragraph)
	for i, sentence := range all {
		_, isVerdict := cutAny(sentence, "Yes", "No,", "No ")
		if rest := withoutPreamble(sentence); rest != sentence && !isVerdict {
			all[i] = capital(rest)
		}
	}
	return all
}

func saysNothing(sentence string) bool {
	if isStock(sentence) || strings.HasSuffix(sentence, "?") {
		return true
	}
	lead, _ := cutAny(sentence, "Now, ", "Now ", "First, ", "First ", "Next, ", "Next ", "Then ")
	_, narrates := cutAny(lead, "Let me ", "Let's ", "I'll ", "I need to ", "I'm going to ", "Here's ", "Here is ", "Here are ")
	_, flatters := cutAny(sentence, "You're right", "You're absolutely", "You are right", "Good catch", "Great catch", "Good point", "Great question")
	return (narrates || flatters) && !GivesReason(sentence)
}

// Reason returns the sentence of a passage that says why, after the one that it leans on, or "".
func (p Passage) Reason() string {
	all := sentences(p.Text)
	at := slices.IndexFunc(all, GivesReason)
	if at < 0 {
		return ""
	}
	if _, leans := cutAny(all[at], "This ", "That ", "It ", "They ", "These ", "Otherwise"); leans && at > 0 {
		return all[at-1] + " " + all[at]
	}
	return all[at]
}

// GivesReason reports whether a text says why, or weighs one way against another.
func GivesReason(text string) bool {
	text = " " + strings.ToLower(text)
	return hasAny(text,
		" because ", " so that ", ", so ", " since ", " instead of ", " rather than ", " to avoid ", " otherwise", " avoids ", " to prevent ", " which means ",
		" root cause", " the cause ", " the reason ", " trade-off", " tradeoff", " i chose ", " i went with ", " deliberately ", " on purpose",
		"때문", "므로 ", " 대신 ", " 위해", "원인은")
}

// block is a paragraph or a bullet.
type block struct {
	text   string
	listed bool
	indent int
	under  []string
}

func blocks(text string) (all []block) {
	var heading []string
	var bullets []block // those that are open, outermost first
	fenced, goesOn := false, false
	for raw := range strings.Lines(text) {
		line := term.Line(clip.Bytes(raw, longestBlock))
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		words, marked := keepingCode(line)
		isCode := indent >= 4 && !marked && len(bullets) == 0
		switch {
		case hasPrefix(line, "```", "~~~"):
			fenced, goesOn = fenced != (strings.Count(line, "```") < 2), false
		case fenced || isCode || hasPrefix(line, "|", "<") || !strings.ContainsFunc(words, isWordRune):
			goesOn = false
		case isHeading(line):
			heading, bullets, goesOn = []string{words}, nil, false
		case goesOn && !marked:
			if last := &all[len(all)-1]; len(last.text) < longestBlock {
				last.text += " " + words
			}
		default:
			bullets = slices.DeleteFunc(bullets, func(open block) bool { return open.indent >= indent })
			b := block{text: words, listed: marked, indent: indent, under: slices.Clone(heading)}
			for _, open := range bullets {
				b.under = append(b.under, open.text)
			}
			if marked {
				bullets = append(bullets, b)
			}
			all, goesOn = append(all, b), true
		}
	}
	return all
}

func isHeading(line string) bool {
	bare := strings.TrimSuffix(line, ":")
	isBold := strings.HasPrefix(bare, "**") && strings.HasSuffix(bare, "**") && strings.Count(bare, "**") == 2
	return isBold || line[0] == '#' && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
}

// keepingCode is [plain], but leaves code spans as they are.
func keepingCode(line string) (words string, marked bool) {
	const standIn = "\x00" // no cleaned line has one
	words, marked = withoutMarkers(strings.ReplaceAll(line, "`", standIn))
	parts := strings.Split(words, standIn)
	if strings.Count(words, "**")%2 == 0 && !strings.Contains(words, "***") {
		for i := 0; i < len(parts); i += 2 {
			parts[i] = strings.ReplaceAll(parts[i], "**", "")
		}
	}
	return strings.ReplaceAll(strings.Join(parts, "`"), "’", "'"), marked
}

// Plan returns the plan that a turn was given or ended with, or "".
func Plan(e *entry.Entry) string {
	for _, reply := range slices.Backward(e.Replies) {
		if IsPlan(e, reply) {
			return strings.TrimSpace(strings.TrimPrefix(reply, "<proposed_plan>"))
		}
	}
	for _, prompt := range e.Prompts {
		if plan, ok := cutPlan(withoutHarness(prompt)); ok {
			return plan
		}
	}
	return ""
}

// PlanSteps returns the outer bullets of a plan that say what to do: not why, nor how to check it.
func PlanSteps(plan string) (steps []string) {
	for _, b := range blocks(clip.Bytes(plan, longestProse)) {
		isAside := hasPhrase(wordsOf(strings.Join(b.under, " ")), "context, background, problem, verification, testing, test plan, risks, alternatives, out of scope, non goals")
		if step := firstSentence(b.text); b.listed && b.indent == 0 && !isAside && !GivesReason(step) && HasPoint(step) {
			steps = append(steps, step)
		}
	}
	return steps
}

// IsPlan reports whether one of a turn's replies is a plan: by its steps, or else by the reply's heading.
func IsPlan(e *entry.Entry, reply string) bool {
	if slices.ContainsFunc(e.Steps, func(s entry.Step) bool { return s.Type == entry.StepPlan && s.Text == reply }) {
		return true
	}
	first, _, _ := strings.Cut(beginning(strings.TrimSpace(reply)), "\n")
	if !strings.HasPrefix(first, "#") {
		return first == "<proposed_plan>"
	}
	namesPlan := slices.Contains(wordsOf(first), "plan") || strings.Contains(first, "계획")
	return namesPlan || strings.HasPrefix(first, "# ") && !isStock(first)
}
