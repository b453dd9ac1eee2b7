package transcript

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// The words by which MCP servers name their tools and arguments.
const (
	pathKeys = "file_path filePath filepath abs_path absolute_path relative_path pathInProject target_file path file"
	rootKeys = "projectPath project_path project_root"
	oldKeys  = "old_string oldString old_str old_text oldText old_content needle"
	newKeys  = "new_string newString new_str new_text newText new_content repl replacement"
	textKeys = "content contents text file_text body code_edit"
	allKeys  = "replace_all replaceAll allow_multiple_occurrences"
	// With one of these, a path is on some other machine or in a service.
	remoteKeys = "owner repo repository project_id projectId bucket url host hostname connection connectionId " +
		"container container_id sandbox_id sandboxId pod vault branch"

	editVerbs = "write edit multiedit create replace insert append overwrite patch update delete remove move rename"
	readVerbs = "read view cat get list ls find search grep glob tree"
	fileNouns = "file files dir directory symbol symbols lines line block regex pattern str"
)

// MCP makes a call of an MCP tool an edit, a read or a tool's step, by its name and
// the shape of its input. Relative paths start from dir.
func (d *Draft) MCP(call *Call, input jsonl.Value, dir, output string, failed bool) {
	tool := mcpTool{input: input, dir: dir, words: wordsOf(call.Name)}
	if root := firstOf(input, rootKeys).Text(); root != "" {
		tool.dir = Resolve(dir, root)
	}
	isLocal := !firstOf(input, remoteKeys).Exists()
	edits := isLocal && tool.does(editVerbs) && !firstOf(input, "dryRun dry_run").Bool()
	failed = failed || edits && isApology(output)
	switch path := tool.path(pathKeys); {
	case edits && !failed && d.mcpEdit(call, tool, output):
	case edits && failed && path != "" && (tool.isAboutFiles() || len(tool.swaps()) > 0):
		d.NotEdited(call, path, output)
	case isLocal && !tool.does(editVerbs) && tool.does(readVerbs) && tool.isAboutFiles():
		query := firstOf(input, "pattern query regex substring_pattern searchText name_path name_path_pattern file_mask").Text()
		call.Step = entry.Step{Type: entry.StepRead, Path: path}
		call.Step.Input, call.Step.Flaw = d.Output(cmp.Or(query, strings.Join(input.Get("paths").Texts(), "\n")))
		if failed {
			d.Returned(call, output, true)
		}
	default:
		d.Tool(call, input)
		d.Returned(call, output, failed)
	}
}

// mcpEdit reports whether the input has the shape of an edit, and if so notes it.
func (d *Draft) mcpEdit(call *Call, tool mcpTool, output string) bool {
	path, text, swaps := tool.path(pathKeys), firstOf(tool.input, textKeys), tool.swaps()
	from, to := tool.path("source source_path old_path"), tool.path("destination destination_path new_path")
	switch {
	case tool.does("move rename") && tool.does("file") && from != "" && to != "":
		d.Edited(call, agent.Edit{Path: from, Change: entry.Deleted}, agent.Edit{Path: to, Change: entry.Created, From: from})
	case path == "":
		return false
	case len(swaps) > 0 && (tool.input.Get("regex").Exists() || tool.input.Get("mode").Is("regex")):
		d.Edited(call, Excerpt(path, swaps...))
	case len(swaps) > 0:
		d.Edited(call, d.Swapped(call, path, swaps...))
	case !tool.isAboutFiles():
		return false
	case text.IsText() && tool.writesWhole():
		if _, known := d.TextBefore(call, path); !known && tool.hasCreated(output) {
			d.Edited(call, d.Rewrite(call, path, entry.Created, "", text.Text()))
		} else {
			d.Edited(call, d.Overwrite(call, path, text.Text()))
		}
	case text.IsText(), tool.does("delete") && tool.does("lines"):
		d.Edited(call, Excerpt(path, Swap{New: text.Text()}))
	case tool.does("delete remove") && tool.does("file"):
		d.Edited(call, agent.Edit{Path: path, Change: entry.Deleted, Flaw: entry.Excerpt})
	default:
		return false
	}
	return true
}

type mcpTool struct {
	input jsonl.Value
	dir   string
	words []string // of its name, in lower case
}

// wordsOf splits a tool's name, without its server's if that is set apart.
func wordsOf(name string) []string {
	if i := strings.LastIndex(name, "__"); i >= 0 {
		name = name[i+2:]
	}
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// does reports whether the tool's name has any of the words.
func (t mcpTool) does(words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return slices.Contains(t.words, word) })
}

// isAboutFiles tells a file's path from that of a page, a key or a route.
func (t mcpTool) isAboutFiles() bool {
	hasPath := firstOf(t.input, pathKeys).IsText() || t.input.Get("paths").IsList()
	isPlain := firstOf(t.input, "file_path abs_path absolute_path relative_path pathInProject").IsText()
	return hasPath && t.does(fileNouns) || isPlain && (len(t.words) == 1 || t.does(editVerbs) && t.does("content"))
}

func (t mcpTool) writesWhole() bool {
	isPart := t.does("append insert edit patch symbol line lines block") || t.input.Get("mode").Is("append") || t.input.Get("append").Bool()
	return !isPart && t.does("write create overwrite replace")
}

func (t mcpTool) hasCreated(output string) bool {
	output = strings.ToLower(output)
	mayOverwrite := t.input.Get("overwrite").Bool() || strings.Contains(output, "overwr")
	return !mayOverwrite && (t.does("create") || strings.Contains(output, "created "))
}

func (t mcpTool) path(keys string) string {
	path := strings.TrimPrefix(firstOf(t.input, keys).Text(), "file://")
	if path == "" || strings.Contains(path, "://") {
		return ""
	}
	return Resolve(t.dir, path)
}

func (t mcpTool) swaps() (swaps []Swap) {
	add := func(part jsonl.Value) {
		before, after := firstOf(part, oldKeys+" regex"), firstOf(part, newKeys)
		if before.IsText() && after.IsText() {
			all := firstOf(part, allKeys).Bool() || part.Get("expected_replacements").Int() > 1
			swaps = append(swaps, Swap{Old: before.Text(), New: after.Text(), All: all})
		}
	}
	add(t.input)
	for _, part := range t.input.Get("edits").Items() {
		add(part)
	}
	return swaps
}

// isApology reports whether a tool tells of a failure in a result that is not marked as one.
func isApology(output string) bool {
	start := strings.ToLower(strings.TrimSpace(output[:min(len(output), 64)]))
	return HasPrefix(start, "error", "failed", "file not found", "no occurrences", "could not", "couldn't", "cannot")
}

func firstOf(input jsonl.Value, keys string) jsonl.Value {
	for key := range strings.FieldsSeq(keys) {
		if value := input.Get(key); value.Exists() {
			return value
		}
	}
	return jsonl.Value{}
}
