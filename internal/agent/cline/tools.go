package cline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// tools has those that take a batch as if they took one item of it: see [batch].
var tools = transcript.Toolbox{
	"run_commands":      {Does: transcript.Runs, Text: "item"},
	"read_files":        {Does: transcript.Reads, Path: "item"},
	"search_codebase":   {Does: transcript.Reads, Text: "item"},
	"fetch_web_content": {Does: transcript.Reads, Text: "item"},

	"editor":          {Does: transcript.Replaces, Path: "path", Old: "old_text", New: "new_text"},
	"apply_patch":     {Does: transcript.Patches, Text: "input"},
	"ask_question":    {Does: transcript.Asks, Text: "question"},
	"skills":          {Does: transcript.Loads},
	"spawn_agent":     {Does: transcript.Delegates, Text: "task"},
	"team_run_task":   {Does: transcript.Delegates, Name: "agentId", Text: "task"},
	"ux_verifier":     {Does: transcript.Delegates},
	"submit_and_exit": {Does: transcript.KeepsHouse},

	"switch_to_act_mode": {Does: transcript.KeepsHouse},
	"team_task":          {Does: transcript.KeepsHouse},
	"team_status":        {Does: transcript.KeepsHouse},
	"team_list_runs":     {Does: transcript.KeepsHouse},
	"team_await_runs":    {Does: transcript.KeepsHouse},
	"team_read_mailbox":  {Does: transcript.KeepsHouse},
	"team_list_outcomes": {Does: transcript.KeepsHouse},
}

func call(d *transcript.Draft, use jsonl.Value, at time.Time) {
	id, tool, input := use.Get("id").Text(), use.Get("name").Text(), use.Get("input")
	if strings.Contains(tool, "__") {
		tool = "mcp__" + tool
	}
	items := batch(tool, input)
	if items == nil {
		tools.Call(d, id, tool, input, at)
	}
	for i, item := range items {
		one, _ := json.Marshal(agent.Object{"item": item}) // it is a text
		tools.Call(d, itemID(id, i), tool, jsonl.Parse(one), at)
	}
}

func itemID(call string, i int) string { return fmt.Sprint(call, "/", i) }

func result(d *transcript.Draft, part jsonl.Value, at time.Time) {
	id, content, failed := part.Get("tool_use_id").Text(), part.Get("content"), part.Get("is_error").Bool()
	if d.Called(id) == nil && d.Called(itemID(id, 0)) == nil {
		return
	}
	d.Touch(at)
	text, report := transcript.Text(content), content
	if content.IsText() {
		report = jsonl.Parse([]byte(text))
	}
	whole := outcome(report, text, failed)
	if call := d.Called(id); call != nil {
		settle(d, call, report, whole)
		return
	}
	var reports []jsonl.Value
	for _, item := range report.Items() {
		reports = append(reports, item)
	}
	for i := 0; d.Called(itemID(id, i)) != nil; i++ {
		call, r := d.Called(itemID(id, i)), whole
		if i < len(reports) && reports[i].Get("success").Exists() {
			r = outcome(reports[i], "", false)
			if call.Command != nil {
				r = ending(d, reports[i])
			}
		}
		tools.Settle(d, call, r)
	}
}

// outcome reads a tool's report, which is JSON for most of Cline's own and for an MCP server's.
func outcome(report jsonl.Value, text string, failed bool) transcript.Result {
	why := report.Get("error").Text()
	r := transcript.Result{
		Output: cmp.Or(why, report.Get("result").Text(), transcript.Text(report.Get("content")), report.Get("text").Text(), text),
		Failed: failed || why != "" || report.Get("isError").Bool(),
	}
	isRefusal := strings.Contains(r.Output, "rejected by the user") || strings.Contains(r.Output, "The user did not answer")
	r.Declined = r.Failed && (isRefusal || strings.Contains(r.Output, "was aborted") || strings.Contains(r.Output, "was interrupted"))
	return r
}

// ending reads the report of one command.
func ending(d *transcript.Draft, report jsonl.Value) transcript.Result {
	why := report.Get("error").Text()
	output := strings.TrimPrefix(report.Get("result").Text(), "["+why+"]")
	r := transcript.Result{Output: strings.Replace(output, "\n[stderr]\n", "\n", 1)}
	code, err := strconv.Atoi(strings.TrimPrefix(why, "Command exited with code "))
	switch {
	case report.Get("success").Bool():
		r.Exit = new(0)
	case err == nil:
		r.Exit = &code
	case strings.Contains(why, "was aborted"):
		d.Done = true // nothing else shows an interrupt
	default:
		d.Fail(why)
	}
	return r
}

func settle(d *transcript.Draft, call *transcript.Call, report jsonl.Value, r transcript.Result) {
	input := call.Input
	switch {
	case call.Settled, r.Failed:
	case call.Name == "editor":
		r.Edits = edited(d, call, r.Output)
	case call.Name == "submit_and_exit":
		d.Reply("", input.Get("summary").Text())
		d.Done = true
	case call.Name == "team_task":
		task(d, input, report)
	}
	tools.Settle(d, call, r)
}

// edited returns nil for a plain replacement.
func edited(d *transcript.Draft, call *transcript.Call, said string) []agent.Edit {
	path, text := transcript.Resolve(d.Cwd, call.Input.Get("path").Text()), call.Input.Get("new_text").Text()
	switch {
	case strings.HasPrefix(said, "File created"):
		return []agent.Edit{d.Rewrite(call, path, entry.Created, "", text)}
	case strings.HasPrefix(said, "Inserted content"):
		return []agent.Edit{transcript.Excerpt(path, transcript.Swap{New: text})}
	}
	if edit, isExact := numbered(path, said); isExact {
		return []agent.Edit{edit}
	}
	return nil
}

// numbered reads the editor's account of a replacement: whole lines such as "-3: text", without those around them.
func numbered(path, said string) (edit agent.Edit, isWhole bool) {
	_, body, _ := strings.Cut(said, "\n```diff\n")
	body, closed := strings.CutSuffix(body, "```")
	edit = agent.Edit{Path: path, Change: entry.Modified, Flaw: entry.Excerpt}
	var rows strings.Builder
	for line := range strings.Lines(body) {
		number, text, _ := strings.Cut(line, ": ")
		if _, err := strconv.Atoi(number); err != nil {
			return edit, false
		}
		rows.WriteString(number[:1] + text)
	}
	edit.Diff = "@@\n" + rows.String()
	transcript.Patch(&edit, edit.Diff)
	return edit, closed && rows.Len() > 0
}

// task notes a change to the team's list.
func task(d *transcript.Draft, input, report jsonl.Value) {
	event := entry.Task{
		ID: report.Get("taskId").Text(), Status: report.Get("status").Text(), Time: d.End, Tool: "team_task",
		Subject: input.Get("title").Text(), Description: input.Get("description").Text(),
		Owner: input.Get("assignee").Text(), BlockedBy: input.Get("dependsOn").Texts(),
	}
	if event.ID == "" {
		return
	}
	if event.Status == "blocked" {
		event.Status = "pending"
	}
	for _, earlier := range d.Tasks {
		if earlier.ID == event.ID {
			event.Subject = cmp.Or(event.Subject, earlier.Subject)
		}
	}
	d.Tasks = append(d.Tasks, event)
}
