package fix

import (
	"path"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/shell"
)

// job is what one program of a command was asked to do, however that was spelled.
type job struct {
	name     string            // "pytest", "go test", "npm lint"
	operands []string          // paths, if it is a check
	filters  []string          // the tests that it chose by name
	leftOut  []string          // the options by which it does less
	settings map[string]string // the values of its other options, where "=" joins them
	dir      string            // below the turn's folder; "" if the command does not say
}

// newJob reports false for a program that only sets the scene for another.
func newJob(run shell.Run, cwd string) (job, bool) {
	words := launched(append([]string{run.Program}, run.Arguments...))
	j := job{name: programOf(words[0]), dir: below(run.Dir, cwd), settings: map[string]string{}}
	if slices.Contains([]string{"cd", "pushd", "popd", "source", ".", "export", "set", "echo", "printf", "sleep", "true", "unset"}, j.name) {
		return j, false
	}
	for rest := words[1:]; len(rest) > 0; rest = rest[1:] {
		word := rest[0]
		option, value, attached := strings.Cut(word, "=")
		if !strings.HasPrefix(word, "-") {
			j.addOperand(word, cwd)
			continue
		}
		if attached && !isNumber(value) {
			j.settings[option] = value
		}
		if !attached && len(rest) > 1 && (j.takesValue(option) || isNumber(rest[1])) {
			value, rest = rest[1], rest[1:]
		}
		j.addOption(option, value)
	}
	if len(run.Input) > 0 {
		j.operands = append(j.operands, strings.Join(run.Input, "\n"))
	}
	return j, true
}

func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }

// launched drops the programs that only find and start another.
func launched(words []string) []string {
	for len(words) > 1 {
		program, skip := programOf(words[0]), 0
		switch {
		case program == "npx", program == "bunx", program == "uvx", program == "time",
			program == "npm" && slices.Contains([]string{"jest", "vitest", "tsc", "eslint"}, words[1]):
			skip = 1
		case program == "python" && words[1] == "-m", words[1] == "exec" && slices.Contains([]string{"npm", "bundle"}, program),
			words[1] == "run" && slices.Contains([]string{"uv", "poetry", "pipenv", "pdm", "hatch"}, program):
			skip = min(2, len(words)-1)
		default:
			return words
		}
		words = words[skip:]
		for len(words) > 1 && strings.HasPrefix(words[0], "-") {
			words = words[1:]
		}
	}
	return words
}

func programOf(word string) string {
	switch name := path.Base(word); {
	case strings.TrimRight(name, "0123456789.") == "python":
		return "python"
	case name == "pnpm", name == "yarn":
		return "npm"
	default:
		return strings.TrimSuffix(name, ".exe")
	}
}

// below makes a folder the same in each clone and worktree.
func below(dir, cwd string) string {
	if dir == start || dir == "" {
		return ""
	}
	_, rest, found := strings.Cut(dir+"/", start+"/")
	if !found {
		_, rest, found = strings.Cut(dir+"/", strings.TrimPrefix(cwd, "~")+"/")
	}
	if !found {
		return dir
	}
	return path.Clean(rest)
}

// start stands for the folder in which a command began, which the record does not hold.
const start = "/\x01/\x01/\x01"

func (j *job) addOperand(word, cwd string) {
	hasVerbs := slices.Contains([]string{
		"go", "cargo", "npm", "bun", "deno", "make", "just", "mise", "task", "rake", "mvn", "mvnw", "gradle", "gradlew", "dotnet", "mix", "swift", "git", "ruff",
		"golangci-lint",
	}, j.name)
	runsScript := j.name != "go" && j.name != "cargo" && j.name != "dotnet"
	switch {
	case word == "run" && (hasVerbs && runsScript || j.name == "vitest"):
	case j.name == "npm" && word == "t":
		j.name = "npm test"
	case hasVerbs:
		j.name += " " + word
	case j.name == "cargo test":
		j.filters = append(j.filters, word)
	case j.name == "git push", j.name == "git pull": // to name the remote is a usual fix
	case path.IsAbs(word):
		j.operands = append(j.operands, below(word, cwd))
	default:
		j.operands = append(j.operands, word)
	}
}

func (j *job) takesValue(option string) bool {
	return j.choosesBy(option) || slices.Contains([]string{
		"-timeout", "--timeout", "-tags", "--tb", "-o", "-W", "--color", "--reporter", "--format", "--features", "-coverprofile", "--message",
		"--deselect", "--ignore", "-skip", "--skip", "--exclude", "--testPathIgnorePatterns",
	}, option) || option == "-m" && j.name == "git commit" || j.name == "pytest" && (option == "-p" || option == "-n")
}

