package cursor

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const pathKeys = "path file_path target_directory"

var tools = transcript.Toolbox{
	"Shell": {Does: transcript.Runs, Text: "command", Path: "working_directory cwd"},

	"Write":        {Does: transcript.Writes, Path: pathKeys, Text: "contents content"},
	"StrReplace":   {Does: transcript.Replaces, Path: pathKeys, Old: "old_string", New: "new_string", All: "replace_all"},
	"Edit":         {Does: transcript.Replaces, Path: pathKeys, Old: "old_string", New: "new_string", All: "replace_all"},
	"EditNotebook": {Does: transcript.Replaces, Path: "target_notebook", Old: "old_string", New: "new_string"},
	"Delete":       {Does: transcript.Deletes, Path: pathKeys},
	"ApplyPatch":   {Does: transcript.Patches, Text: "patch input"},

	"Read":                {Does: transcript.Reads, Path: pathKeys},
	"ReadFile":            {Does: transcript.Reads, Path: pathKeys},
	"LS":                  {Does: transcript.Reads, Path: pathKeys},
	"Grep":                {Does: transcript.Reads, Path: pathKeys, Text: "pattern"},
	"rg":                  {Does: transcript.Reads, Path: pathKeys, Text: "pattern"},
	"Glob":                {Does: transcript.Reads, Path: pathKeys, Text: "glob_pattern"},
	"SemanticSearch":      {Does: transcript.Reads, Text: "query"},
	"SearchConversations": {Does: transcript.Reads, Text: "query"},
	"WebSearch":           {Does: transcript.Reads, Text: "search_term query"},
	"WebFetch":            {Does: transcript.Reads, Text: "url"},
	"FetchMcpResource":    {Does: transcript.Reads, Text: "uri"},

	"Task":        {Does: transcript.Delegates, Name: "subagent_type", Text: "prompt description"},
	"Subagent":    {Does: transcript.Delegates, Name: "subagent_type", Text: "prompt description"},
	"CreatePlan":  {Does: transcript.Plans, Text: "plan"},
	"TodoWrite":   {Does: transcript.ListsTasks},
	"AskQuestion": {Does: transcript.Asks},

	"ReadLints":     {Does: transcript.Loads},
	"GenerateImage": {Does: transcript.Loads},

	"Await":             {Does: transcript.KeepsHouse},
	"AwaitShell":        {Does: transcript.KeepsHouse},
	"GetMcpTools":       {Does: transcript.KeepsHouse},
	"GetDynamicTools":   {Does: transcript.KeepsHouse},
	"ListMcpResources":  {Does: transcript.KeepsHouse},
	"SwitchMode":        {Does: transcript.KeepsHouse},
	"UpdateCurrentStep": {Does: transcript.KeepsHouse},
}

func edits(does transcript.Action) bool {
	return does == transcript.Writes || does == transcript.Replaces || does == transcript.Deletes || does == transcript.Patches
}

func patchIn(input jsonl.Value) string {
	return cmp.Or(input.Get("patch").Text(), input.Get("input").Text(), input.Text())
}

// unwrapped returns the tool that a call goes to: an MCP server's, or one of Cursor's own that it loads on demand.
func unwrapped(tool string, input jsonl.Value) (string, jsonl.Value) {
	if tool != "CallMcpTool" && tool != "CallDynamicTool" {
		return tool, input
	}
	server := cmp.Or(input.Get("server").Text(), input.Get("namespace").Text())
	tool, input = input.Get("toolName").Text(), decoded(input.Get("arguments"))
	if server == name {
		return tool, input
	}
	return "mcp__" + strings.TrimPrefix(server, "user-") + "__" + tool, input
}

// todos is a session's list of tasks.
type todos []todo

type todo struct {
	ID      string `json:"id"`
	Content string `json:"content"`
	Status  string `json:"status"`
}

// write applies a call, which may name only the items that change, and returns the whole list.
func (list *todos) write(input jsonl.Value) jsonl.Value {
	if !input.Get("merge").Bool() {
		*list = todos{}
	}
	for _, item := range input.Get("todos").Items() {
		next := todo{item.Get("id").Text(), item.Get("content").Text(), item.Get("status").Text()}
		i := slices.IndexFunc(*list, func(old todo) bool { return old.ID == next.ID && old.ID != "" })
		if i < 0 {
			*list = append(*list, next)
			continue
		}
		old := &(*list)[i]
		old.Content, old.Status = cmp.Or(next.Content, old.Content), cmp.Or(next.Status, old.Status)
	}
	text, _ := json.Marshal(map[string]todos{"todos": *list}) // it holds only texts
	return jsonl.Parse(text).Get("todos")
}
