// Package note reads the JSON in which an agent or a script describes a piece of work.
package note

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
)

type input struct {
	Session string `json:"session_id"`
	Project string `json:"project"`
	Cwd     string `json:"cwd"`
	Start   string `json:"session_start"`
	Title   string `json:"title"`
	Text    string `json:"text"`

	Prompts     texts `json:"user_prompts"`
	Created     texts `json:"files_created"`
	Modified    texts `json:"files_modified"`
	Commands    texts `json:"commands_run"`
	Hints       texts `json:"summary_hints"`
	Summary     texts `json:"summary"`
	Encountered texts `json:"errors_encountered"`
	Errors      texts `json:"errors"`
	Categories  texts `json:"categories"`

	Git *struct {
		Branch  string `json:"branch"`
		Commits []struct {
			Hash    string `json:"hash"`
			Message string `json:"message"`
		} `json:"commits"`
	} `json:"git_info"`
	Stats struct {
		Added   int `json:"added"`
		Deleted int `json:"deleted"`
	} `json:"code_stats"`
}

// texts is one string or a list of them.
type texts []string

func (t *texts) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = []byte("[" + string(data) + "]")
	}
	err := json.Unmarshal(data, (*[]string)(t))
	*t = slices.DeleteFunc(*t, func(text string) bool { return strings.TrimSpace(text) == "" })
	return err
}

func parse(text string) (in input, err error) {
	err = json.Unmarshal([]byte(text), &in)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return in, fmt.Errorf("the input is not JSON: line %d: %w", 1+strings.Count(text[:syntax.Offset], "\n"), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return in, fmt.Errorf("%s of the input cannot be a JSON %s", cmp.Or(wrong.Field, "the whole"), wrong.Value)
	}
	if err == nil && len(slices.Concat(in.Prompts, in.Created, in.Modified, in.Commands, in.Hints, in.Summary)) == 0 && in.Text == "" {
		err = errors.New("the input needs one of summary, text, user_prompts, files_created, files_modified or commands_run")
	}
	return in, err
}

// FromJSON returns the draft of a note that was written in dir. What the input
// does not say of git is asked of the repository, as it was at a past time unless that is zero.
func FromJSON(ctx context.Context, paths config.Paths, dir, text string, past time.Time) (diary.Draft, error) {
	in, err := parse(text)
	if err != nil {
		return diary.Draft{}, err
	}
	resolve := func(base, path string) string {
		path = paths.Expand(path)
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(base, path)
	}
	// As a turn, its files are placed in their repositories, whose skip rules and routes then hold.
	turn := &agent.Turn{Cwd: resolve(dir, in.Cwd)}
	for _, path := range in.Created {
		turn.Edits = append(turn.Edits, agent.Edit{Path: resolve(turn.Cwd, path), Change: entry.Created})
	}
	for _, path := range in.Modified {
		turn.Edits = append(turn.Edits, agent.Edit{Path: resolve(turn.Cwd, path), Change: entry.Modified})
	}
	finder := coderepo.NewFinder(paths.Home)
	work := finder.Work(ctx, turn, nil)
	e := &entry.Entry{
		Kind: entry.KindNote, Session: in.Session, Project: in.Project, Title: in.Title, Text: in.Text, Files: work.Files,
		Prompts: in.Prompts, Summary: slices.Concat(in.Hints, in.Summary), Errors: slices.Concat(in.Encountered, in.Errors),
		Categories: in.Categories,
	}
	for _, command := range in.Commands {
		e.Commands = append(e.Commands, entry.Command{Command: command})
	}
	if in.Stats.Added > 0 || in.Stats.Deleted > 0 {
		e.Fields = map[string]any{entry.LinesAddedField: float64(in.Stats.Added), entry.LinesRemovedField: float64(in.Stats.Deleted)}
	}
	if in.Git != nil {
		e.Branch = in.Git.Branch
		for _, commit := range in.Git.Commits {
			e.Commits = append(e.Commits, entry.Commit{Hash: commit.Hash, Subject: commit.Message})
		}
	} else if in.Start != "" && past.IsZero() {
		start, err := parseTime(in.Start)
		if err != nil {
			return diary.Draft{}, err
		}
		e.Commits = finder.CommitsSince(ctx, turn.Cwd, start)
	}
	isBranchGiven := e.Branch != ""
	draft := diary.DraftIn(ctx, paths.Home, turn.Cwd, e)
	if !past.IsZero() && !isBranchGiven {
		e.Branch = finder.BranchAt(ctx, turn.Cwd, past)
	}
	draft.Work = work
	return draft, nil
}

func parseTime(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if when, err := time.ParseInLocation(layout, strings.Replace(strings.TrimSpace(text), " ", "T", 1), time.Local); err == nil {
			return when, nil
		}
	}
	return time.Time{}, fmt.Errorf("session_start is %q, not a time such as 2026-07-01T14:30:00+09:00", text)
}
