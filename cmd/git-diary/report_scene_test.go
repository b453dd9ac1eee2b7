package main

import (
	"encoding/csv"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// reportUser is a machine whose diary a test can also write to directly.
type reportUser struct {
	sandbox.Machine
	t     *testing.T
	shelf *diary.Shelf
}

func newReportUser(t *testing.T, flags ...string) reportUser {
	t.Helper()
	// A worker may outlive the test, so its files lie where TestMain cleans up.
	root, err := os.MkdirTemp(os.Getenv("HOME"), "diary-")
	require.NoError(t, err)
	m := sandbox.New(t, "Alice").With("GIT_DIARY_HOME=" + root)
	m.Diary(append([]string{"init", "--no-install"}, flags...)...)
	paths, err := config.Locate(root)
	require.NoError(t, err)
	paths.Home = m.Home
	cfg, err := config.Load(paths)
	require.NoError(t, err)
	shelf := diary.Open(cfg, diary.Options{Version: "test"})
	t.Cleanup(shelf.Close)
	return reportUser{m, t, shelf}
}

// record stores entries, as turns of the project shop unless they say otherwise.
func (u reportUser) record(entries ...*entry.Entry) {
	u.t.Helper()
	var drafts []diary.Draft
	for _, e := range entries {
		if e.ID == "" {
			e.ID = entry.NewID()
		}
		if e.Kind == "" {
			e.Kind = entry.KindTurn
		}
		if e.Project == "" {
			e.Project, e.Origin = "shop", "example.com/acme/shop"
		}
		drafts = append(drafts, diary.Draft{Entry: e, Revise: true})
	}
	_, err := diary.NewRecorder(u.shelf).Record(u.t.Context(), drafts...)
	require.NoError(u.t, err)
}

// reportTime reads a time in UTC, such as "07-01 09:00" of 2026.
func reportTime(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04", "2026-"+text)
	if err != nil {
		panic(err)
	}
	return t
}

func reportFiles(paths ...string) (files []entry.File) {
	for _, path := range paths {
		files = append(files, entry.File{Path: path, Change: entry.Modified, Added: 10, Removed: 2})
	}
	return files
}

func reportRows(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	return rows
}

// reportWeek is two days of work on two projects, and things that no report shows.
func reportWeek() []*entry.Entry {
	return []*entry.Entry{
		{Time: reportTime("07-01 09:00"), End: reportTime("07-01 09:20"), Session: "s1", Prompts: []string{"why is PROMPT1 rounding early?"}},
		{
			Time: reportTime("07-01 09:30"), End: reportTime("07-01 10:00"), Session: "s1", Prompts: []string{"PROMPT2 sort it out"},
			Replies: []string{"I've moved the rounding to REPLY1. Tests pass."}, Files: reportFiles("cart.py"),
			Commands: []entry.Command{{Command: "make COMMAND1"}},
		},
		{
			Time: reportTime("07-02 09:00"), End: reportTime("07-02 10:00"), Session: "s1", Prompts: []string{"PROMPT3 commit both"},
			Files: append(reportFiles("cart.py", "~/OTHER/notes.md"), entry.File{Path: "x.go", Change: entry.Created, Origin: "example.com/OTHER/lib"}),
			Commits: []entry.Commit{
				{Hash: "aaaaaaa111", Subject: "fix: round once"}, {Hash: "bbbbbbb222", Subject: "OTHER bump", Origin: "example.com/OTHER/lib"},
			},
		},
		{
			Time: reportTime("07-02 09:30"), End: reportTime("07-02 10:30"), Session: "s2", Project: "OTHER", Origin: "example.com/OTHER/site",
			Prompts: []string{"now add a footer"}, Files: reportFiles("index.html"),
		},
		{Time: reportTime("07-02 15:00"), Kind: entry.KindWork, Title: "Plan the coupon table", Prompts: []string{"PROMPT4"}},
		{Time: reportTime("07-02 16:00"), Kind: entry.KindTask, Tasks: []entry.Task{{ID: "1", Subject: "Check the VAT rates", Status: "completed"}}},
		{Time: reportTime("07-02 23:00"), Kind: entry.KindJournal, Text: "JOURNAL of a long day"},
		{Time: reportTime("07-02 23:10"), Kind: entry.KindReflection, Text: "PRIVATE thought", Fields: map[string]any{"private": true}},
	}
}
