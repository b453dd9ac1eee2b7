package corpus

import (
	"bytes"
	"compress/zlib"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// record is a transcript's line. These tests read it with neither the generator's types nor the program's reader.
type record struct {
	Type, Cwd, GitBranch, Operation string
	IsMeta                          bool
	Message                         struct {
		Content json.RawMessage
		Usage   struct {
			CacheCreation struct {
				Hour int `json:"ephemeral_1h_input_tokens"`
			} `json:"cache_creation"`
		}
	}
	ToolUseResult json.RawMessage
	Data          struct {
		AgentID string
		Message *record
	}
}

type block struct {
	Type, Text, ID, Name, Content string
	Input                         json.RawMessage
	ToolUseID                     string `json:"tool_use_id"`
	IsError                       bool   `json:"is_error"`
}

type arguments struct {
	Command, Content string
	FilePath         string `json:"file_path"`
	OldString        string `json:"old_string"`
	NewString        string `json:"new_string"`
}

type editResult struct {
	OriginalFile    string
	StructuredPatch []struct {
		OldStart, OldLines, NewStart, NewLines int
		Lines                                  []string
	}
}

func decode[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v in %.300s", err, text)
	}
	return value
}

func records(t *testing.T, path string) (lines []record) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range bytes.Lines(text) {
		lines = append(lines, decode[record](t, line))
	}
	return lines
}

// content returns a message's text, or else its blocks.
func (r record) content(t *testing.T) (string, []block) {
	t.Helper()
	switch content := r.Message.Content; {
	case len(content) == 0:
		return "", nil
	case content[0] == '"':
		return decode[string](t, content), nil
	default:
		return "", decode[[]block](t, content)
	}
}

// survey counts what a folder of transcripts holds.
type survey struct {
	t        *testing.T
	sums     map[string]float64
	lengths  []int          // of the sessions
	branches map[string]int // their sessions

	calls  map[string]block
	once   map[string]bool // what this turn has counted
	kept   bytes.Buffer    // what steps would keep of this turn
	packer *zlib.Writer
	reply  string // the latest
}

var (
	assenting  = regexp.MustCompile(`^(yes|yeah|yep|ok|sure|go ahead|go with|do it|sounds good|option|\d)\b`)
	piping     = regexp.MustCompile(`\| (tail|head|grep) `)
	formatting = regexp.MustCompile(`gofmt|go fmt|ruff format|black -q`)
	faulting   = regexp.MustCompile(`FAIL|Error|error:|undefined|\(errcheck\)`)
	ticketed   = regexp.MustCompile(`/[a-z]+-\d+-`)
)

func takeSurvey(t *testing.T, dir string) *survey {
	t.Helper()
	s := &survey{t: t, sums: map[string]float64{}, branches: map[string]int{}, calls: map[string]block{}, packer: zlib.NewWriter(nil)}
	require.NoError(t, filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".jsonl" {
			return err
		}
		info, err := file.Info()
		require.NoError(t, err)
		s.sums["bytes"] += float64(info.Size())
		if !strings.HasPrefix(file.Name(), "agent-") {
			s.session(path)
		}
		return nil
	}))
	return s
}

func (s *survey) count(name string, holds bool) {
	if holds {
		s.sums[name]++
	}
}

func (s *survey) countOnce(name string, holds bool) {
	s.count(name, holds && !s.once[name])
	s.once[name] = s.once[name] || holds
}

func (s *survey) keep(kind, text string) {
	s.sums[kind] += float64(len(text))
	if len(text) > 16<<10 {
		text = text[:8<<10] + text[len(text)-8<<10:]
	}
	s.kept.WriteString(text + "\n")
}

func (s *survey) endTurn() {
	if s.kept.Len() > 0 {
		var packed bytes.Buffer
		s.packer.Reset(&packed)
		_, err := s.kept.WriteTo(s.packer)
		require.NoError(s.t, err)
		require.NoError(s.t, s.packer.Close())
		s.sums["compressed"] += float64(packed.Len())
	}
	s.once = map[string]bool{}
}

