package notion

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Outcome is what became of one entry in a push, or in a dry run would.
type Outcome string

// The outcomes.
const (
	Pushed   Outcome = "pushed"
	Replaced Outcome = "replaced" // its old row is in the trash
	Skipped  Outcome = "skipped"  // it had a row
	Changed  Outcome = "changed"  // it had a row, which says something else and was kept
	Unlinked Outcome = "unlinked" // it has a row, but sub-items are off
	Failed   Outcome = "failed"
)

// Result is what a push did.
type Result struct {
	Rows     []RowResult `json:"rows"`
	Withheld int         `json:"withheld"` // by the skip rules, or since the user deleted them
	Warnings []string    `json:"warnings,omitempty"`
	RunDir   string      `json:"artifacts,omitempty"`
	Preview  string      `json:"-"`
}

// RowResult is what became of one entry.
type RowResult struct {
	ID      string  `json:"id"`
	Title   string  `json:"title"`
	Project string  `json:"project,omitempty"`
	Outcome Outcome `json:"outcome"`
	URL     string  `json:"url,omitempty"`
	Error   string  `json:"error,omitempty"`
}

// Count counts the rows with any of the outcomes.
func (r Result) Count(outcomes ...Outcome) (count int) {
	for _, row := range r.Rows {
		if slices.Contains(outcomes, row.Outcome) {
			count++
		}
	}
	return count
}

// finish fails the rows that were not reached.
func (p *push) finish(stop error) (Result, error) {
	err := stop
	p.result.Rows = []RowResult{}
	for _, r := range p.rows {
		result := RowResult{ID: r.ID, Title: r.name(p.lang), Project: r.Project, Outcome: cmp.Or(r.outcome, Failed)}
		if r.page != nil {
			result.URL = r.page.URL
		}
		if r.err != nil && !errors.Is(stop, r.err) { // the cause of a stop is said once
			result.Error = r.err.Error()
		}
		if result.Outcome == Failed && err == nil {
			err = fmt.Errorf("the row of entry %s was refused: %w", r.ID, r.err)
		}
		p.result.Rows = append(p.result.Rows, result)
	}
	return p.result, err
}

// preview shows each row as text: its cells, and the very blocks that a push sends.
func preview(rows []*row, lang string) string {
	var text strings.Builder
	for i, r := range rows {
		if i > 0 {
			text.WriteString("\n")
		}
		fmt.Fprintf(&text, "# %s\n\n", r.name(lang))
		period := r.period()
		if period["end"] != nil {
			period["start"] = fmt.Sprint(period["start"], "..", period["end"])
		}
		for _, cell := range []struct {
			column string
			value  any
		}{
			{colSession, r.Session}, {colPeriod, period["start"]}, {colProject, r.Project}, {colBranch, r.Branch},
			{colGroup, r.Group}, {colPurpose, r.Purpose}, {colStatus, r.Status}, {colPriority, r.Priority},
			{colCategories, strings.Join(r.Categories, ", ")}, {colNextAction, r.NextAction},
			{colBlocked, r.Blocked}, {colBlockReason, r.BlockReason}, {colCarryover, r.Carryover},
			{colFiles, r.fileCount()}, {colCommits, len(r.Commits)}, {colLines, r.LinesAdded + r.LinesRemoved},
			{colSchema, r.Schema}, {"Parent", titles(rows, r.Parent)}, {colDependsOn, titles(rows, r.DependsOn...)},
		} {
			if cell.value != "" && cell.value != false {
				fmt.Fprintf(&text, "%s: %v\n", cell.column, cell.value)
			}
		}
		flatten(&text, fit(r.body(lang, nil)), "")
	}
	return text.String()
}

func titles(rows []*row, ids ...string) string {
	var titles []string
	for _, id := range ids {
		if r := rowByID(rows, id); r != nil {
			titles = append(titles, r.Title)
		}
	}
	return strings.Join(titles, "; ")
}

func flatten(text *strings.Builder, blocks []block, indent string) {
	for _, b := range blocks {
		start := "- "
		switch {
		case b.kind == "callout":
			start = "\n📌 "
		case b.kind == "heading_2":
			start = "\n## "
		case b.checked:
			start = "- [x] "
		case b.kind == "to_do":
			start = "- [ ] "
		}
		text.WriteString(indent + start + strings.ReplaceAll(b.text, "\n", "\n  "+indent) + "\n")
		flatten(text, b.children, indent+"  ")
	}
}
