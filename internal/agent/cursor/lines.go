package cursor

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// chat is a transcript.
type chat struct {
	session   string
	exchanges []*exchange
	changed   time.Time
	size      int64
	badLines  int
}

// exchange is a user's message, with all that followed.
type exchange struct {
	session string
	key     string
	start   time.Time
	dated   bool   // its message has a time, to the minute
	line    uint64 // the hash of that message
	offset  int64
	prompt  string // "" if Cursor itself spoke
	hint    hint   // of the prompt
	blocks  []*block
	error   string
	ended   bool // by a line that says so, or by the next message
	rests   bool // its last line is a reply

	// See [chat.assign].
	heard   []*note
	replays int  // how many stops, its own among them, found the transcript as it found it
	movable bool // a further one would move its notes to the exchange before
}

// block is a reply, or a call of a tool.
type block struct {
	text   string
	tool   string
	input  jsonl.Value
	result *note
}

func (e *exchange) done() bool { return e.ended || e.rests }

func readChat(path string) (*chat, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	c := &chat{session: sessionIn(path), changed: info.ModTime().UTC(), size: info.Size()}
	last := &exchange{}
	err = jsonl.Scan(path, 0, func(line *jsonl.Line) bool {
		if line.Bad {
			c.badLines++
		}
		switch content := line.Get("message").Get("content"); {
		case line.Get("role").Is("user"):
			if next := opened(transcript.Text(content)); next != nil {
				next.session, next.offset, last.ended = c.session, line.End, true
				c.exchanges, last = append(c.exchanges, next), next
			}
		case line.Get("role").Is("assistant"):
			last.add(content)
		case line.Get("type").Is("turn_ended"):
			last.ended = true
			if why := line.Get("error").Text(); !strings.HasPrefix(why, "User aborted") {
				last.error = cmp.Or(why, last.error)
			}
		}
		return true
	})
	c.number()
	return c, err
}

// opened returns the exchange that a user's message begins, or nil if it is only Cursor's remarks.
func opened(text string) *exchange {
	e := &exchange{line: transcript.Hash(text)}
	// An attached file may mention the tag too.
	at := strings.Index("\n"+text, "\n<user_query>")
	if at < 0 {
		at = strings.Index(text, "<user_query>")
	}
	preamble := text
	if at >= 0 {
		preamble = text[:at]
		e.prompt, _ = transcript.Inside(text[at:], "user_query")
	} else if e.prompt = untagged(text); e.prompt == "" {
		return nil
	}
	if i := strings.LastIndex(preamble, "<timestamp>"); i >= 0 {
		stamp, _, _ := strings.Cut(preamble[i+len("<timestamp>"):], "</timestamp>")
		e.start, e.dated = parseStamp(strings.TrimSpace(stamp))
	}
	if _, rest, found := strings.Cut(preamble, "--- Cursor Command: "); found {
		command, _, _ := strings.Cut(rest, " ")
		if !strings.Contains(e.prompt, "/"+command) {
			e.prompt = strings.TrimSpace("/" + command + " " + e.prompt)
		}
	}
	if transcript.HasPrefix(e.prompt, "Briefly inform the user about the task result", "<system_notification>") {
		e.prompt = ""
	}
	return e
}

// untagged returns what follows the elements that a message begins with.
func untagged(text string) string {
	for {
		text = strings.TrimSpace(text)
		tag, _, _ := strings.Cut(strings.TrimPrefix(text, "<"), ">")
		_, rest, closed := strings.Cut(text, "</"+tag+">")
		isRemark := strings.HasPrefix(text, "<") && closed && (tag == "timestamp" || tag == "rules" || strings.Contains(tag, "_"))
		switch {
		case strings.HasPrefix(text, "[Previous conversation summary]"):
			return ""
		case !isRemark:
			return text
		}
		text = rest
	}
}

// parseStamp reads "Monday, Aug 24, 2026, 3:01 PM (UTC+5:30)".
func parseStamp(stamp string) (at time.Time, ok bool) {
	if at, err := time.Parse(time.RFC3339, stamp); err == nil {
		return at.UTC().Truncate(time.Second), true
	}
	local, zone, _ := strings.Cut(strings.Join(strings.Fields(stamp), " "), " (UTC")
	zone = strings.TrimSuffix(zone, ")")
	hoursText, minutesText, _ := strings.Cut(zone, ":")
	hours, _ := strconv.Atoi(hoursText) // UTC itself has no number
	minutes, _ := strconv.Atoi(minutesText)
	if strings.HasPrefix(zone, "-") {
		minutes = -minutes
	}
	for _, layout := range []string{"Monday, Jan 2, 2006, 3:04 PM", "Monday, January 2, 2006, 3:04 PM", "Monday, Jan 2, 2006, 15:04"} {
		if at, err := time.ParseInLocation(layout, local, time.FixedZone("", hours*3600+minutes*60)); err == nil {
			return at.UTC(), true
		}
	}
	return time.Time{}, false
}

func (e *exchange) add(content jsonl.Value) {
	e.ended, e.rests = false, true
	say := func(text string) {
		// The mark stands where reasoning was removed.
		for text = strings.TrimSpace(text); text == "[REDACTED]" || strings.HasSuffix(text, "\n[REDACTED]"); {
			text = strings.TrimSpace(strings.TrimSuffix(text, "[REDACTED]"))
		}
		if text != "" {
			e.blocks = append(e.blocks, &block{text: text})
		}
	}
	say(content.Text())
	for _, part := range content.Items() {
		if part.Get("type").Is("text") {
			say(part.Get("text").Text())
		} else if part.Get("type").Is("tool_use") {
			tool, input := unwrapped(part.Get("name").Text(), decoded(part.Get("input")))
			e.blocks, e.rests = append(e.blocks, &block{tool: tool, input: input.Clone()}), false
		}
	}
}

// number gives each exchange its key, and a start of its own. The key has the minute and a hint of
// the prompt, since going back to a checkpoint puts new turns in the place of old ones.
func (c *chat) number() {
	var minute int64
	counts := map[int64]int{}
	for _, e := range c.exchanges {
		if e.dated {
			minute = e.start.Unix()
			e.start = e.start.Add(time.Duration(counts[minute]) * time.Second)
		}
		e.hint = hintOf(e.prompt)
		e.key = fmt.Sprintf("%s/%d/%d/%d", c.session, minute, counts[minute], e.hint)
		counts[minute]++
	}
	next := c.changed.Truncate(time.Second).Add(time.Second)
	for i := len(c.exchanges) - 1; i >= 0; i-- {
		if e := c.exchanges[i]; !e.dated {
			e.start = next.Add(-time.Second)
		}
		next = c.exchanges[i].start
	}
}

// look is for [transcript.Survey]. No record has a version.
func look(record jsonl.Value) (transcript.Verdict, string) {
	if !record.Get("role").Exists() {
		return transcript.PassedIf(record.Get("type"), "turn_ended metadata"), ""
	}
	content := record.Get("message").Get("content")
	known := (record.Get("role").Is("user") || record.Get("role").Is("assistant")) && (content.IsList() || content.IsText())
	for _, part := range content.Items() {
		switch part.Get("type").Text() {
		case "text":
			known = known && part.Get("text").IsText()
		case "tool_use":
			known = known && part.Get("name").IsText()
		case "image", "thinking":
		default:
			known = false
		}
	}
	return transcript.TakenIf(known), ""
}
