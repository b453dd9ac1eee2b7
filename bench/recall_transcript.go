//go:build unix

package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

type object = map[string]any

type dialogSession struct {
	ID           int
	Time, Branch string
	// Lines are texts, which are prompt and reply by turns, and between the two the objects of a dialogStep.
	Lines []json.RawMessage
}

// dialogStep is one thing that the agent does before it replies.
type dialogStep struct {
	Say, Plan, Commit string
	Run, Output       string
	Exit              int
	Edit, Old, New    string
}

// transcript is a dialog's session in Claude Code's format. The same session gives the same bytes, so that ties rank alike in each run.
type transcript struct {
	session, folder, branch string
	now                     time.Time
	text                    []byte
	parent                  any // the last line's uuid
	turns                   int
}

// sessionID begins with the session's number, so that a miss is easy to look up.
func sessionID(number int) string { return fmt.Sprintf("%04d0000-0000-4000-8000-000000000000", number) }

func writeTranscript(dir, project string, s dialogSession) *transcript {
	t := &transcript{
		session: sessionID(s.ID), folder: "/home/dev/" + project, branch: cmp.Or(s.Branch, "main"),
		now: must(time.Parse("3:04 pm on 2 January, 2006", s.Time)),
	}
	isAsked := false
	for _, line := range s.Lines {
		var text string
		switch {
		case json.Unmarshal(line, &text) != nil:
			var step dialogStep
			check(json.Unmarshal(line, &step))
			t.take(step)
		case isAsked:
			t.respond(object{"type": "text", "text": text}, "end_turn")
			isAsked = false
		default:
			t.line("user", object{"message": object{"role": "user", "content": text}})
			t.turns++
			isAsked = true
		}
	}
	file := filepath.Join(dir, "projects", strings.ReplaceAll(t.folder, "/", "-"), t.session+".jsonl")
	check(os.MkdirAll(filepath.Dir(file), 0o700))
	check(os.WriteFile(file, t.text, 0o600))
	check(os.Chtimes(file, t.now, t.now)) // or a last prompt without a reply would count as still running
	return t
}

func (t *transcript) take(s dialogStep) {
	switch {
	case s.Say != "":
		t.respond(object{"type": "text", "text": s.Say}, "tool_use")
	case s.Plan != "":
		t.call("ExitPlanMode", object{"plan": s.Plan}, "User has approved your plan.", false)
	case s.Commit != "":
		subject, _, _ := strings.Cut(s.Commit, "\n")
		t.take(dialogStep{
			Run:    "git add -A && git commit -m \"$(cat <<'EOF'\n" + s.Commit + "\nEOF\n)\"",
			Output: fmt.Sprintf("[%s %.7s] %s\n 2 files changed, 14 insertions(+), 3 deletions(-)", t.branch, t.nextID(), subject),
		})
	case s.Exit != 0:
		t.call("Bash", object{"command": s.Run}, fmt.Sprintf("Exit code %d\n%s", s.Exit, s.Output), true)
	case s.Run != "":
		t.call("Bash", object{"command": s.Run}, s.Output, false)
	case s.Old == "":
		file := path.Join(t.folder, s.Edit)
		t.call("Write", object{"file_path": file, "content": s.New + "\n"}, "File created successfully at: "+file, false)
	default:
		file := path.Join(t.folder, s.Edit)
		t.call("Edit", object{"file_path": file, "old_string": s.Old, "new_string": s.New}, "The file "+file+" has been updated successfully.", false)
	}
}

func (t *transcript) call(tool string, input object, output string, failed bool) {
	id := "toolu_" + t.nextID()
	t.respond(object{"type": "tool_use", "id": id, "name": tool, "input": input}, "tool_use")
	result := object{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
	t.line("user", object{"message": object{"role": "user", "content": []object{result}}})
}

func (t *transcript) respond(block object, stop string) {
	t.line("assistant", object{"message": object{
		"id": "msg_" + t.nextID(), "type": "message", "role": "assistant", "model": "claude-opus-4-5-20251101",
		"content": []object{block}, "stop_reason": stop,
	}})
}

func (t *transcript) line(kind string, members object) {
	id := t.nextID()
	members["type"], members["uuid"], members["parentUuid"] = kind, id, t.parent
	members["sessionId"], members["cwd"], members["gitBranch"] = t.session, t.folder, t.branch
	members["version"], members["timestamp"] = "2.1.34", t.now.Format("2006-01-02T15:04:05.000Z")
	t.text = append(append(t.text, must(json.Marshal(members))...), '\n')
	t.parent, t.now = id, t.now.Add(10*time.Second)
}

// nextID is the uuid of the line that comes next.
func (t *transcript) nextID() string {
	sum := sha256.Sum256(fmt.Append(nil, t.session, t.now.Unix()))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
