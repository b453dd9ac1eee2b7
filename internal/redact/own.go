package redact

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/redact/script"
)

var (
	isOwnToolName = wordSet(`diary_search diary_read diary_blame diary_trace diary_why diary_recent diary_tasks
		memory_list memory_add memory_forget memory_conversations memory_learn
		attribute_to_sources claim_for_self consult_model read_user_notes`)
	// isOwnSubcommand knows the second words. The first is always a command's name.
	isOwnSubcommand = wordSet(`key+list key+export key+import key+add key+remove key+rotate
		memory+list memory+add memory+forget memory+conversations memory+learn notion+init notion+ensure notion+push notion+ops notion+review
		project+merge project+split tasks+close tasks+reopen
		reflect+review reflect+live reflect+note reflect+notes reflect+export team+init team+join team+members team+share team+unshare
		team+scrub team+stats team+weekly team+monthly team+add-member team+remove-member team+rules`)
)

// isOwnTool knows git-diary's MCP tools, whatever an agent puts before their names.
func isOwnTool(name string) bool {
	for i := range min(len(name), maxPathLen) {
		if (i == 0 || !isAlnum(name[i-1])) && (isOwnToolName(name[i:]) || strings.HasPrefix(name[i:], "welfare_") && !strings.Contains(name[i:], "__")) {
			return true
		}
	}
	server, _, hasTool := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	return hasTool && isOwnServer(server)
}

func isOwnServer(name string) bool {
	return strings.HasSuffix(name, "git-diary") || strings.HasSuffix(name, "git_diary")
}

// ownArguments returns what follows `git diary` or `git-diary`, and whether c runs that.
func ownArguments(c *script.Command) ([]script.Word, bool) {
	switch c.Program() {
	case "git-diary":
		return c.Args[1:], true
	case "git":
		if verb, rest := gitVerb(c.Args[1:]); verb == "diary" {
			return rest, true
		}
	case "go":
		isPackage := func(w script.Word) bool { return !strings.HasPrefix(w.Text, "-") }
		if len(c.Args) > 2 && c.Args[1].Text == "run" {
			at := 2 + slices.IndexFunc(c.Args[2:], isPackage)
			name, _, _ := strings.Cut(strings.TrimSuffix(c.Args[at].Text, "/"), "@")
			return c.Args[at+1:], script.ProgramName(name) == "git-diary"
		}
	}
	return nil, false
}

func gitVerb(args []script.Word) (verb string, rest []script.Word) {
	for i := 0; i < len(args); i++ {
		switch text := args[i].Text; {
		case slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace"}, text):
			i++
		case !strings.HasPrefix(text, "-"):
			return text, args[i+1:]
		}
	}
	return "", nil
}

// ownInput returns all that c is given but the words of its subcommand.
func ownInput(c *script.Command, args []script.Word) (input []script.Range) {
	first := 0
	for first < len(args) && (strings.HasPrefix(args[first].Text, "-") || args[first].Text == maskedPath) {
		if args[first].Text == "--home" || args[first].Text == "--diary" {
			first++
		}
		first++
	}
	for i, arg := range args {
		isCommand := i == first && len(arg.Text) < 16 && all(arg.Text, isLower)
		if !isCommand && (i != first+1 || !isOwnSubcommand(args[first].Text+"+"+arg.Text)) {
			input = append(input, arg.Range)
		}
	}
	for _, d := range c.Documents {
		input = append(input, d.Whole...)
	}
	return input
}

// spelledOut returns the text that some commands print from their own words.
func spelledOut(commands []*script.Command) (texts []script.Range) {
	for _, c := range commands {
		for _, d := range c.Documents {
			texts = append(texts, d.Whole...)
		}
		for _, pipeline := range c.Script {
			texts = append(texts, spelledOut(pipeline)...)
		}
		switch program := c.Program(); {
		case len(c.Args) == 1 && strings.ContainsAny(c.Args[0].Text, " \n\"{"): // a string by itself, as in PowerShell
			texts = append(texts, c.Args[0].Range)
		case isEcho(program), program == "jq" && len(c.Args) > 1 && strings.Contains(c.Args[1].Text, "n"):
			for _, arg := range c.Args[1:] {
				texts = append(texts, arg.Range)
			}
		}
	}
	return texts
}

// blank masks some ranges of a command. Those with only space between them become one.
func blank(command string, ranges []script.Range) string {
	slices.SortFunc(ranges, func(a, b script.Range) int { return a.Start - b.Start })
	var spans []span
	for _, r := range ranges {
		last := len(spans) - 1
		if last >= 0 && strings.Trim(command[min(spans[last].end, r.Start):r.Start], " \t\r\n\\") == "" {
			spans[last].end = max(spans[last].end, r.End)
		} else {
			spans = append(spans, span{r.Start, r.End, maskedPath})
		}
	}
	masked, _ := replace(command, spans)
	return masked
}
