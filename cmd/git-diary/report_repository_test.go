package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
)

func TestATicketFromACommitByHandHoldsInALaterPeriod(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada")
	c := newLandedChat(t, m.In("shop"))
	c.sh(`git init -qb main; echo "# Shop" > README.md; git add .; git commit -qm Start; git switch -qc tax`)
	c.edit("Charge a tax on orders", "tax")
	c.sh("git add .; git commit -qm 'SHOP-4 Add the tax'")
	c.now = c.now.Add(72 * time.Hour)
	c.edit("Charge a fee for shipping", "fee")
	later := time.Now().AddDate(0, 0, 2).Format(time.DateOnly)
	assert.Contains(t, m.Diary("report", "--from", later, "--to", "2200-01-01"), "- **SHOP-4**: ")
}

func TestATrunkOfAnotherNameIsNoPieceOfWork(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada")
	c := newLandedChat(t, m.In("shop"))
	c.sh(`git init -qb primary; echo "# Shop" > README.md; git add .; git commit -qm Start`)
	c.edit("Add a tax on orders", "tax")
	c.sh("git add .; git commit -qm 'Add the tax'")
	c.edit("Shipping costs too little abroad", "fee")
	c.sh("git add .; git commit -qm 'Fix the shipping fee'")
	assert.Contains(t, m.Diary(landedPeriod("report")...), "Add the tax; Fix the shipping fee (committed")
}

func TestATurnInAnotherProjectTakesNoTicketWithP(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	c := chatOn("main", "07-01 09:00").say("add a stock badge", "Done.", "badge.py").commit("SHOP-5 Add a stock badge").say("add the stock endpoint", "Done.")
	c.last().Files = []entry.File{{Path: "~/api/stock.py", Change: entry.Created, Origin: "example.com/acme/api", Added: 10}}
	u.recordChats(c)
	for _, filter := range []string{"", "-p shop"} {
		assert.Contains(t, u.Diary(strings.Fields("report --month 2026-07 --by ticket --format csv "+filter)...), "SHOP-5,0.33,", filter)
	}
}

func TestWorkThatWasSharedAsASummary(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	chats := []*chat{
		chatOn("main", "07-01 09:00").say("", "", "page.html").commit("WEB-1: Add a footer").say("", "", "login.py").commit("Fix the login crash"),
		chatOn("main", "07-02 09:00").say("", ""),
	}
	for _, c := range chats {
		for _, e := range c.turns {
			e.Prompts, e.Replies, e.Fields = nil, nil, map[string]any{diary.LevelField: "summary"}
		}
	}
	u.recordChats(chats...)
	assert.Equal(t, []string{
		"**WEB-1**: Add a footer (committed, 1 Jul, 1 commit, 20m)", "Fix the login crash (committed, 1 Jul, 1 commit, 20m)", "Investigation and review (2 Jul, 10m)",
	}, bullets(u.Diary("report", "--month", "2026-07")))
}
