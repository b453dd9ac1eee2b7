package view

import (
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/shell"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Cost words a cost. One of which nothing has a price gets no figure, since that would read as free.
func Cost(l lang.Language, c price.Cost) string {
	if c.Dollars == 0 && len(c.Unpriced) > 0 {
		return l.T("no price", "가격 없음")
	}
	return c.String()
}

// ExplainedCost is a cost that stands alone, with what [CostNotes] would say of it in brief. It is "" if nothing was spent.
func ExplainedCost(l lang.Language, c price.Cost) string {
	if c.IsZero() {
		return ""
	}
	notes := []string{l.T("estimated at API prices, which a subscriber does not pay", "API 가격 기준 추정치이며 구독자가 내는 금액이 아님")}
	if c.AtLeast {
		notes = append(notes, l.T("the transcript counts too few tokens", "트랜스크립트가 토큰을 적게 셈"))
	}
	if c.Rough {
		notes = append(notes, l.T("rough, from each model's sums", "모델별 합계로 계산한 대략적인 값"))
	}
	if len(c.Unpriced) > 0 {
		notes = append(notes, l.T("no price for ", "가격 없음: ")+term.Line(strings.Join(c.Unpriced, ", ")))
	}
	if c.Dollars == 0 {
		return notes[len(notes)-1]
	}
	return c.String() + " (" + strings.Join(notes, "; ") + ")"
}

// CostNotes says what kind of figure a cost is, and what its marks mean. Show them once, for the sum of all that is shown.
func CostNotes(l lang.Language, total price.Cost) []string {
	notes := []string{l.T("Cost is an estimate at API prices, which a subscriber does not pay.", "비용은 API 가격 기준 추정치이며, 구독자가 내는 금액이 아닙니다.")}
	if total.AtLeast {
		notes = append(notes, l.T("≥ marks a floor: some transcripts count too few tokens.", "≥는 최솟값입니다. 일부 트랜스크립트는 토큰을 적게 셉니다."))
	}
	if total.Rough {
		notes = append(notes, l.T("~ marks a rough figure: some entries have only each model's sums.", "~는 대략적인 값입니다. 일부 기록에는 모델별 합계만 있습니다."))
	}
	if len(total.Unpriced) > 0 {
		notes = append(notes, fmt.Sprintf(l.T("Left out for lack of a price: %s.", "가격이 없어 제외됨: %s."), term.Line(strings.Join(total.Unpriced, ", "))))
	}
	return notes
}

// CostFooter is [CostNotes] for a terminal, with how to give a price that is missing.
func (o Options) CostFooter(total price.Cost) (text string) {
	notes := CostNotes(o.Lang, total)
	var model string
	var parts []price.Part
	if len(total.Unpriced) > 0 {
		model, parts = price.Lacking(total.Unpriced[0])
	}
	if len(parts) > 0 {
		notes[len(notes)-1] += o.Lang.T(" To give one:", " 가격을 지정하려면:")
	}
	for _, note := range notes {
		for _, line := range term.Wrap(note, o.Width) {
			text += o.Style.Dim(line) + "\n"
		}
	}
	for _, part := range parts {
		text += indent + "git diary config " + shell.Quote(term.Line("price."+model+"."+string(part))) + " " + part.Unit() + "\n"
	}
	return text
}
