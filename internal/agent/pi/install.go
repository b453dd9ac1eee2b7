package pi

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/system/health"
)

const extensionFile = "extensions/" + install.Name + ".js"

//go:embed extension.js
var extensionText string

func setup(home string) install.Client {
	dir := userDir(home)
	return install.Client{
		CommonName: true,
		Scripts:    []install.Script{{Path: filepath.Join(dir, extensionFile), Comment: "// %s", Text: extensionFor}},
		// With any other exposure, Pi would switch on a further tool through which to reach ours.
		Servers:  install.JSONServers{Settings: install.Settings{Path: filepath.Join(dir, "mcp.json")}, Further: map[string]any{"exposure": "direct"}},
		Commands: install.CommandFormat{Path: "prompts/%s.md", Sigil: "/", Arguments: "$ARGUMENTS", Comment: install.MarkdownComment, Wrap: template},
		Check:    func(install.Client, []install.Hook, string) []health.Finding { return checkSettings(home) },
	}
}

func settings(home string) install.Settings {
	return install.Settings{Path: filepath.Join(userDir(home), "settings.json"), Comments: true}
}

func extensionFor(l install.Launch) string {
	argv, _ := json.Marshal(l.Argv()) // it holds only texts
	return strings.Replace(install.UnixLines(extensionText), `["git-diary", "hook", "pi"]`, string(argv), 1)
}

func template(command, description, prompt string) string {
	return fmt.Sprintf("---\ndescription: %q\n---\n%s\n%s", description, transcript.Invocation("/"+command+" $ARGUMENTS"), prompt)
}

// checkSettings finds what `pi config` writes to turn an extension off, and patterns that do the same.
func checkSettings(home string) (findings []health.Finding) {
	file, ours := settings(home), filepath.ToSlash(filepath.Join(userDir(home), extensionFile))
	names := func(pattern string) bool {
		pattern = strings.ReplaceAll(strings.TrimPrefix(filepath.ToSlash(pattern), "./"), "**", "*")
		return slices.ContainsFunc([]string{ours, extensionFile, path.Base(ours)}, func(name string) bool {
			matches, _ := path.Match(pattern, name) // a bad pattern names nothing
			return matches || pattern == name
		})
	}
	rules := file.Root().Member("extensions").Children()
	has := func(sign string) int {
		for i, rule := range rules {
			if pattern, signed := strings.CutPrefix(rule.Str, sign); signed && names(pattern) {
				return i
			}
		}
		return -1
	}
	off := has("-")
	if off < 0 && has("+") < 0 {
		off = has("!")
	}
	if off < 0 {
		return nil
	}
	remedy := fmt.Sprintf(`remove %s from "extensions" in %s, line %d`, rules[off].Raw, file.Path, rules[off].Line())
	return []health.Finding{install.Failure(remedy, "Pi has git-diary's extension turned off")}
}
