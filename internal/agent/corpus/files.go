package corpus

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// language says how a project's files are written. Their paths are formats for a package and a name.
type language struct {
	rules            grammar
	indent, opener   string
	source, testFile string
}

func newGo() language {
	return language{rules: readGrammar("go"), indent: "\t", opener: "func ", source: "internal/%s/%s.go", testFile: "internal/%s/%s_test.go"}
}

func newPython() language {
	return language{rules: readGrammar("python"), indent: "    ", opener: "def ", source: "src/%s/%s.py", testFile: "tests/%s/test_%s.py"}
}

// file is source code, as the turns so far have left it.
type file struct {
	path, function string
	isTest         bool
	lines          []string
	before         string
	isEdited       bool
}

func (p *project) edited() map[string]File {
	files := map[string]File{}
	for _, f := range p.files {
		if f.isEdited {
			files[f.path] = File{Before: f.before, After: joinLines(f.lines)}
		}
	}
	return files
}

// chooseFiles gives a job its files: some that the project's work keeps coming back to, and some that no turn has seen.
func (g *generator) chooseFiles() {
	const enough = 400
	for range 5 {
		known := g.project.files
		if len(known) > enough || len(known) > 5 && g.chance(0.6) {
			g.touched = append(g.touched, known[g.rank(len(known))])
		} else {
			g.touched = append(g.touched, g.newFile(36))
		}
	}
}

// newFile adds a file with about so many functions to the project.
func (g *generator) newFile(functions float64) *file {
	f := &file{isTest: g.chance(0.3), function: g.say("function")}
	format := g.project.language.source
	if f.isTest {
		format = g.project.language.testFile
	}
	name := g.pick(g.topics...)
	isTaken := func(other *file) bool { return other.path == f.path }
	for f.path == "" || slices.ContainsFunc(g.project.files, isTaken) {
		f.path = fmt.Sprintf(format, g.topics[0], name)
		name += "_" + g.say("verb")
	}
	g.focus(f)
	text := g.say("head")
	for range 1 + g.round(functions*g.spread(0.6)) {
		text += g.say(f.rule("declaration"))
	}
	f.lines = splitLines(text)
	g.project.files = append(g.project.files, f)
	return f
}

// rule names the phrases' rule for a part of the file.
func (f *file) rule(part string) string {
	if f.isTest {
		return "test" + strings.ToUpper(part[:1]) + part[1:]
	}
	return part
}

func (g *generator) someFile() *file { return g.touched[len(g.touched)-1-g.rank(len(g.touched))] }

// focus makes a file the one that calls work on and that phrases name.
func (g *generator) focus(f *file) {
	g.file = f
	folder := path.Dir(f.path)
	g.values["file"], g.values["base"], g.values["func"] = f.path, path.Base(f.path), f.function
	g.values["package"], g.values["pkg"] = folder, path.Base(folder)
}

func (g *generator) fullPath() string { return g.folder + "/" + g.file.path }

func (g *generator) read() call {
	lines, first := g.file.lines, 0
	c := call{name: "Read", input: `{"file_path":` + quote(g.fullPath()) + `}`}
	if g.chance(0.81) {
		first = g.IntN(len(lines))
		limit := 10 * (3 + g.IntN(12))
		lines = lines[first:min(len(lines), first+limit)]
		c.input = fmt.Sprintf(`{"file_path":%s,"offset":%d,"limit":%d}`, quote(g.fullPath()), first+1, limit)
	}
	if g.options.Lean {
		return c
	}
	var shown []byte
	for i, line := range lines {
		shown = fmt.Appendf(shown, "%6d→%s\n", first+i+1, line)
	}
	c.output = string(shown)
	c.detail = fmt.Sprintf(`{"type":"text","file":{"filePath":%s,"content":%s,"numLines":%d,"startLine":%d,"totalLines":%d}}`,
		quote(g.fullPath()), quote(joinLines(lines)), len(lines), first+1, len(g.file.lines))
	return c
}

func (g *generator) grep() call {
	const limit = 30
	pattern := g.say("query")
	c := call{name: "Grep", input: fmt.Sprintf(`{"pattern":%s,"path":%s,"output_mode":"content","-n":true,"head_limit":%d}`, quote(pattern), quote(path.Dir(g.fullPath())), limit)}
	if g.options.Lean {
		return c
	}
	var found []string
	for i, line := range g.file.lines {
		if len(found) < limit && strings.Contains(line, pattern) {
			found = append(found, fmt.Sprintf("%s:%d:%s", g.file.path, i+1, line))
		}
	}
	c.output = strings.Join(found, "\n")
	c.detail = fmt.Sprintf(`{"mode":"content","numFiles":0,"filenames":[],"content":%s,"numLines":%d}`, quote(c.output), len(found))
	if len(found) == 0 {
		c.output = "No matches found"
	}
	return c
}
