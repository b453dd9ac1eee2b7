package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
)

const maxCategories = 10

func readTask(f fields, index, count int) draft {
	d := draft{entry: readEntry(f), details: readColumns(f), parent: noParent}
	d.details.Index = index
	readBody(f, &d.details)
	if d.isVerification() {
		d.details.Outputs = lists.Union(d.details.Verification, d.details.Outputs...)
	}

	key := "parent_index"
	if _, present := f.object[key]; !present {
		key = "parent_task_index"
	}
	if parent, ok := f.index(key, f.at(key), count); ok && parent != index {
		d.parent = parent
	}
	for i, item := range f.items("depends_on_indices") {
		if target, ok := f.index(fmt.Sprintf("depends_on_indices[%d]", i), item, count); ok && target != index {
			d.dependsOn = append(d.dependsOn, target)
		}
	}
	return d
}

func readEntry(f fields) entry.Entry {
	e := entry.Entry{
		Kind:       entry.KindWork,
		Project:    f.text("project"),
		Text:       f.first("summary.intro", "body_intro"),
		Summary:    f.list("summary.outcomes", "summary.outcome", "summary_hints", "outcome"),
		Prompts:    f.list("appendix.user_prompts", "user_prompts"),
		Errors:     f.list("appendix.errors", "errors", "errors_encountered"),
		Categories: f.list("categories"),
	}
	faults := len(f.faults)
	e.Title = f.text("title")
	if clip.OneLine(e.Title) == "" && len(f.faults) == faults {
		f.fail("title", "is missing or blank; every task needs one")
	}
	if _, isSection := f.at("summary").(map[string]any); !isSection {
		e.Summary = lists.Union(f.list("summary"), e.Summary...)
	}
	if slices.Contains([]string{"unknown", "<cwd folder name>", "cwd folder name"}, strings.ToLower(e.Project)) {
		e.Project = ""
	}
	e.Categories = e.Categories[:min(len(e.Categories), maxCategories)]
	for _, path := range f.list("appendix.files_modified", "files_modified") {
		e.Files = append(e.Files, entry.File{Path: path, Change: entry.Modified})
	}
	for _, path := range f.list("appendix.files_created", "files_created") {
		e.Files = append(e.Files, entry.File{Path: path, Change: entry.Created})
	}
	for _, command := range f.list("appendix.commands_run", "commands_run") {
		e.Commands = append(e.Commands, entry.Command{Command: command})
	}
	return e
}

func readColumns(f fields) Details {
	d := Details{
		Status:      f.text("status"),
		Purpose:     Purpose(f.text("purpose")),
		Priority:    readPriority(f),
		Group:       f.text("task_group"),
		Blocked:     f.flag("blocked"),
		BlockReason: f.first("block_reason"),
		Carryover:   f.flag("carryover"),
	}
	if d.Status != "" && !slices.Contains(Statuses(), d.Status) {
		f.fail("status", "is %q; it should be one of %s", d.Status, strings.Join(Statuses(), ", "))
	}
	if actions := withoutPlaceholders(f.list("next_action", "next_actions", "next_steps")); len(actions) > 0 {
		d.NextAction = actions[0]
	}
	d.PeriodStart, d.PeriodEnd = readPeriod(f)
	return d
}

func readBody(f fields, d *Details) {
	d.Verification = f.list("summary.verification", "verification")
	d.Remaining = withoutPlaceholders(f.list("summary.remaining", "remaining_work"))
	d.Decisions = f.list("decisions")
	d.Risks = f.list("risks", "cautions", "errors", "errors_encountered")
	d.NextActions = withoutPlaceholders(f.list("next_actions", "next_steps", "next_action"))
	d.Support = withoutPlaceholders(f.list("support_needed"))
	d.Context = f.first("work.context", "work_context", "context")
	d.Scope = f.first("work.scope", "work_scope", "scope")
	d.Approach = f.first("work.approach", "approach")
	d.State = cmp.Or(f.first("work.state", "work_state", "outcome"), d.Status)
	d.Highlights = f.list("work.highlights", "impact")
	d.Changes = f.list("appendix.key_changes", "key_changes", "code_change_highlights", "code_changes")
	d.Notes = f.list("appendix.implementation_notes", "implementation_notes")
	d.Outputs = f.list("appendix.prompt_outputs", "prompt_outputs", "test_results", "validation_results", "findings",
		"appendix.verification_artifacts", "verification_artifacts")
	d.CommitHashes = f.list("appendix.commit_hashes", "commit_hashes")
	d.Artifacts = readArtifacts(f, "appendix.artifacts")
	if len(d.Artifacts) == 0 {
		d.Artifacts = readArtifacts(f, "artifacts")
	}
}

func readPriority(f fields) string {
	given := f.text("priority")
	for i, word := range []string{"critical", "high", "medium", "low"} {
		if strings.EqualFold(given, word) || strings.EqualFold(given, Priorities()[i]) {
			return Priorities()[i]
		}
	}
	if given != "" {
		f.fail("priority", "is %q; it should be P0, P1, P2 or P3", given)
	}
	return ""
}

func readPeriod(f fields) (start, end string) {
	if _, isObject := f.at("work_period").(map[string]any); isObject {
		start, end = f.first("work_period.start", "work_period.date"), f.text("work_period.end")
	} else {
		start, end, _ = strings.Cut(f.text("work_period"), "..")
	}
	day := func(text string) string {
		text = strings.TrimSpace(text)
		day := text[:min(len(text), len(time.DateOnly))]
		if _, err := time.Parse(time.DateOnly, day); err != nil && text != "" {
			f.fail("work_period", "has the date %q; write it as YYYY-MM-DD", text)
		}
		return day
	}
	return day(start), day(end)
}

func readArtifacts(f fields, path string) []Artifact {
	var artifacts []Artifact
	for i, item := range f.items(path) {
		name := fmt.Sprintf("%s[%d]", path, i)
		var artifact Artifact
		if object, ok := item.(map[string]any); ok {
			inner := fields{object: object, prefix: f.prefix + name + ".", findings: f.findings}
			artifact = Artifact{Kind: inner.text("kind"), Path: inner.text("path"), Summary: inner.text("summary"), SHA256: inner.first("sha256", "hash")}
			if artifact.Path == "" && len(object) > 0 {
				inner.fail("path", "is missing; every artifact needs one")
			}
		} else {
			artifact.Path = f.scalar(name, item)
		}
		if artifact.Path != "" {
			artifacts = append(artifacts, artifact)
		}
	}
	return artifacts
}

// withoutPlaceholders drops the items that only say that there is nothing to say.
func withoutPlaceholders(items []string) []string {
	return slices.DeleteFunc(items, func(item string) bool {
		item = strings.ToLower(strings.Trim(clip.OneLine(item), ". "))
		switch item {
		case "", "none", "n/a", "na", "없음", "해당 없음", "후속 조치 없음", "추가 조치 없음":
			return true
		}
		openings := []string{"no follow-up needed", "no follow up needed", "no further action", "no action needed", "not needed"}
		return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(item, opening) })
	})
}

// isVerification reports whether checking something is the task's own result.
func (d draft) isVerification() bool {
	labels := strings.ToLower(strings.Join(append([]string{d.details.Status, d.details.Purpose, d.details.Group}, d.entry.Categories...), " "))
	words := []string{"test", "qa", "verify", "verification", "validation", "review", "검증", "테스트", "테스터"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(labels, word) })
}
