package replay

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

type object = map[string]any

// session is a transcript of Claude Code.
type session struct {
	id, path string
	parent   any // the last line's uuid
	turns    int
}

var notInFolderName = regexp.MustCompile(`[^A-Za-z0-9]`)

// ask begins a turn.
func (s *stage) ask(prompt string) {
	const longSession = 8
	if s.session != nil && s.session.turns == longSession {
		s.endSession()
	}
	if s.session == nil {
		id := entry.NewID()
		s.session = &session{id: id, path: filepath.Join(s.transcripts, "projects", notInFolderName.ReplaceAllString(s.Dir, "-"), id+".jsonl")}
		check(os.MkdirAll(filepath.Dir(s.session.path), 0o700))
		s.hook("SessionStart", object{"source": "startup"})
	}
	s.session.turns++
	s.hook("UserPromptSubmit", object{"prompt": prompt})
	s.line("user", object{"message": object{"role": "user", "content": prompt}, "origin": object{"kind": "human"}})
}

// answer ends a turn.
func (s *stage) answer(reply string) {
	s.respond(object{"type": "text", "text": reply}, "end_turn")
	s.hook("Stop", object{"last_assistant_message": reply})
}

func (s *stage) endSession() {
	if s.session != nil {
		s.hook("SessionEnd", object{"reason": "prompt_input_exit"})
	}
	s.session = nil
}

func (s *stage) hook(event string, payload object) {
	maps.Copy(payload, object{"hook_event_name": event, "session_id": s.session.id, "transcript_path": s.session.path, "cwd": s.Dir})
	must(s.try(string(must(json.Marshal(payload))), "git", "diary", "hook", "claude", "--wait"))
}

func (s *stage) line(kind string, members object) {
	id := entry.NewID()
	maps.Copy(members, object{
		"type": kind, "uuid": id, "parentUuid": s.session.parent, "sessionId": s.session.id, "isSidechain": false, "userType": "external",
		"cwd": s.Dir, "gitBranch": s.branch, "version": "2.1.358", "timestamp": time.Now().UTC().Format("2006-01-02T15:04:05.000Z"),
	})
	s.session.parent = id
	file := must(os.OpenFile(s.session.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer file.Close()
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(members))
}

func (s *stage) respond(block object, stop string) {
	s.line("assistant", object{"requestId": "req_" + entry.NewID(), "message": object{
		"id": "msg_" + entry.NewID(), "type": "message", "role": "assistant", "model": "claude-opus-4-5-20251101", "content": []object{block},
		"stop_reason": stop, "usage": object{"input_tokens": 3, "cache_read_input_tokens": 20_000, "output_tokens": 300},
	}})
}

// call notes the use of a tool around its work.
func (s *stage) call(tool string, input object, work func() (output string, detail object)) {
	id := "toolu_" + entry.NewID()
	s.respond(object{"type": "tool_use", "id": id, "name": tool, "input": input}, "tool_use")
	output, detail := work()
	result := object{"type": "tool_result", "tool_use_id": id, "content": output}
	s.line("user", object{"message": object{"role": "user", "content": []object{result}}, "toolUseResult": detail})
}

func (s *stage) bash(command string) {
	s.call("Bash", object{"command": strings.TrimSuffix(command, "\n")}, func() (string, object) {
		output := s.shell(command)
		return output, object{"stdout": output, "stderr": "", "interrupted": false, "isImage": false}
	})
}

// shell runs a command from a file, since an argument's size is limited.
func (s *stage) shell(command string) string {
	path := filepath.Join(s.outside, "command")
	writeFile(path, "set -e\nPATH="+quote(s.tools())+":$PATH\n"+command+"\n")
	return strings.TrimSpace(must(s.try("", "bash", path)))
}

func (s *stage) write(path string, c change) {
	s.call("Write", object{"file_path": path, "content": c.after}, func() (string, object) {
		writeFile(path, c.after)
		if c.from == "" {
			return "File created successfully at: " + path, object{"type": "create", "filePath": path, "content": c.after, "structuredPatch": []patchHunk{}, "originalFile": nil}
		}
		return updated(path), object{"type": "update", "filePath": path, "content": c.after, "structuredPatch": structuredPatch(c), "originalFile": c.before}
	})
}

// editAll makes an Edit call for each hunk. A new file takes a Write.
func (s *stage) editAll(changes []change) {
	for _, c := range changes {
		path, text := s.absolute(c.to), c.before
		if text == "" {
			s.write(path, c)
			continue
		}
		for _, r := range replacements(c) {
			edit := change{before: text, after: strings.Replace(text, r.old, r.new, 1)}
			s.call("Edit", object{"file_path": path, "old_string": r.old, "new_string": r.new, "replace_all": false}, func() (string, object) {
				writeFile(path, edit.after)
				return updated(path), object{
					"filePath": path, "oldString": r.old, "newString": r.new, "originalFile": edit.before,
					"structuredPatch": structuredPatch(edit), "userModified": false, "replaceAll": false,
				}
			})
			text = edit.after
		}
	}
}

func updated(path string) string {
	return fmt.Sprintf("The file %s has been updated successfully.", path)
}

// structuredPatch shows each leading tab as two spaces, as Claude Code does.
func structuredPatch(c change) []patchHunk {
	items := patch(c)
	for _, item := range items {
		for i, line := range item.Lines {
			text := strings.TrimLeft(line[1:], "\t")
			item.Lines[i] = line[:1] + strings.Repeat("  ", len(line)-1-len(text)) + text
		}
	}
	return items
}
