package describe

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

func TestDoneTakesTheSentenceThatTellsOfAChange(t *testing.T) {
	for reply, want := range map[string][]string{
		"Perfect! I've added a `discount()` function to cart.py. All tests pass.": {"Added a discount() function to cart.py"},
		"Done.\n\nFixed the rounding of VAT, e.g. for refunds.":                   {"Fixed the rounding of VAT, e.g. for refunds"},
		"장바구니에 할인 함수를 추가했습니다. 테스트도 통과합니다.":                                        {"장바구니에 할인 함수를 추가"},
		"I made the following changes:\n- Added a test for the cart":              nil,
		"I fixed it the way that you asked for.":                                  nil,
		"The cart rounds too early. Shall I change that?":                         nil,
		"```\nAdded 214 packages in three seconds\n```":                           nil,
	} {
		assert.Equal(t, want, Done(&entry.Entry{Replies: []string{reply}, Files: []entry.File{{Path: "cart.py"}}}), reply)
	}
	assert.Empty(t, Done(&entry.Entry{Replies: []string{"Added a discount function."}}), "nothing was changed")
}

func TestCompletedLeavesOutWhatAListRepeats(t *testing.T) {
	at := time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC)
	assert.Equal(t, []string{"Write tests"}, Completed(&entry.Entry{Kind: entry.KindTurn, Tasks: []entry.Task{
		{Subject: "Write function", Status: "completed", Time: at},
		{Subject: "Write tests", Status: "in_progress", Time: at},
		{Subject: "Write tests", Status: "completed", Time: at.Add(time.Minute)},
	}}))
}
