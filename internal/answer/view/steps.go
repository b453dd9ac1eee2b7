package view

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Steps prints an entry as its turn went: all that was said and done, in order.
func Steps(w io.Writer, item index.Item, opts Options) error {
	p := page{Options: opts}
	p.head(item)
	p.steps(item.Steps, "", item.Time)
	p.commits(item.Commits)
	p.tasks(item.Tasks)
	p.tokens(item.Tokens)
	_, err := io.WriteString(w, p.text.String())
	return err
}

// steps puts a bar before every line of text, so that none can pose as a step.
func (p *page) steps(steps []entry.Step, margin string, start time.Time) {
	for i, step := range steps {
		if follows := i > 0 && step.Type == entry.StepRead && steps[i-1].Type == entry.StepRead; !follows {
			p.line("")
		}
		clock := ""
		if !step.Time.IsZero() {
			clock = p.Style.Dim(p.clock(step.Time, start))
		}
		p.line(margin + Join("  ", clock, p.Style.Bold(p.stepName(step.Type)), p.subjectOf(step), p.outcomeOf(step)))
		inner := margin + indent
		bar := p.Style.Dim
		if step.Type == entry.StepPrompt {
			bar = p.Style.Cyan
		}
		p.quoteAt(inner, step.Text, bar)
		p.quoteAt(inner, step.Answer, p.Style.Cyan)
		p.verbatim(inner+p.Style.Dim("$")+" ", step.Command, p.Style.Bold)
		if step.Type != entry.StepRead {
			p.verbatim(inner+p.Style.Dim("›")+" ", step.Input, plain)
		}
		p.verbatim(inner+p.Style.Dim("│")+" ", step.Output, plain)
		p.verbatim(inner+p.Style.Dim("│")+" ", step.Diff, p.DiffLine)
		p.steps(step.Steps, inner+indent, start)
	}
}

func plain(line string) string { return line }

func (p *page) stepName(kind entry.StepType) string {
	names := map[entry.StepType][2]string{
		entry.StepPrompt: {"Prompt", "요청"}, entry.StepReply: {"Reply", "응답"}, entry.StepPlan: {"Plan", "계획"},
		entry.StepQuestion: {"Question", "질문"}, entry.StepRead: {"Read", "읽기"}, entry.StepEdit: {"Edit", "편집"},
		entry.StepCommand: {"Command", "명령어"}, entry.StepTool: {"Tool", "도구"}, entry.StepAgent: {"Subagent", "하위 에이전트"},
		entry.StepCut: {"Left out", "생략"},
	}
	return cmp.Or(p.Lang.T(names[kind][0], names[kind][1]), term.Line(string(kind)))
}

func (p *page) subjectOf(step entry.Step) string {
	subject := Join("  ", term.Line(step.Name), Join(" → ", term.Line(step.From), term.Line(step.Path)))
	if step.Type == entry.StepRead {
		return Join("  ", subject, term.Line(step.Input))
	}
	return subject
}

func (p *page) outcomeOf(step entry.Step) string {
	t, outcome := p.Lang.T, ""
	switch {
	case step.Failed:
		outcome = p.Style.Red("✗ " + t("failed", "실패"))
	case step.Exit != nil && *step.Exit == 0:
		outcome = p.Style.Green("✓")
	case step.Exit != nil:
		outcome = p.Style.Red(fmt.Sprintf("✗ %s %d", t("exit", "종료 코드"), *step.Exit))
	case step.Change == entry.Created && step.From == "":
		outcome = p.Style.Green(t("created", "생성"))
	case step.Change == entry.Deleted:
		outcome = p.Style.Red(t("deleted", "삭제"))
	}
	flaws := map[entry.Flaw]string{
		entry.Excerpt: t("(only an excerpt)", "(발췌)"), entry.Masked: t("(partly masked)", "(일부 마스킹)"),
		entry.Cut: t("(cut)", "(잘림)"), entry.Withheld: t("(withheld for privacy)", "(보호를 위해 제외)"),
	}
	if step.Flaw == "" {
		return outcome
	}
	return Join("  ", outcome, p.Style.Yellow(cmp.Or(flaws[step.Flaw], term.Line(string(step.Flaw)))))
}

// verbatim prints code or output, whose lines are not wrapped.
func (p *page) verbatim(lead, text string, paint func(line string) string) {
	for line := range strings.Lines(term.Clean(text)) {
		p.line(lead + paint(strings.TrimSuffix(line, "\n")))
	}
}

// DiffLine colours a line of a diff, which is already clean.
func (o Options) DiffLine(line string) string {
	switch {
	case strings.HasPrefix(line, "@@"):
		return o.Style.Cyan(line)
	case strings.HasPrefix(line, "+"):
		return o.Style.Green(line)
	case strings.HasPrefix(line, "-"):
		return o.Style.Red(line)
	}
	return line
}

// Patch prints a patch for a person. It is no longer the same bytes, since it must not steer the terminal.
func Patch(w io.Writer, patch string, opts Options) error {
	p := page{Options: opts}
	p.verbatim("", patch, opts.DiffLine)
	_, err := io.WriteString(w, p.text.String())
	return err
}
