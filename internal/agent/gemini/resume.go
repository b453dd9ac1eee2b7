package gemini

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// rootMarker is the file that says which project a folder of Gemini CLI's belongs to.
const rootMarker = ".project_root"

// opens holds only in the folder where a session began.
func opens(session, dir string) bool {
	return projectRoot(session, readHeader(session).projectHash) == dir
}

func rebuild(home string, c *agent.Conversation) (string, []agent.NewFile) {
	session, start := agent.NewUUID(), c.TimeOf(0)
	lines := []agent.Object{{
		"sessionId": session, "projectHash": hashOf(c.Dir), "startTime": start, "lastUpdated": c.TimeOf(len(c.Messages)), "kind": "main",
	}}
	for i, m := range c.Messages {
		line := agent.Object{"id": agent.CopyID(), "timestamp": c.TimeOf(i), "type": "gemini", "content": m.Text}
		switch m.Role {
		case agent.User:
			// Gemini CLI drops a message that begins like one of its commands or remarks.
			if transcript.HasPrefix(m.Text, "/", "?", "<") {
				m.Text = "Prompt: " + m.Text
			}
			line["type"], line["content"] = "user", []agent.Object{{"text": m.Text}}
		case agent.Shell:
			line["content"], line["toolCalls"] = "", []agent.Object{shellCall(m, c.TimeOf(i))}
		case agent.Assistant:
		}
		lines = append(lines, line)
	}
	folder, files := projectFolder(userDir(home), c.Dir)
	base := prefix + strings.ReplaceAll(start[:len("2006-01-02T15:04")], ":", "-") + "-" + session[:8] + ".jsonl"
	return session, append(files, agent.NewFile{Path: filepath.Join(folder, chats, base), Data: agent.Lines(lines)})
}

func shellCall(m agent.Message, at string) agent.Object {
	const tool = "run_shell_command"
	id, output := agent.CopyID(), "Output: "+m.Output
	if m.Exit != 0 {
		output += fmt.Sprintf("\nExit Code: %d", m.Exit)
	}
	return agent.Object{
		"id": id, "name": tool, "args": agent.Object{"command": m.Text}, "status": "success", "timestamp": at,
		"displayName": "Shell", "description": m.Text, "resultDisplay": m.Output,
		"result": []agent.Object{{"functionResponse": agent.Object{"id": id, "name": tool, "response": agent.Object{"output": output}}}},
	}
}

// projectFolder returns where Gemini CLI looks for a project's sessions. For a new project
// it also returns the marker by which Gemini CLI will put that folder in its registry itself.
func projectFolder(own, dir string) (folder string, marker []agent.NewFile) {
	projects, root := filepath.Join(own, "tmp"), dir
	if runtime.GOOS == "windows" {
		root = strings.ToLower(dir)
	}
	ownerOf := func(folder string) string {
		text, _ := os.ReadFile(filepath.Join(folder, rootMarker)) // without one it has no owner
		return strings.TrimSpace(string(text))
	}
	mayOwn := func(name string) bool {
		isOthers := func(owner string) bool { return owner != "" && owner != root }
		return !isOthers(ownerOf(filepath.Join(projects, name))) && !isOthers(ownerOf(filepath.Join(own, "history", name)))
	}
	var taken []string
	registry, _ := os.ReadFile(filepath.Join(own, "projects.json")) // Gemini CLI too starts anew without it
	for project, name := range jsonl.Parse(registry).Get("projects").Members() {
		if project.Text() == root && transcript.IsName(name.Text()) && mayOwn(name.Text()) {
			return filepath.Join(projects, name.Text()), nil
		}
		taken = append(taken, name.Text())
	}
	for _, name := range new(transcript.Folders).Names(projects, "") {
		if folder := filepath.Join(projects, name); ownerOf(folder) == root {
			return folder, nil
		}
	}
	// An earlier version's folder is copied only into one that is empty.
	if former := filepath.Join(projects, hashOf(dir)); safefile.Exists(former) {
		return former, nil
	}
	name := slug(filepath.Base(dir))
	for n := 1; slices.Contains(taken, name) || !mayOwn(name) || safefile.Exists(filepath.Join(projects, name)); n++ {
		name = fmt.Sprint(slug(filepath.Base(dir)), "-", n)
	}
	folder = filepath.Join(projects, name)
	return folder, []agent.NewFile{{Path: filepath.Join(folder, rootMarker), Data: []byte(root)}}
}

func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if len(words) == 0 {
		return "project"
	}
	return strings.Join(words, "-")
}

// continued returns the session that a transcript was rebuilt from, or "".
func continued(path, _ string) (from string) {
	_ = jsonl.Scan(path, 0, func(line *jsonl.Line) bool { // the read that asks reports a failure
		if agent.IsCopy(line.Get("id").Text()) {
			from = agent.Continued(transcript.Text(line.Get("content")))
		}
		return !line.Get("type").Is("user")
	})
	return from
}
