// Package shell tells from the text of a command which files it wrote and
// where it committed. It runs nothing and never looks at the disk.
package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-diary/git-diary/internal/text/shell/editor"
)

const (
	maxText    = 256 << 10
	maxNesting = 5000 // opening brackets; the parser recurses on each
	maxChain   = 2000 // commands joined by &&
	maxShells  = 4    // shells started by shells
	// maxFollowed bounds the bytes of the scripts, loops, variables and rewrites that one command leads to.
	maxFollowed = 16 * maxText
)

// Script is what a command does.
type Script struct {
	Writes   []Write   // what it must have written if it succeeded, in order
	Rewrites []Rewrite // the changes of text that it spells out, in order
	Commits  []Commit  // each git command in it that can make a commit
	Dirs     []string  // the folders that it enters or points git at
	Opaque   bool      // it runs a program that might commit unseen
	// Wrappers are the programs and tasks in it whose names say that they commit, such as "make release".
	Wrappers []Commit

	Clues Clues

	Runs   []Run // its programs, in order
	Quotes bool  // it prints text that none of its programs has made: a file, a log or a diff
}

// Run is one program that a command starts.
type Run struct {
	Program   string
	Arguments []string // with a NUL for what the shell would have expanded
	Input     []string // the lines of its standard input, if the command spells them out
	Dir       string   // empty if unknown

	Prints bool // it only shows or filters text, so its output says nothing of how it went
	Hidden bool // the command may succeed though this fails, as before a pipe or "|| true"
}

// Op is a way of writing to a file.
type Op int

// The ways of writing.
const (
	Replace Op = iota // a redirection or tee
	Append
	Edit // in place, so the file was there
	Touch
	Remove // the file was there
	Clear  // removes a file, a folder or nothing
	Copy
	Move
)

// Write is one change to a path, which is absolute.
type Write struct {
	Op    Op
	Path  string
	From  string   // the source of a Copy or Move; Path may be its new folder
	Tree  bool     // From may well be a folder
	Lines []string // what was written, if the command spells it out
	Early bool     // it comes before any step that is likely to fail

	Rewrites []Rewrite // those of the script's that it brings
	Computed bool      // they do not tell all that it writes
}

// Commit is a git command that can make a commit.
type Commit struct {
	Dir     string // empty if unknown
	Verb    string // commit, merge, pull, cherry-pick, revert or am
	Subject string // empty if unknown
	Amend   bool
	Sure    bool // it succeeded if the whole command did
	Many    bool // it can make more than one
}

// MayAct is a cheap look at a command. If it says no, [Parse] would find no
// write, rewrite, git command that commits, or folder.
func MayAct(text string) bool {
	if strings.Count(text, ">") > strings.Count(text, ">&1") {
		return true
	}
	mayEdit := false
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '-' && (r < 'A' || r > 'z' || r > 'Z' && r < 'a') }) {
		if commits(word) || slices.Contains([]string{"cd", "pushd", "-C", "tee", "sed", "gsed", "rm", "mv", "cp", "touch", "perl", "patch", "apply"}, word) {
			return true
		}
		mayEdit = mayEdit || languageOf(word) != 0 || word == "uv"
	}
	return mayEdit && (editor.MayWrite(text) || strings.Contains(text, "ruby"))
}

// Parse reads a command that began in dir. A command that is not valid bash,
// or is too large, is only [Script.Opaque].
func Parse(text, dir, home string) Script {
	return ParseWith(text, dir, home, Files{})
}

// Files is what a caller knows of the files that a command may use.
type Files struct {
	Written map[string]string // what they held when it began, by their absolute paths
	// Read, which may be nil, returns a script or a patch as it is now.
	Read func(path string) (text string, known bool)
}

// ParseWith also follows the scripts and patches that the command uses.
func ParseWith(text, dir, home string, files Files) Script {
	w := walker{home: home, files: files, left: new(maxFollowed)}
	w.source(text, &scope{dir: dir}, mode{sure: true, checked: true})
	return w.script
}

type walker struct {
	script Script
	home   string
	shells int
	risked bool // a step that may well fail has run
	// outputs are the files that redirections and tee have written, or may have, as the command spells them.
	outputs []string

	files Files
	left  *int // of maxFollowed

	// Of the statement at hand.
	dir           string
	variables     map[string]string
	sure          bool
	onlyEdits     bool   // its program is known to do nothing else
	stdin, stdout string // the files of its redirections
}

