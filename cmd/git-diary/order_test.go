package main

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// orderSecond is a second that no route's start comes after.
func orderSecond() time.Time { return time.Now().Add(time.Minute).Truncate(time.Second) }

// orderTurn writes a turn that begins some milliseconds into a second.
func orderTurn(s captureSession, second time.Time, milliseconds int, prompt string) {
	stamp := second.Add(time.Duration(milliseconds) * time.Millisecond).Format(time.RFC3339Nano)
	const line = `{"type":%q,"uuid":%q,"sessionId":%q,"cwd":%q,"timestamp":%q,"message":{%s}}` + "\n"
	s.append(fmt.Sprintf(line, "user", entry.NewID(), s.id, s.m.Dir, stamp, fmt.Sprintf(`"content":%q`, prompt)))
	s.append(fmt.Sprintf(line, "assistant", entry.NewID(), s.id, s.m.Dir, stamp, `"content":[{"type":"text","text":"Done"}],"stop_reason":"end_turn"`))
}

func orderTitles(t *testing.T, m sandbox.Machine, flags ...string) (titles []string) {
	t.Helper()
	for _, item := range jsonLines[index.Item](t, m.Diary(append([]string{"export", "--format", "jsonl"}, flags...)...)) {
		titles = append(titles, item.Title)
	}
	return titles
}

func orderSteps(count int) (titles []string) {
	for i := range count {
		titles = append(titles, fmt.Sprint("step ", i))
	}
	return titles
}

func TestEntriesOfOneSecondKeepTheirOrder(t *testing.T) {
	t.Parallel()
	u := newReportUser(t)
	want := orderSteps(8)
	var entries []*entry.Entry
	for _, title := range want {
		entries = append(entries, &entry.Entry{Time: reportTime("07-01 09:00"), Title: title})
	}
	entries[1].Text = "the password is zebracorn"
	u.record(entries[:5]...)
	assert.Equal(t, want[:5], orderTitles(t, u.Machine))
	u.record(entries[5:]...)
	u.record(entries[2], entries[0])
	assert.Equal(t, want, orderTitles(t, u.Machine), "after amends")

	for _, command := range [][]string{{"reindex"}, {"scrub", "--yes"}, {"encrypt", "--yes"}} {
		u.Stdin("zebracorn").Diary(command...)
		assert.Equal(t, want, orderTitles(t, u.Machine), command)
	}
	u.Diary("delete", "--last", "--yes")
	assert.Equal(t, want[:7], orderTitles(t, u.Machine))
}

func TestOneSecondInTwoDiariesKeepsItsOrder(t *testing.T) {
	t.Parallel()
	shop := newSyncHost(t).found("alice")
	blog := shop.Project("../blog")
	sessions := []captureSession{newCaptureSession(t, shop), newCaptureSession(t, blog)}
	second, want := orderSecond(), orderSteps(8)
	for i, prompt := range want {
		orderTurn(sessions[i%2], second, 10+i, prompt)
	}
	for _, s := range slices.Backward(sessions) {
		s.hook("Stop")
		shop.Diary("log")
	}
	assert.Len(t, orderTitles(t, shop, "--diary", "team"), 4)
	assert.Equal(t, want, orderTitles(t, shop))
	assert.Contains(t, shop.Diary("search", "3", "--json"), "step 3")
	shop.Diary("reindex")
	assert.Equal(t, want, orderTitles(t, shop))

	blog.Diary("team", "share", "--past", "--yes")
	copied := slices.DeleteFunc(orderTitles(t, shop, "--diary", "team"), func(title string) bool { return slices.Index(want, title)%2 == 0 })
	assert.Equal(t, []string{"step 1", "step 3", "step 5", "step 7"}, copied)
}

func TestOneSecondOnTwoMachinesKeepsItsOrder(t *testing.T) {
	t.Parallel()
	desk, laptop := syncTwoMachines(newSyncHost(t))
	sessions := []captureSession{newCaptureSession(t, desk.Project("shop")), newCaptureSession(t, laptop.Project("shop"))}
	second, want := orderSecond(), orderSteps(6)
	for i, prompt := range want {
		orderTurn(sessions[i%2], second, 10+i, prompt+map[int]string{1: "\n\n- zebracorn"}[i])
	}
	desk.Diary("backfill")
	laptop.Diary("backfill")
	desk.Diary("sync")
	laptop.Stdin("zebracorn").Diary("scrub", "--yes")
	syncAll(laptop, desk)
	assert.Equal(t, want, orderTitles(t, desk))
	assert.Equal(t, want, orderTitles(t, laptop))
}
