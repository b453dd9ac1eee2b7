package notion

import (
	"fmt"
	"strings"
)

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