// scope is the state of one shell process.
type scope struct {
	dir    string // empty once it is unknown
	exited bool   // it may have ended early, with success
	// variables are those whose values are known. Scopes share the map, so it is never changed.
	variables map[string]string
}

// mode is what is known about a statement, given that the command succeeded.
type mode struct {
	sure    bool // it ran
	checked bool // its failure would have been the command's
	loop    bool
}

func (w *walker) source(text string, s *scope, m mode) {
	if len(text) > maxText || w.shells > maxShells || nesting(text) > maxNesting || strings.Count(text, "&&") > maxChain {
		w.script.Opaque = true
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		w.script.Opaque = true
		return
	}
	w.shells++
	w.list(file.Stmts, s, m)
	w.shells--
}

// nesting is the depth of the deepest brackets.
func nesting(text string) int {
	depth, deepest := 0, 0
	for i := range len(text) {
		switch text[i] {
		case '(', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

func (w *walker) list(statements []*syntax.Stmt, s *scope, m mode) {
	for i, statement := range statements {
		each := m
		each.checked = m.checked && i == len(statements)-1
		w.statement(statement, s, each, nil)
	}
}

// statement follows one statement, whose standard input is the given lines.
func (w *walker) statement(statement *syntax.Stmt, s *scope, m mode, input []string) {
	if statement.Background || statement.Negated || s.exited {
		m.sure = false
	}
	if statement.Background {
		s = new(*s)
	}
	w.dir, w.variables, w.sure = s.dir, s.variables, m.sure
	w.noteOutputs(statement)
	stdin, stdout := w.redirections(statement, s, input)
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		w.substitutions(command, s, m)
		w.variables, w.sure, w.stdin, w.stdout = s.variables, m.sure, stdin, stdout
		arguments, input := w.arguments(command.Args), w.input(statement, input)
		w.assign(command.Assigns, s, m, len(arguments) == 0)
		w.program(arguments, input, s, m)
		w.risked = w.risked || !dependable(statement)
	case *syntax.BinaryCmd:
		w.binary(command, s, m)
	case *syntax.Block:
		w.list(command.Stmts, s, m)
	case *syntax.Subshell:
		w.list(command.Stmts, new(*s), m)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			w.statement(command.Stmt, s, m, input)
		}
	case *syntax.DeclClause:
		w.substitutions(command, s, m)
		w.assign(command.Args, s, m, true)
	case *syntax.TestClause:
		w.substitutions(command, s, m)
		w.risked = true
	case *syntax.ForClause:
		w.loop(command, s, m)
	case *syntax.WhileClause, *syntax.FuncDecl:
		w.perhaps(command, s, mode{loop: true})
	default:
		w.perhaps(command, s, mode{loop: m.loop})
	}
}

func (w *walker) binary(command *syntax.BinaryCmd, s *scope, m mode) {
	switch command.Op {
	case syntax.AndStmt:
		w.statement(command.X, s, m, nil)
		if m.checked || dependable(command.X) {
			w.statement(command.Y, s, m, nil)
		} else {
			w.perhaps(command.Y, s, mode{loop: m.loop})
		}
	case syntax.OrStmt:
		w.statement(command.X, s, mode{loop: m.loop}, nil)
		w.perhaps(command.Y, s, mode{loop: m.loop})
	default:
		first := m
		first.checked = false
		w.statement(command.X, new(*s), first, nil)
		w.variables = s.variables
		w.statement(command.Y, new(*s), m, w.output(command.X, nil))
	}
}

// perhaps follows a statement, or those inside another node, that may not have run.
func (w *walker) perhaps(node syntax.Node, s *scope, m mode) {
	before, variables := s.dir, s.variables
	syntax.Walk(node, func(node syntax.Node) bool {
		statement, ok := node.(*syntax.Stmt)
		if ok {
			w.statement(statement, s, m, nil)
		}
		return !ok
	})
	if s.dir != before {
		s.dir = ""
	}
	s.keepUnchanged(variables)
}

func (w *walker) substitutions(node syntax.Node, s *scope, m mode) {
	w.perhaps(node, new(*s), mode{loop: m.loop})
}

// dependable reports whether a statement is a step that hardly fails, as
// opposed to a test that guards what follows it.
func dependable(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		return command.Op == syntax.AndStmt && dependable(command.Y) && dependable(command.X)
	case *syntax.CallExpr:
		return !statement.Negated && (len(command.Args) == 0 ||
			slices.Contains([]string{"cd", "pushd", "mkdir", "echo", "printf", "cat", "touch", "cp", "mv", "rm", "chmod", "sed", "perl"}, command.Args[0].Lit()))
	}
	return false
}
