package why

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/shell"
	"github.com/git-diary/git-diary/internal/text/term"
)

// NoEntry says why an answer has no match, and what might help.
func (a *Answer) NoEntry(l lang.Language) string {
	target := term.Line(a.Target)
	switch {
	case a.Hidden > 0:
		return fmt.Sprintf(l.T("There is no entry for %s within the filters. Ask again without them.", "기록 없음: %s의 기록 중 필터에 맞는 것이 없습니다. 필터 없이 다시 시도하세요."), target)
	case a.Range && len(a.Commits) == 0:
		return fmt.Sprintf(l.T("There is no entry: %s holds no commits.", "기록 없음: %s 범위에 커밋이 없습니다."), target)
	case a.File == nil:
		return fmt.Sprintf(l.T("There is no entry for %s: no recorded turn made it or wrote its lines.", "기록 없음: %s의 내용을 작성하거나 커밋한 턴이 없습니다."), target)
	}
	subject := l.T("There is no entry for this line: ", "기록 없음: ")
	if len(a.File.Lines) > 1 {
		subject = l.T("There is no entry for these lines: ", "기록 없음: ")
	}
	return strings.Join(append([]string{subject + a.File.Unknown(l)}, a.hints(l)...), "\n")
}

func (a *Answer) hints(l lang.Language) (hints []string) {
	line, isOne := a.File.Lines[0], len(a.File.Lines) == 1
	byTurn := func(e blame.Event) bool { return e.Turn != nil }
	switch {
	case isOne && slices.ContainsFunc(line.History, byTurn):
		hints = append(hints, l.T("A turn wrote an earlier form of it, or moved it: ", "이전 형태를 작성했거나 옮긴 턴이 있습니다: ")+
			"git diary why "+shell.Quote(a.Target)+" --history")
	case isOne && line.Common && a.File.Turns > 0:
		hints = append(hints, l.T("It is too common to prove anything. Try one next to it.", "너무 흔한 줄이라 작성자를 알 수 없습니다. 옆 줄로 다시 시도하세요."))
	}
	if a.Committer != nil {
		hints = append(hints, l.T("A turn committed it: ", "이 줄을 커밋한 턴이 있습니다: ")+"git diary why "+clip.Bytes(a.Commits[0].Hash, shortHash))
	}
	return append(hints, a.File.Hints(l)...)
}