func (j *job) choosesBy(option string) bool {
	return slices.Contains([]string{"-run", "--run-test", "--testNamePattern", "--test-name-pattern", "--grep", "--filter", "--package", "--tests"}, option) ||
		j.isCheck() && (option == "-k" || option == "-t" || option == "-m") || strings.HasPrefix(j.name, "cargo") && (option == "-p" || option == "--test")
}

func (j *job) addOption(option, value string) {
	switch {
	case j.choosesBy(option):
		j.filters = append(j.filters, value)
	case option == "--test" && j.name == "node":
		j.name = "node test"
	case slices.Contains([]string{
		"--help", "-h", "--version", "--dry-run", "--collect-only", "--co", "--no-run", "-list", "--list", "--listTests", "--showConfig", "--init",
		"--deselect", "--ignore", "-skip", "--skip", "--exclude", "--testPathIgnorePatterns", "-short", "--lib", "--doc", "--exit-zero",
	}, option), option == "-c" && j.name == "go test":
		j.leftOut = append(j.leftOut, option+value)
	}
}

func (j *job) isTest() bool {
	return containsAny(j.name, "test", "jest", "mocha", "rspec", "phpunit") && j.name != "test"
}

// isCheck reports whether the job tests, builds or lints: with more operands, or none, it does more of the same.
func (j *job) isCheck() bool {
	return j.isTest() || containsAny(j.name, "build", "lint", "check", " vet", "clippy", "tsc", "mypy", "pyright", "flake8")
}

// includes reports whether the job cannot pass unless a job of that name would.
func (j *job) includes(name string) bool {
	switch name {
	case "go build":
		return slices.Contains([]string{name, "go vet", "go test", "go install"}, j.name)
	case "cargo build", "cargo check":
		return slices.Contains([]string{"cargo check", "cargo build", "cargo clippy", "cargo test", "cargo run"}, j.name) && (j.name != "cargo check" || name == j.name)
	}
	return j.name == name
}

// repeats reports whether the job does again what an earlier one failed at. If it does
// less than that one, its choice must be named by the failure's lines.
func (j *job) repeats(failed job, at *spot) bool {
	if !j.includes(failed.name) || !isSubset(j.leftOut, failed.leftOut) {
		return false
	}
	if !j.isCheck() && !failed.isCheck() {
		return j.hasOperandsOf(failed)
	}
	sameTests := len(j.filters) == 0 || slices.Equal(j.filters, failed.filters) || slices.ContainsFunc(j.filters, at.isChosenBy)
	dir := j.dir
	if dir == "" { // an agent's shell may stay where it was
		dir = failed.dir
	}
	before := failed.paths(failed.dir)
	return sameTests && (j.reaches(j.paths(dir), before, at) || j.dir == "" && len(j.operands) > 0 && j.reaches(j.paths(""), before, at))
}

// hasOperandsOf allows an option more or less, which may be the fix, but not --env=dev for --env=prod.
func (j *job) hasOperandsOf(failed job) bool {
	for option, value := range j.settings {
		if old, wasSet := failed.settings[option]; wasSet && old != value {
			return false
		}
	}
	sameDir := j.dir == failed.dir || j.dir == "" || failed.dir == ""
	return sameDir && slices.Equal(j.paths(""), failed.paths("")) || slices.Equal(j.paths(j.dir), failed.paths(failed.dir))
}

// reaches reports whether some paths hold all of the earlier ones, or the part of them that failed.
func (j *job) reaches(paths, before []string, at *spot) bool {
	isHeld := func(old string) bool {
		return slices.ContainsFunc(paths, func(now string) bool { return j.holds(now, old) })
	}
	if !slices.ContainsFunc(before, func(old string) bool { return !isHeld(old) }) {
		return true
	}
	return slices.ContainsFunc(paths, func(now string) bool {
		isPart := slices.ContainsFunc(before, func(old string) bool { return j.holds(old, now) })
		return isPart && (at.liesIn(now) || slices.ContainsFunc(j.filters, at.isChosenBy))
	})
}

func (j *job) holds(wide, narrow string) bool {
	if wide == narrow {
		return true
	}
	wide, descends := strings.CutSuffix(wide, "...")
	wide = path.Clean(wide)
	if strings.HasPrefix(j.name, "go ") && !descends {
		return false
	}
	return wide == "." && !path.IsAbs(narrow) || wide == narrow || startsWithAny(narrow, wide+"/", wide+"::", wide+".", wide+"[")
}

// paths returns the operands as seen from a folder, or that folder if there are none.
func (j *job) paths(dir string) (paths []string) {
	for _, operand := range j.operands {
		paths = append(paths, path.Join(dir, operand))
	}
	if len(paths) == 0 {
		return []string{path.Clean(dir)}
	}
	return paths
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}
