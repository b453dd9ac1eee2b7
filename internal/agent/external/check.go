package external

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const (
	maxSteps   = 20_000
	maxNesting = 8
	maxModels  = 100
	maxTokens  = 10_000_000_000
)

// Sender is where and when a turn is sent.
type Sender struct {
	Dir, Home string
	Now       time.Time
	Read      []string // the names of the agents whose transcripts are read
}

// checker keeps the first fault. A fault is stored in the clear, so it names a key and never quotes a text.
type checker struct {
	Sender
	cwd   string
	steps int
	fault error
}

// Check reads a payload. Of its keys it keeps only those that it knows.
func (s Sender) Check(payload []byte) (*Sent, error) {
	c := &checker{Sender: s}
	top := object{c, jsonl.Parse(payload), ""}
	if !top.value.Exists() && strings.HasPrefix(string(payload), "{") {
		return nil, errors.New("the JSON is nested too deep, or has too many values")
	}
	if !top.value.Exists() {
		return nil, errors.New(`the input must be a JSON object with "steps"`)
	}
	c.cwd = s.Dir
	c.cwd = cmp.Or(top.path("cwd"), s.Dir)
	sent := &Sent{
		Agent: c.agent(top), Session: top.id("session"), ID: top.id("id"), Cwd: c.cwd, Branch: top.id("branch"),
		Start: top.time("time"), End: top.time("end"), Steps: c.readSteps(top, 0), Tokens: c.tokens(top),
	}
	if !slices.ContainsFunc(sent.Steps, isWork) {
		top.refuse("steps", "must list a prompt, reply, edit or command")
	}
	if c.fault != nil {
		return nil, c.fault
	}
	sent.fillIn(s)
	return sent, nil
}

func isWork(step entry.Step) bool {
	says := step.Type == entry.StepPrompt || step.Type == entry.StepReply || step.Type == entry.StepPlan
	does := step.Type == entry.StepEdit || step.Type == entry.StepCommand
	return says || does && !step.Failed || step.Exit != nil || step.Answer != ""
}

func (s *Sent) fillIn(by Sender) {
	if s.ID == "" {
		content, _ := json.Marshal([]any{s.Start, s.Steps}) // its times were checked
		s.ID = entry.DeriveID(s.Cwd, string(content))
	}
	if s.Session == "" {
		s.Session = entry.DeriveID(s.Agent, s.ID)
	} else if slices.Contains(by.Read, s.Agent) {
		s.Suffix = "." + s.Agent // else the turn would be looked for in that session's transcript
	}
	times := []time.Time{s.Start, s.End}
	for step := range entry.Walk(s.Steps) {
		times = append(times, step.Time)
	}
	if times = slices.DeleteFunc(times, time.Time.IsZero); len(times) == 0 {
		times = append(times, by.Now)
	}
	s.Start, s.End = slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)
}

func (c *checker) agent(top object) string {
	name := strings.ToLower(top.text("agent"))
	switch {
	case name == "":
		return agent.External
	case !isWord(name):
		top.refuse("agent", "must be a plain word: up to 40 letters, digits, dots, dashes and underscores")
	case name == agent.Git:
		top.refuse("agent", `is "git", which stands for commits: choose another name`)
	}
	return name
}

func isWord(text string) bool {
	return len(text) <= 40 && agent.IsSessionID(text) && !strings.ContainsAny(text[:1], "._")
}

func (c *checker) readSteps(parent object, depth int) (steps []entry.Step) {
	for o := range parent.objects("steps") {
		c.steps++
		switch {
		case c.steps > maxSteps:
			o.refuse("", fmt.Sprintf("is beyond the limit of %d steps", maxSteps))
		case depth > maxNesting:
			o.refuse("", fmt.Sprintf("is nested too deep: the limit is %d agents", maxNesting))
		}
		if c.fault != nil {
			return nil
		}
		if step := c.readStep(o, depth); step.Type != "" {
			steps = append(steps, step)
		}
	}
	return steps
}

