package why

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/shell"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Noted is the lines of an answer that git-ai's notes give to one author.
type Noted struct {
	*blame.Note
	Lines []int
}

// MarshalJSON writes what `blame` has of such a line, and the lines' numbers.
func (n Noted) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		blame.Credit
		Lines []int `json:"lines"`
	}{blame.Line{Note: n.Note}.Credit(), n.Lines})
}

// Noted returns what git-ai says of the lines that no turn wrote.
func (a *Answer) Noted() (noted []Noted) {
	if a.File == nil {
		return nil
	}
	notes, lines := lists.Group(a.File.Lines, func(l blame.Line) *blame.Note { return l.Note })
	for _, note := range notes {
		if note != nil {
			noted = append(noted, Noted{note, lists.Map(lines[note], func(l blame.Line) int { return l.Number })})
		}
	}
	return noted
}

// NotedAgents leaves out the persons.
func (a *Answer) NotedAgents() []Noted {
	return slices.DeleteFunc(a.Noted(), func(n Noted) bool { return n.Agent == "" })
}

func (p *page) noted(a *Answer) {
	t := p.Lang.T
	for _, n := range a.Noted() {
		p.gap()
		if len(a.File.Lines) > 1 {
			p.line(p.Style.Bold(p.lineNumbers(n.Lines)))
		}
		if n.Agent == "" {
			p.line(fmt.Sprintf(t("There is no entry: git-ai's note says that %s wrote it by hand.", "기록 없음: git-ai 노트에 따르면 %s이(가) 직접 작성했습니다."), n.Who(p.Lang)))
			continue
		}
		p.line(p.Style.Bold(n.Who(p.Lang)))
		p.line("  ", p.Style.Dim(t("Link: ", "연결: ")), p.Style.Green(string(blame.ByNote)),
			p.Style.Dim(t(" (git-ai's note on the commit names this agent)", " (커밋의 git-ai 노트가 이 에이전트를 가리킴)")))
		if n.Person != "" {
			p.line("  ", p.Style.Dim(t("Prompted by: ", "요청한 사람: ")), term.Line(n.Person))
		}
		if n.Member != "" {
			p.line("  ", t("Its session is in the diary: ", "이 세션은 일지에 있습니다: "), "git diary log --session ", shell.Quote(term.Line(n.Session)))
		}
	}
}
