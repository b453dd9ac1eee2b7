package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// files never cuts a path: it is what a reader copies.
func (p *page) files(e *entry.Entry) {
	if len(e.Files) == 0 {
		return
	}
	t := p.Lang.T
	p.heading(t("Files", "파일"), p.lineCounts(e))
	table := term.Table{Indent: indent, Columns: []term.Column{
		{Paint: p.Style.Dim}, {Right: true, Paint: p.Style.Green}, {Right: true, Paint: p.Style.Red}, {}, {Paint: p.Style.Dim},
	}}
	korean := map[entry.Change]string{entry.Created: "생성", entry.Modified: "수정", entry.Deleted: "삭제"}
	for _, file := range e.Files {
		var notes []string
		if file.Shell {
			notes = append(notes, t("by a command", "명령어로 변경"))
		}
		if file.Seen {
			notes = append(notes, t("only seen", "감지만 됨"))
		}
		notes = append(notes, Join(":", file.Origin, file.RepoPath))
		change := t(string(file.Change), cmp.Or(korean[file.Change], string(file.Change)))
		table.Row(change, p.signed("+", file.Added), p.signed("−", file.Removed), file.Path, Join(", ", notes...))
	}
	p.text.WriteString(table.String())
}

func (p *page) commands(commands []entry.Command) {
	if len(commands) == 0 {
		return
	}
	p.heading(p.Lang.T("Commands", "명령어"), "")
	hidden := 0
	for _, command := range commands {
		switch {
		case trivial(command):
			hidden++
		case command.Exit == nil:
			p.hang(indent+p.Style.Dim("?")+" ", command.Command)
		case *command.Exit == 0:
			p.hang(indent+p.Style.Green("✓")+" ", command.Command)
		default:
			status := fmt.Sprintf("✗ %s %d", p.Lang.T("exit", "종료 코드"), *command.Exit)
			p.hang(indent+p.Style.Red(status)+"  ", command.Command)
		}
	}
	if hidden > 0 {
		count := p.Lang.Count(hidden, "trivial command", "trivial commands", "단순 명령어 %s개")
		p.line(indent + p.Style.Dim(count+p.Lang.T(" hidden; see --json", " 숨김 (--json 참고)")))
	}
}

func (p *page) commits(commits []entry.Commit) {
	if len(commits) > 0 {
		p.heading(p.Lang.T("Commits", "커밋"), "")
	}
	for _, commit := range commits {
		subject := p.subject(commit)
		if commit.Origin != "" {
			subject += " (" + term.Line(commit.Origin) + ")"
		}
		p.hang(indent+p.Style.Yellow(abbreviate(commit.Hash, shortHash))+" ", subject)
	}
}

// FoldTasks gives each task of an entry once, as the sum of its events, and for each the events that changed its status.
func FoldTasks(events []entry.Task) (tasks []entry.Task, changes [][]entry.Task) {
	keys, byTask := lists.Group(events, func(event entry.Task) string { return cmp.Or(event.ID, " "+event.Subject) })
	changes = make([][]entry.Task, len(keys))
	for i, key := range keys {
		t := entry.Task{ID: byTask[key][0].ID, Metadata: map[string]any{}}
		for _, event := range byTask[key] {
			if event.Status != "" && event.Status != t.Status {
				t.Status, changes[i] = event.Status, append(changes[i], event)
			}
			t.Subject = cmp.Or(event.Subject, t.Subject)
			t.Description = cmp.Or(event.Description, t.Description)
			t.ActiveForm = cmp.Or(event.ActiveForm, t.ActiveForm)
			t.Owner = cmp.Or(event.Owner, t.Owner)
			t.Blocks = append(t.Blocks, event.Blocks...)
			t.BlockedBy = append(t.BlockedBy, event.BlockedBy...)
			maps.Copy(t.Metadata, event.Metadata)
		}
		tasks = append(tasks, t)
	}
	return tasks, changes
}

func (p *page) tasks(events []entry.Task) {
	t := p.Lang.T
	if len(events) > 0 {
		p.heading(t("Tasks", "할 일"), "")
	}
	tasks, changes := FoldTasks(events)
	for i, task := range tasks {
		p.hang(indent+p.TaskSymbol(task.Status)+" ", TaskName(task))
		p.facts(indent+indent, append([]fact{
			{t("Status", "상태"), p.history(changes[i])},
			{t("Description", "설명"), task.Description},
			{t("While active", "진행 표시"), task.ActiveForm},
			{t("Owner", "담당"), task.Owner},
			{t("Blocks", "후행 작업"), strings.Join(task.Blocks, ", ")},
			{t("Blocked by", "선행 작업"), strings.Join(task.BlockedBy, ", ")},
		}, fieldFacts(task.Metadata)...))
	}
}

func (p *page) history(changes []entry.Task) string {
	steps := make([]string, len(changes))
	for i, event := range changes {
		steps[i] = p.TaskStatus(event.Status)
		if !event.Time.IsZero() {
			steps[i] += " " + event.Time.Local().Format(time.TimeOnly)
		}
	}
	return strings.Join(steps, " → ")
}

func (p *page) tokens(models []entry.Tokens) {
	if len(models) == 0 {
		return
	}
	t, number := p.Lang.T, p.Lang.Number
	p.heading(t("Tokens", "토큰"), "")
	table := term.Table{Style: p.Style, Indent: indent, Width: p.Width, Columns: []term.Column{
		{Header: t("Model", "모델")},
		{Header: t("Input", "입력"), Right: true},
		{Header: t("Cache read", "캐시 읽기"), Right: true},
		{Header: t("Cache write", "캐시 쓰기"), Right: true},
		{Header: t("Output", "출력"), Right: true},
	}}
	row := func(use entry.Tokens) {
		table.Row(use.Model, number(use.Input), number(use.CacheRead), number(use.CacheWrite), number(use.Output))
	}
	total := entry.Tokens{Model: t("Total", "합계")}
	for _, use := range models {
		row(use)
		total.Add(use)
	}
	if len(models) > 1 {
		row(total)
	}
	p.text.WriteString(table.String())
}

// longestTrivial spares the parser scripts that are worth showing for their size alone.
const longestTrivial = 1000

// trivial reports whether a command only looked around, and did not fail.
func trivial(c entry.Command) bool {
	if c.Exit != nil && *c.Exit != 0 {
		return false
	}
	words := loneCommand(c.Command)
	if len(words) == 0 {
		return false
	}
	switch words[0] {
	case "cat", "ls", "pwd", "echo", "cd", "which", "type", "file", "head", "tail", "wc", "clear":
		return true
	case "grep":
		return len(words) > 1 && strings.HasPrefix(words[1], "-r")
	case "find":
		return slices.Contains(words, "-name") && !slices.ContainsFunc(words, findActs)
	}
	return false
}

func findActs(word string) bool {
	return slices.ContainsFunc([]string{"-delete", "-exec", "-ok", "-fprint", "-fls"}, func(action string) bool {
		return strings.HasPrefix(word, action)
	})
}

// loneCommand returns the words of a script that runs one program and nothing
// else: no list, pipe, redirection, assignment or substitution.
func loneCommand(script string) (words []string) {
	if len(script) > longestTrivial || strings.ContainsAny(script, "(`") || strings.Contains(script, "${") {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	statement := file.Stmts[0]
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || len(statement.Redirs) > 0 || statement.Background {
		return nil
	}
	unquote := strings.NewReplacer(`"`, "", "'", "", `\`, "")
	for _, word := range call.Args {
		words = append(words, unquote.Replace(script[word.Pos().Offset():word.End().Offset()]))
	}
	return words
}
