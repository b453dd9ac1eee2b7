package shell

import (
	"path"
	"slices"
	"strings"
)

// tool notes what a program may write whose workings are unknown. One that tests, checks or shows
// files names them as readily as one that writes them, so only what says that it writes is a clue.
func (w *walker) tool(program string, arguments []string, s *scope) {
	if onlyPrints(program) {
		return
	}
	clues := &w.script.Clues
	o := parseOptions(arguments, "-o", "--out", "--output", "--outfile", "--output-file", "--output-document", "-C", "-f")
	names := slices.Concat([]string{program}, o.operands[:min(len(o.operands), 3)])
	has := func(words ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return hasWord(name, words) })
	}
	fixes := o.has("--fix", "--autocorrect", "--auto-correct", "--apply", "--apply-unsafe") || slices.Contains(names, "fix") ||
		slices.Contains(names, "lint:fix") || has("goimports", "isort", "autoflake", "pyupgrade") || slices.Contains(arguments, "inplace")
	fixes = fixes && !o.has("--check", "--check-only", "--diff", "--dry-run") && (!has("goimports") || o.has("-w"))
	clues.Formats = clues.Formats || fixes || o.has("--write") || has(formatters...)
	clues.Generates = clues.Generates || fixes || has(generators...) && !has("test", "tests", "pytest", "check", "lint", "diff")
	clues.Hints = append(clues.Hints, managedFiles(program, o.operands)...)

	var targets []string
	switch output := o.first("-o", "--out", "--output", "--outfile", "--output-file", "--output-document"); {
	case fixes, (program == "yq" || program == "sd") && (o.has("-i") || program == "sd"), program == "sponge", program == "ed", program == "ex":
		targets = o.operands
	case output != "":
		targets = []string{output}
	case program == "go" && slices.Contains(names, "run"):
		w.goProgram(o.operands, s)
	}
	for _, target := range targets {
		if path := s.resolve(target); path != "" {
			clues.Writes = append(clues.Writes, Write{Op: Edit, Path: path, Computed: true})
		}
	}
}

var formatters = []string{
	"fmt", "format", "gofmt", "gofumpt", "rustfmt", "shfmt", "prettier", "black", "yapf", "autopep", "biome", "dprint", "stylua", "spotless", "rubocop",
}

var generators = []string{
	"gen", "generate", "generator", "regen", "codegen", "protoc", "buf", "sqlc", "mockgen", "stringer", "scaffold", "create", "new", "init",
	"makemigrations", "migration", "update", "build", "codemod", "bump", "sync",
}

func onlyPrints(program string) bool {
	return slices.Contains([]string{
		"git", "gh", "cd", "echo", "printf", "test", "[", "ls", "cat", "head", "tail", "wc", "grep", "egrep", "rg", "ag", "find", "diff", "stat", "file",
		"mkdir", "touch", "rm", "cp", "mv", "tee", "chmod", "set", "ps",
	}, program)
}

func hasWord(name string, words []string) bool {
	if strings.Contains(name, " ") {
		return false
	}
	return slices.ContainsFunc(strings.FieldsFunc(path.Base(name), isNoLetter), func(word string) bool { return slices.Contains(words, word) })
}

// goProgram takes as a hint the source of a program that writes files.
func (w *walker) goProgram(operands []string, s *scope) {
	for _, name := range operands {
		if path.Ext(name) != ".go" {
			continue
		}
		if text, isKnown := w.textOf(name, s); isKnown && (strings.Contains(text, "WriteFile(") || strings.Contains(text, "os.Create(")) {
			w.script.Clues.Hints = append(w.script.Clues.Hints, text)
		}
		return
	}
}

// managedFiles returns the names of the files that a package manager keeps: its lock, and
// its manifest if it is told to change that.
func managedFiles(program string, operands []string) []string {
	var lock, manifest string
	switch program {
	case "npm", "pnpm", "yarn", "bun":
		lock, manifest = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock", "package.json"
	case "go":
		lock, manifest = "go.sum go.work.sum", "go.mod"
	case "cargo":
		lock, manifest = "Cargo.lock", "Cargo.toml"
	case "uv", "poetry", "pdm":
		lock, manifest = program+".lock", "pyproject.toml"
	case "pipenv":
		lock, manifest = "Pipfile.lock", "Pipfile"
	case "bundle":
		lock, manifest = "Gemfile.lock", "Gemfile"
	case "composer":
		lock, manifest = "composer.lock", "composer.json"
	case "mix", "pod", "flutter", "dart", "nix":
		lock = "mix.lock Podfile.lock pubspec.lock flake.lock"
	default:
		return nil
	}
	switch verb := append(operands, "install")[0]; {
	case len(operands) > 1 && slices.Contains([]string{"add", "install", "i", "get", "mod", "require", "remove", "uninstall", "version"}, verb):
		return []string{lock, manifest}
	case program == "cargo" || slices.Contains([]string{"install", "i", "get", "update", "up", "upgrade", "lock", "sync", "dedupe", "pub", "deps.get", "flake"}, verb):
		return []string{lock}
	}
	return nil
}
