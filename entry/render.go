package entry

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxSize is the most bytes that [Render] writes and [Parse] reads.
const MaxSize = 8 << 20

// The fixed text of the format.
const (
	frontMarker  = "---"
	detailsStart = "<details><summary>Details</summary>"
	detailsFence = "```yaml"
	detailsEnd   = "</details>"
	escapedInfo  = " escaped"

	tasksHeader  = "| Task | Status |\n|---|---|"
	tokensHeader = "| Model | Input | Cache read | Cache write | Output |\n|---|--:|--:|--:|--:|"

	shellSuffix  = ", by a command"
	seenSuffix   = ", only seen"
	passedPrefix = "✓"
	failedPrefix = "✗ exit "
)

// Render returns the Markdown form of e, from which [Parse] gets e back. It
// fails on text that is not UTF-8, and if the result would exceed [MaxSize].
func Render(e *Entry) ([]byte, error) {
	properties, err := renderProperties(e)
	if err != nil {
		return nil, fmt.Errorf("cannot write entry %q: %w", e.ID, err)
	}
	b := append(make([]byte, 0, 2048), frontMarker+"\n"...)
	b = append(append(b, properties.front...), frontMarker+"\n"...)
	if e.Title != "" {
		b = append(appendInline(append(b, "\n# "...), e.Title), '\n')
	}
	if e.Text != "" {
		b = appendProse(b, e.Text)
	}
	b = appendSection(b, "\n## Prompt\n", e.Prompts, appendProse)
	b = appendSection(b, "\n## Reply\n", e.Replies, appendProse)
	b = appendLists(b, e, func(name string) string { return "## " + name })
	if b, err = appendSteps(b, e); err != nil {
		return nil, fmt.Errorf("cannot write entry %q: %w", e.ID, err)
	}
	if len(properties.details) > 0 {
		b = append(b, "\n"+detailsStart+"\n\n"+detailsFence+"\n"...)
		b = append(append(b, properties.details...), "```\n\n"+detailsEnd+"\n"...)
	}
	if len(b) > MaxSize {
		return nil, fmt.Errorf("cannot write entry %q: it takes %d bytes, and the limit is %d", e.ID, len(b), MaxSize)
	}
	if !utf8.Valid(b) {
		return nil, fmt.Errorf("cannot write entry %q: it holds text that is not UTF-8", e.ID)
	}
	return b, nil
}

func appendLists(b []byte, e *Entry, heading func(name string) string) []byte {
	above := func(name string) string { return "\n" + heading(name) + "\n\n" }
	b = appendSection(b, above("Summary"), e.Summary, appendSummary)
	b = appendSection(b, above("Files"), e.Files, appendFile)
	b = appendSection(b, above("Commands"), e.Commands, appendCommand)
	b = appendSection(b, above("Commits"), e.Commits, appendCommit)
	b = appendSection(b, above("Tasks")+tasksHeader+"\n", e.Tasks, appendTask)
	b = appendSection(b, above("Errors"), e.Errors, appendError)
	return appendSection(b, above("Tokens")+tokensHeader+"\n", e.Tokens, appendTokens)
}

func appendSection[T any](b []byte, heading string, rows []T, appendRow func([]byte, T) []byte) []byte {
	if len(rows) > 0 {
		b = append(b, heading...)
	}
	for _, row := range rows {
		b = appendRow(b, row)
	}
	return b
}

func appendProse(b []byte, text string) []byte {
	b = append(b, '\n')
	if !quotable(text) {
		return appendFence(b, text, "text", "")
	}
	return appendLines(b, text, "> ", ">")
}

func appendFence(b []byte, text, language, indent string) []byte {
	if hasHidden(text) {
		text, language = string(appendEscaped(nil, text, `\`)), language+escapedInfo
	}
	fence := indent + strings.Repeat("`", max(3, longestRun(text, '`')+1))
	b = append(append(append(b, fence...), language...), '\n')
	return append(append(appendLines(b, text, indent, ""), fence...), '\n')
}

func appendLines(b []byte, text, prefix, emptyLine string) []byte {
	for line := range strings.SplitSeq(text, "\n") {
		if line == "" {
			b = append(b, emptyLine...)
		} else {
			b = append(append(b, prefix...), line...)
		}
		b = append(b, '\n')
	}
	return b
}

// appendLast ends a row with text, if there is any.
func appendLast(b []byte, text string) []byte {
	if text != "" {
		b = appendInline(append(b, ' '), text)
	}
	return append(b, '\n')
}

// appendCode ends a row with code: inline if it is one line, else as a block.
func appendCode(b []byte, code, language string) []byte {
	if strings.Contains(code, "\n") {
		return appendFence(append(b, '\n'), code, language, "  ")
	}
	return append(appendSpan(append(b, ' '), code), '\n')
}

func appendSummary(b []byte, line string) []byte { return appendLast(append(b, '-'), line) }

func appendError(b []byte, message string) []byte { return appendCode(append(b, '-'), message, "text") }

func appendFile(b []byte, f File) []byte {
	b = appendSpan(append(b, "- "...), f.Path)
	b = appendInline(append(b, ' '), string(f.Change))
	b = strconv.AppendInt(append(b, ", +"...), int64(f.Added), 10)
	b = strconv.AppendInt(append(b, " −"...), int64(f.Removed), 10)
	if f.Shell {
		b = append(b, shellSuffix...)
	}
	if f.Seen {
		b = append(b, seenSuffix...)
	}
	return append(b, '\n')
}

func appendCommand(b []byte, c Command) []byte {
	b = append(b, '-')
	switch {
	case c.Exit == nil:
	case *c.Exit == 0:
		b = append(b, " "+passedPrefix...)
	default:
		b = strconv.AppendInt(append(b, " "+failedPrefix...), int64(*c.Exit), 10)
	}
	return appendCode(b, c.Command, "sh")
}

func appendCommit(b []byte, c Commit) []byte {
	return appendLast(appendSpan(append(b, "- "...), abbreviate(c.Hash)), c.Subject)
}

func appendTask(b []byte, t Task) []byte {
	b = appendInline(append(b, "| "...), t.Subject)
	return append(appendInline(append(b, " | "...), t.Status), " |\n"...)
}

func appendTokens(b []byte, t Tokens) []byte {
	b = appendInline(append(b, "| "...), t.Model)
	for _, count := range []int64{t.Input, t.CacheRead, t.CacheWrite, t.Output} {
		b = append(b, " | "...)
		digits := strconv.FormatInt(count, 10)
		for i := range len(digits) {
			if i > 0 && (len(digits)-i)%3 == 0 && digits[i-1] != '-' {
				b = append(b, ',')
			}
			b = append(b, digits[i])
		}
	}
	return append(b, " |\n"...)
}

// Inline returns text as one line of Markdown in which nothing is markup.
func Inline(text string) string {
	return string(appendInline(make([]byte, 0, len(text)+len(text)/8), text))
}

// Quote returns text as a block of Markdown, after an empty line. Nothing in
// it can end the block, or render as HTML or an image.
func Quote(text string) string {
	return string(appendProse(nil, text))
}

// Lists returns the Markdown of the sections of e that are lists or tables,
// each under the heading that the function makes of its English name.
func Lists(e *Entry, heading func(name string) string) string {
	return string(appendLists(nil, e, heading))
}
