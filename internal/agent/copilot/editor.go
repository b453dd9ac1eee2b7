package copilot

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// VS Code keeps a transcript as workspaceStorage/HASH/GitHub.copilot-chat/transcripts/SESSION.jsonl.
const (
	editorFolder      = "GitHub.copilot-chat"
	editorTranscripts = "transcripts"
)

func isEditors(path string) bool {
	return strings.Contains(strings.ToLower(strings.ReplaceAll(path, `\`, "/")), "/github.copilot-chat/transcripts/")
}

func editorStorages(home string) (storages []string) {
	configs := []string{filepath.Join(home, ".config")}
	switch moved := os.Getenv("XDG_CONFIG_HOME"); {
	case runtime.GOOS == "darwin":
		configs[0] = filepath.Join(home, "Library", "Application Support")
	case runtime.GOOS == "windows":
		configs[0] = cmp.Or(os.Getenv("APPDATA"), filepath.Join(home, "AppData", "Roaming"))
	case moved != "":
		configs = slices.Compact(append(configs, filepath.Clean(moved)))
	}
	editors := []string{filepath.Join(home, ".vscode-server", "data"), filepath.Join(home, ".vscode-server-insiders", "data")}
	for _, config := range configs {
		editors = append(editors, filepath.Join(config, "Code"), filepath.Join(config, "Code - Insiders"))
	}
	for _, editor := range editors {
		storages = append(storages, filepath.Join(editor, "User", "workspaceStorage"))
	}
	return storages
}

// editorCwd returns the folder that a transcript's window had open: of several, the first.
func editorCwd(file string) string {
	workspace := install.Settings{Path: filepath.Join(file, "..", "..", "..", "workspace.json")}.Root()
	if folder := pathOf(workspace.Member("folder").Str); folder != "" {
		return folder
	}
	if definition := pathOf(workspace.Member("workspace").Str); definition != "" {
		for _, folder := range (install.Settings{Path: definition, Comments: true}).Root().Member("folders").Children() {
			if named := cmp.Or(folder.Member("path").Str, pathOf(folder.Member("uri").Str)); named != "" {
				return transcript.Resolve(filepath.Dir(definition), named)
			}
		}
	}
	return firstFolder(file)
}

// pathOf reads a URI such as file:///c%3A/shop or vscode-remote://wsl%2Bdebian/shop, whose host package url refuses.
func pathOf(uri string) string {
	_, rest, _ := strings.Cut(uri, "://")
	_, escaped, found := strings.Cut(rest, "/")
	plain, err := url.PathUnescape(escaped)
	plain = strings.ToValidUTF8(plain, "\uFFFD")
	switch {
	case !found || err != nil:
		return ""
	case len(plain) > 1 && plain[1] == ':':
		return filepath.FromSlash(strings.ToUpper(plain[:1]) + plain[1:])
	}
	return "/" + plain
}

// firstFolder returns that of the first file that a session used. A remote host has no workspace.json.
func firstFolder(file string) (dir string) {
	_ = jsonl.Scan(file, 0, func(line *jsonl.Line) bool { // reading the turns reports any error
		if used := argumentsOf(line.Get("data")).Get("filePath").Text(); path.IsAbs(used) {
			dir = path.Dir(used)
		}
		return dir == ""
	})
	return dir
}

// isTerminalNotice recognises the message by which VS Code tells the model that a command has ended.
func isTerminalNotice(text string) bool {
	rest, found := strings.CutPrefix(text, "[Terminal ")
	_, rest, _ = strings.Cut(rest, " ")
	return found && strings.HasPrefix(rest, "notification: ")
}

// briefed begins a subagent's run, if a message is the task of a call that is still open. VS Code does not mark a subagent's lines.
func (p *parser) briefed(text string) bool {
	if p.Done() {
		return false
	}
	p.Turn() // which reads the turn's calls again, if they lie before the cursor
	for _, call := range p.delegated {
		if !call.Settled && !slices.Contains(p.nested, call) && strings.Contains(text, strings.TrimSpace(call.Step.Text)) {
			p.nested = append(p.nested, call)
			return true
		}
	}
	return false
}

// editorRunner returns the call that began the subagent to which a line belongs, or "".
// Of subagents that run side by side, only the results can be told apart.
func (p *parser) editorRunner(data jsonl.Value) string {
	p.nested = slices.DeleteFunc(p.nested, func(call *transcript.Call) bool { return call.Settled })
	if len(p.nested) == 0 {
		return ""
	}
	if id := data.Get("toolCallId").Text(); data.Get("success").Exists() {
		for _, call := range p.nested {
			if p.Turn().Aside(call.ID, "").Called(id) != nil {
				return call.ID
			}
		}
		return ""
	}
	return p.nested[len(p.nested)-1].ID
}
