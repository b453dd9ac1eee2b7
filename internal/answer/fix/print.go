package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Met says how the turn met the error. Like the sentences below, it holds no recorded text.
func (f *Fix) Met(l lang.Language) string {
	switch {
	case f.Pasted:
		return l.T("The error was pasted in a prompt", "요청에 붙여 넣은 오류")
	case f.Exit != nil && *f.Exit != 0:
		return fmt.Sprintf(l.T("Failed with exit %d", "종료 코드 %d(으)로 실패"), *f.Exit)
	}
	return l.T("Failed", "실패")
}

// Between heads the changes.
func (f *Fix) Between(l lang.Language) string {
	switch f.Status {
	case Fixed:
		return l.T("Changed before it passed", "통과하기 전에 바뀐 것")
	case Unconfirmed:
		return l.T("Changed before it ran again", "다시 실행하기 전에 바뀐 것")
	}
	return l.T("Done next", "그 뒤에 한 일")
}

// Verdict says what the record shows.
func (f *Fix) Verdict(l lang.Language) string {
	unchanged := f.LeftOut == 0 && !slices.ContainsFunc(f.Changes, Change.isWork)
	switch {
	case f.Status == Fixed && unchanged && f.Passed.Command != f.Command:
		return l.T("Passed in this form, with no other change on record", "다른 변경 기록 없이 이 형태로 통과")
	case f.Status == Fixed && unchanged:
		return l.T("Passed later, with no change on record", "변경 기록 없이 나중에 통과")
	case f.Status == Fixed:
		return l.T("Passed", "통과")
	case f.Status == Unconfirmed:
		return l.T("Ran again and showed no error, but its exit status is hidden", "다시 실행했을 때 오류는 없었지만 종료 코드를 알 수 없음")
	case f.Status == Unchecked:
		return l.T("The command that failed is not on record, so no run confirms a fix", "실패한 명령어의 기록이 없어 해결 여부를 확인할 수 없음")
	}
	return l.T("No fix is on record: no later run is known to have succeeded", "해결한 기록 없음: 그 뒤에 성공한 실행이 없음")
}

// Caveat is what a reader must know of the changes, or "".
func (f *Fix) Caveat(l lang.Language) string {
	if !f.Unordered {
		return ""
	}
	return l.T("Without steps there are no diffs, and a file may have changed at any point in its turn.",
		"단계 기록이 없어 diff가 없고, 파일이 턴의 어느 시점에 바뀌었는지 알 수 없습니다.")
}

// End returns the run with which the answer ends, or nil.
func (f *Fix) End() *Run {
	if f.Passed != nil {
		return f.Passed
	}
	return f.Rerun
}

// Note says what became of a file, or how a command went.
func (c Change) Note(l lang.Language) string {
	switch {
	case c.Result == SameError:
		return l.T("the same error", "같은 오류")
	case c.Result == Failed:
		return l.T("failed", "실패")
	case c.Result == Passed:
		return l.T("succeeded", "성공")
	case c.isEdit() && c.Flaw == entry.Withheld:
		return l.T("withheld for privacy", "보호를 위해 제외")
	case c.Change == entry.Created && c.From == "":
		return l.T("created", "생성")
	case c.Change == entry.Deleted:
		return l.T("deleted", "삭제")
	}
	return ""
}

// printer puts a sign before every line of recorded text, so that none can pose as a heading.
type printer struct {
	view.Options
	strings.Builder
}

// Text is the answer for a terminal.
func (f *Fix) Text(opts view.Options) string {
	p := &printer{Options: opts}
	style, l := opts.Style, opts.Lang
	p.line(p.Headline("", f.Item))
	p.line("\n" + style.Red("✗ ") + style.Bold(f.Met(l)))
	p.quote("$", f.Command, style.Bold)
	p.quote("│", strings.Join(f.Error, "\n"), style.Red)
	in := f.Item
	enter := func(next index.Item) {
		if !isSame(in, next) {
			in = next
			p.line(p.Headline("  "+style.Dim("→")+" ", next))
		}
	}
	if len(f.Changes) > 0 {
		p.line("\n" + style.Bold(f.Between(l)))
	}
	for _, c := range f.Changes {
		enter(c.Turn())
		p.change(c)
	}
	if f.LeftOut > 0 {
		p.line("  " + style.Dim("… "+l.Count(f.LeftOut, "more change", "more changes", "변경 %s개 더")))
	}
	sign := map[Status]string{Fixed: style.Green("✓ "), Open: style.Red("✗ "), Unconfirmed: style.Yellow("? "), Unchecked: style.Yellow("? ")}
	p.line("\n" + sign[f.Status] + style.Bold(f.Verdict(l)))
	if end := f.End(); end != nil {
		enter(end.Item)
		p.quote("$", end.Command, style.Bold)
		p.quote("│", end.Output, plain)
	}
	p.notes(f)
	return p.String()
}

func (p *printer) change(c Change) {
	if !c.isEdit() {
		note := c.Note(p.Lang)
		switch c.Result {
		case Passed:
			note = p.Style.Green("✓")
		case Failed, SameError:
			note = p.Style.Red("✗ " + note)
		}
		first, rest, _ := strings.Cut(c.Command, "\n")
		p.line("  " + p.Style.Dim("$") + " " + view.Join("  ", term.Line(first), note))
		p.quote("$", rest, plain)
		p.quote("│", c.Error, plain)
		return
	}
	p.line("  " + p.Style.Dim("±") + " " + view.Join("  ", p.Style.Bold(view.Join(" → ", term.Line(c.From), term.Line(c.Path))), p.Style.Dim(c.Note(p.Lang))))
	p.quote("│", c.Diff, p.DiffLine)
	if c.Cut > 0 {
		p.line("  " + p.Style.Dim("… "+p.Lang.Count(c.Cut, "more line", "more lines", "%s줄 더")))
	}
}

func (p *printer) notes(f *Fix) {
	const mostTurns = 3
	notes := []string{f.Caveat(p.Lang)}
	if f.Again != "" {
		notes = append(notes, fmt.Sprintf(p.Lang.T("It came back in %.8s, with no pass after that.", "%.8s에서 다시 발생했고, 그 뒤에는 통과한 기록이 없습니다."), term.Line(f.Again)))
	}
	for _, id := range f.More[:min(len(f.More), mostTurns)] {
		notes = append(notes, fmt.Sprintf("%s git diary show %.8s --steps", p.Lang.T("All of it:", "전체 보기:"), term.Line(id)))
	}
	if text := view.Join("\n", notes...); text != "" {
		p.line("\n" + p.Style.Dim(text))
	}
}

func (p *printer) line(text string) { p.WriteString(strings.TrimRight(text, " ") + "\n") }

func (p *printer) quote(sign, text string, paint func(string) string) {
	for line := range strings.Lines(term.Clean(text)) {
		p.line("  " + p.Style.Dim(sign) + " " + paint(strings.TrimSuffix(line, "\n")))
	}
}

func plain(line string) string { return line }