// readStep gives no type to a step that says nothing.
func (c *checker) readStep(o object, depth int) entry.Step {
	step := entry.Step{Type: entry.StepType(o.text("type")), Time: o.time("time"), Failed: o.flag("failed")}
	switch step.Type {
	case entry.StepPrompt, entry.StepReply, entry.StepPlan:
		o.need("text")
		if step.Text = strings.TrimSpace(o.text("text")); step.Text == "" {
			step.Type = ""
		}
	case entry.StepQuestion:
		o.need("text")
		step.Text, step.Answer = o.text("text"), strings.TrimSpace(o.text("answer"))
	case entry.StepRead:
		step.Path, step.Input = o.path("path"), o.lines("input")
	case entry.StepEdit:
		readEdit(o, &step)
	case entry.StepCommand:
		step.Command, step.Output = o.filled("command"), o.text("output")
		if o.value.Get("exit").Exists() {
			step.Exit = new(int(o.number("exit", -1<<31, 1<<32-1)))
		}
	case entry.StepTool:
		step.Name, step.Input, step.Output = o.filled("name"), o.lines("input"), o.lines("output")
	case entry.StepAgent:
		step.Name, step.Text, step.Output = o.text("name"), o.text("text"), o.text("output")
		step.Steps = c.readSteps(o, depth+1)
	case entry.StepCut:
		step.Type = ""
	default:
		o.refuse("type", "must be prompt, reply, plan, question, read, edit, command, tool or agent"+butIs(string(step.Type)))
	}
	return step
}

// butIs quotes only what is too short and plain for a secret.
func butIs(word string) string {
	if len(word) > 16 || !isWord(word) {
		return ""
	}
	return fmt.Sprintf(", not %q", word)
}

func readEdit(o object, step *entry.Step) {
	o.filled("path")
	step.Path, step.From = o.path("path"), o.path("from")
	if step.Failed {
		step.Output = o.text("output")
		return
	}
	step.Diff, step.Change = o.text("diff"), entry.Change(o.text("change"))
	step.Mark(entry.Flaw(o.text("flaw")))
	if !slices.Contains([]entry.Change{"", entry.Created, entry.Modified, entry.Deleted}, step.Change) {
		o.refuse("change", "must be created, modified or deleted"+butIs(string(step.Change)))
	}
	if !bareDiff(step) {
		o.refuse("diff", "is of several files: send an edit for each")
	}
}

func (c *checker) tokens(top object) (list []entry.Tokens) {
	read := func(o object) {
		count := func(key string) int64 { return o.number(key, 0, maxTokens) }
		tokens := entry.Tokens{Model: o.id("model"), Input: count("input"), CacheRead: count("cache_read"), CacheWrite: count("cache_write"), Output: count("output")}
		for key := range o.value.Members() {
			if tokens.Total() == 0 && strings.HasSuffix(strings.ToLower(key.Text()), "tokens") {
				o.refuse("", "must have its counts as input, cache_read, cache_write and output")
			}
		}
		if i := slices.IndexFunc(list, func(t entry.Tokens) bool { return t.Model == tokens.Model }); i >= 0 {
			list[i].Add(tokens)
		} else {
			list = append(list, tokens)
		}
	}
	if one := top.value.Get("tokens"); isObject(one) {
		read(object{c, one, "tokens"})
		return list
	}
	for o := range top.objects("tokens") {
		if read(o); len(list) > maxModels {
			top.refuse("tokens", fmt.Sprintf("has more than %d models", maxModels))
			break
		}
	}
	return list
}

// path makes a path absolute.
func (o object) path(key string) string {
	path := o.text(key)
	if len(path) > 4096 || strings.ContainsRune(path, 0) {
		o.refuse(key, "is not a path")
	}
	switch {
	case path == "":
		return ""
	case path == "~", strings.HasPrefix(path, "~/"):
		return transcript.Resolve(o.Home, "."+path[1:])
	}
	return transcript.Resolve(o.cwd, path)
}
