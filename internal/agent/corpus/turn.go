package corpus

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

type generator struct {
	*prose
	session
	options Options
	truth   Truth
}

// session is the transcript being written.
type session struct {
	id, project, cwd, branch, path string

	parent string // the last line's uuid, as JSON
	now    time.Time
	text   []byte
	counts Counts
}

// call is a use of a tool. Its input, and the detail of its result, are JSON.
type call struct {
	name, input    string
	output, detail string
	failed         bool
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

func (g *generator) turn() {
	g.counts.Turns++
	g.now = g.now.Add(time.Duration(20+g.IntN(580)) * time.Second)
	word := fmt.Sprintf("zq%08x", uint32(len(g.truth.Markers)+1)*2654435761)
	planted := g.plant(word)
	prompt := g.words(g.size(20))
	prompt = slices.Insert(prompt, g.IntN(len(prompt)+1), word)
	key := g.line("user", `{"role":"user","content":%s}`, quote(planted.before("prompt", strings.Join(prompt, " "))))
	marker := Marker{Word: word, ID: entry.DeriveID("claude", key), Session: g.id, Project: g.project, Transcript: g.path, Time: g.now}

	var calls []call
	for range 1 + g.IntN(4) {
		calls = append(calls, g.call(&marker))
	}
	if planted.Place == "command" {
		calls = append(calls, g.command(" "+planted.Text))
	}
	blocks, ids := []string{textBlock(g.sentence(8))}, make([]string, len(calls))
	for i, c := range calls {
		ids[i] = "toolu_01" + g.chars(alnum, 22)
		blocks = append(blocks, fmt.Sprintf(`{"type":"tool_use","id":"%s","name":"%s","input":%s}`, ids[i], c.name, c.input))
	}
	g.respond(blocks...)
	for i, c := range calls {
		g.line("user", `{"role":"user","content":[{"tool_use_id":"%s","type":"tool_result","content":%s,"is_error":%t}]},"toolUseResult":%s`,
			ids[i], quote(c.output), c.failed, c.detail)
	}
	g.respond(textBlock(planted.before("reply", g.sentence(30+g.size(25)))))
	g.truth.Markers = append(g.truth.Markers, marker)
}

func textBlock(text string) string {
	return fmt.Sprintf(`{"type":"text","text":%s}`, quote(text))
}

// line writes a line with a message, and returns its uuid.
func (g *generator) line(role, message string, args ...any) string {
	id := g.uuid()
	g.now = g.now.Add(time.Duration(200+g.IntN(8800)) * time.Millisecond)
	g.text = fmt.Appendf(g.text, `{"parentUuid":%s,"isSidechain":false,"userType":"external","cwd":"%s","sessionId":"%s",`+
		`"version":"2.0.76","gitBranch":"%s","type":"%s","message":`, g.parent, g.cwd, g.id, g.branch, role)
	g.text = fmt.Appendf(g.text, message, args...)
	g.text = fmt.Appendf(g.text, `,"uuid":"%s","timestamp":"%s"}`+"\n", id, g.now.Format("2006-01-02T15:04:05.000Z"))
	g.parent = `"` + id + `"`
	return id
}

// respond writes one response: a line for each block, all with the same id and usage.
func (g *generator) respond(blocks ...string) {
	tokens := entry.Tokens{Input: 1 + g.Int64N(40), CacheWrite: 100 + g.Int64N(5900), CacheRead: 10000 + g.Int64N(140000), Output: 20 + g.Int64N(1480)}
	g.counts.Tokens.Add(tokens)
	model := g.pick([]string{"claude-sonnet-4-5-20250929", "claude-opus-4-1-20250805", "claude-haiku-4-5-20251001"})
	id, request := "msg_01"+g.chars(alnum, 22), "req_011"+g.chars(alnum, 21)
	for _, block := range blocks {
		g.line("assistant", `{"id":"%s","type":"message","role":"assistant","model":"%s","content":[%s],"stop_reason":null,"stop_sequence":null,`+
			`"usage":{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d,"service_tier":"standard"}},"requestId":"%s"`,
			id, model, block, tokens.Input, tokens.CacheWrite, tokens.CacheRead, tokens.Output, request)
	}
}

// output draws the lines that a tool shows.
func (g *generator) output(median int) []string {
	if g.options.Lean {
		return []string{g.pick(g.code)}
	}
	return g.lines(median)
}

func (g *generator) call(marker *Marker) call {
	file := g.paths[int(float64(len(g.paths))*math.Pow(g.Float64(), 3))]
	path := g.cwd + "/" + file
	chance := g.IntN(100)
	switch {
	case chance < 40:
		return g.read(path)
	case chance < 67:
		return g.command("")
	}
	if !slices.Contains(marker.Files, file) {
		marker.Files = append(marker.Files, file)
	}
	if chance < 94 {
		return g.edit(path)
	}
	content := quote(strings.Join(g.lines(12), "\n"))
	return call{
		name: "Write", input: fmt.Sprintf(`{"file_path":"%s","content":%s}`, path, content),
		output: "File created successfully at: " + path,
		detail: fmt.Sprintf(`{"type":"create","filePath":"%s","content":%s,"structuredPatch":[]}`, path, content),
	}
}

func (g *generator) read(path string) call {
	lines := g.output(225)
	var shown []byte
	for i, line := range lines {
		shown = fmt.Appendf(shown, "%6d→%s\n", i+1, line)
	}
	return call{
		name: "Read", input: fmt.Sprintf(`{"file_path":"%s"}`, path), output: string(shown),
		detail: fmt.Sprintf(`{"type":"text","file":{"filePath":"%s","content":%s,"numLines":%d,"startLine":1,"totalLines":%[3]d}}`,
			path, quote(strings.Join(lines, "\n")), len(lines)),
	}
}

func (g *generator) edit(path string) call {
	lines, added := g.output(225), g.pick(g.code)
	return call{
		name: "Edit", input: fmt.Sprintf(`{"file_path":"%s","old_string":%s,"new_string":%s}`, path, quote(lines[0]), quote(added)),
		output: "The file " + path + " has been updated.",
		detail: fmt.Sprintf(`{"filePath":"%s","oldString":%s,"newString":%s,"originalFile":%s,`+
			`"structuredPatch":[{"oldStart":1,"oldLines":1,"newStart":1,"newLines":1,"lines":[%s,%s]}],"userModified":false,"replaceAll":false}`,
			path, quote(lines[0]), quote(added), quote(strings.Join(lines, "\n")), quote("-"+lines[0]), quote("+"+added)),
	}
}

func (g *generator) command(suffix string) call {
	shapes := []string{"go test ./internal/%s/...", "npm run build -- %s", "pytest -q -k %s", "git log --grep %s", "make %s"}
	text := fmt.Sprintf(g.pick(shapes), g.word()) + suffix
	c := call{
		name: "Bash", input: fmt.Sprintf(`{"command":%s,"description":%s}`, quote(text), quote(g.sentence(4))),
		output: strings.Join(g.output(100), "\n"), failed: g.IntN(10) == 0,
	}
	g.counts.Commands++
	if c.failed {
		g.counts.Failed++
		c.output = "Exit code 1\n" + c.output
		c.detail = string(quote("Error: " + c.output))
	} else {
		c.detail = fmt.Sprintf(`{"stdout":%s,"stderr":"","interrupted":false,"isImage":false}`, quote(c.output))
	}
	return c
}