func (s *survey) session(path string) {
	before, branch := s.sums["turns"], ""
	echoes := map[string][]record{}
	for _, line := range records(s.t, path) {
		s.sums["line "+line.Type+line.Operation]++
		text, blocks := line.content(s.t)
		if text != "" && !line.IsMeta {
			s.prompt(line, text)
			branch = line.GitBranch
		}
		if line.Data.Message != nil {
			subagent := line.Data.AgentID
			echoes[subagent] = append(echoes[subagent], *line.Data.Message)
		}
		if len(blocks) == 1 && s.calls[blocks[0].ToolUseID].Name == "Task" {
			subagent := decode[struct{ AgentID string }](s.t, line.ToolUseResult).AgentID
			s.subagent(filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents", "agent-"+subagent+".jsonl"), echoes[subagent])
		}
		s.count("cached for an hour", line.Message.Usage.CacheCreation.Hour > 0)
		s.blocks(line, blocks)
	}
	s.endTurn()
	s.lengths = append(s.lengths, int(s.sums["turns"]-before))
	s.branches[branch]++
}

func (s *survey) subagent(path string, lines []record) {
	_, err := os.Stat(path)
	s.count("subagent in progress lines only", err != nil)
	s.count("subagent in a file only", lines == nil)
	s.count("subagent in both", err == nil && lines != nil)
	if err == nil {
		lines = records(s.t, path)
	}
	for _, line := range lines[:len(lines)-1] { // the last is the call's result too
		_, blocks := line.content(s.t)
		s.blocks(line, blocks)
	}
}

func (s *survey) prompt(line record, text string) {
	s.endTurn()
	s.sums["turns"]++
	s.keep("prose", text)
	isSlash := strings.HasPrefix(text, "<command-message>")
	s.count("slash", isSlash)
	s.count("short", isSlash || len(strings.Fields(text)) <= 5)
	s.count("assent", assenting.MatchString(text))
	s.count("assent to nothing", assenting.MatchString(text) && !strings.HasSuffix(s.reply, "?"))
	s.count("asks", strings.Contains(text, "?"))
	s.count("long", len(text) > 1000)
	s.count("plan carried out", strings.HasPrefix(text, "Implement the following plan:"))
	s.count("worktree", strings.Contains(line.Cwd, "/.worktrees/"))
	s.count("on main", line.GitBranch == "main")
	s.reply = ""
}

func (s *survey) blocks(line record, blocks []block) {
	for _, b := range blocks {
		switch b.Type {
		case "text":
			s.keep("prose", b.Text)
			s.count("done", strings.HasPrefix(b.Text, "Done"))
			s.reply = b.Text
		case "tool_use":
			s.calls[b.ID] = b
		case "tool_result":
			s.call(s.calls[b.ToolUseID], b, line.ToolUseResult)
		}
	}
}

func (s *survey) call(use, result block, detail json.RawMessage) {
	s.sums[use.Name]++
	input := decode[arguments](s.t, use.Input)
	s.countOnce("edits", use.Name == "Edit" || use.Name == "Write")
	s.count("refused with words", strings.Contains(result.Content, "the user said:"))
	s.count("plan refused", use.Name == "ExitPlanMode" && result.IsError)
	switch use.Name {
	case "Edit":
		s.keep("diffs", strings.Join(decode[editResult](s.t, detail).StructuredPatch[0].Lines, "\n"))
	case "Write":
		s.keep("diffs", input.Content)
	case "Read", "Grep":
		s.keep("input", string(use.Input))
		s.sums["read"] += float64(len(result.Content))
	default:
		s.keep("input", string(use.Input))
		s.keep("output", result.Content)
	}
	if use.Name == "Bash" {
		isPiped := piping.MatchString(input.Command)
		s.countOnce("commits", strings.Contains(input.Command, "git commit"))
		s.count("piped", isPiped)
		s.count("fault behind a pipe", isPiped && !result.IsError && faulting.MatchString(result.Content))
		s.count("formats", formatting.MatchString(input.Command))
		s.count("over 16 KB", len(result.Content) > 16<<10)
	}
}
