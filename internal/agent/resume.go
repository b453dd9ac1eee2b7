package agent

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Resumer is how an agent goes on with a session.
type Resumer struct {
	// Command reopens a session, once its id is added.
	Command []string
	// Program, if set, finds what the first word of Command and Start is on this machine.
	Program func(home string) string
	// Opens reports whether the agent, started in a folder, would find a transcript. Without it, it finds any.
	Opens func(transcript, dir string) bool

	// Rebuild returns the files of a new session, the transcript last. It writes none. It may be nil.
	Rebuild func(home string, c *Conversation) (session string, files []NewFile)
	// Import, if set, is the command that loads such a transcript, once its path is added. Rebuild then gives only a name.
	Import []string
	// Start begins a session with a prompt, once that is added. An agent without Rebuild is so told where its handover is.
	Start []string
	// Room is how many tokens a rebuilt conversation may have. The rest of the context is for the work to come.
	Room int
}

// At returns the agent with the program that it has in a user's home.
func (a *Agent) At(home string) *Agent {
	if a.Resume.Program == nil {
		return a
	}
	here, program := *a, []string{a.Resume.Program(home)}
	here.Resume.Command, here.Resume.Start = slices.Concat(program, a.Resume.Command[1:]), slices.Concat(program, a.Resume.Start[1:])
	return &here
}

// NewFile is a file that must not be there yet.
type NewFile struct {
	Path string
	Data []byte
}

// Conversation is what a rebuilt session holds.
type Conversation struct {
	Dir, Branch string
	Now         time.Time
	// Messages begin with the user's [Opening], and end with the assistant's text. No two texts in a row have one role.
	Messages []Message
}

// Role says whose a message is.
type Role int

// The roles.
const (
	User Role = iota
	Assistant
	Shell // a command that the assistant ran, with its result
)

// Message is one part of a [Conversation].
type Message struct {
	Role   Role
	Text   string // or the command
	Output string
	Exit   int
}

// TimeOf dates a message. All are of just now, since agents delete old sessions.
func (c *Conversation) TimeOf(message int) string {
	at := c.Now.Add(time.Duration(message-len(c.Messages)) * time.Millisecond)
	return at.UTC().Format("2006-01-02T15:04:05.000Z")
}

// The marks of a rebuilt session are ids and text, since only those outlast a fork or a migration by the agent.
const (
	copySuffix   = "-d1a7c0b1ed00"
	openingStart = "git-diary rebuilt this conversation from session "
)

// NewUUID returns a random one.
func NewUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// CopyID returns a UUID for a part of a rebuilt conversation, which readers leave out.
func CopyID() string { return NewUUID()[:36-len(copySuffix)] + copySuffix }

// IsCopy reports whether an id ends with one from [CopyID].
func IsCopy(id string) bool { return strings.HasSuffix(id, copySuffix) }

// Opening is the first line of a conversation that is rebuilt from a session.
func Opening(session string) string { return openingStart + session + "\n" }

// Continued returns the session that an [Opening] names, or "" for any other text.
func Continued(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	if session, found := strings.CutPrefix(line, openingStart); found && IsSessionID(session) {
		return strings.Clone(session)
	}
	return ""
}

const longestID = 128

// IsSessionID refuses what a program would take for a flag, a shell for code, or a model for a sentence.
func IsSessionID(id string) bool {
	plain := strings.Trim(strings.ToLower(id), "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
	return plain && id != "" && id[0] != '-' && len(id) <= longestID
}

// A handover lies between these, so that a prompt or an output that holds one does not bring its text into the diary again.
const (
	handoverStart = "<!-- git-diary handover of session "
	handoverEnd   = "<!-- end of git-diary handover -->"
)

// Handover marks a text as that of a session.
func Handover(session, text string) string {
	return handoverStart + session + " -->\n" + strings.ReplaceAll(text, handoverEnd, "") + "\n" + handoverEnd + "\n"
}

// WithoutHandovers returns a prompt with each [Handover] replaced by its name, and the first one's session or "".
func WithoutHandovers(prompt string) (typed, session string) { return withoutHandovers(prompt, false) }

// OutputWithoutHandovers does the same for what a tool printed, which may end before a handover does.
func OutputWithoutHandovers(output string) string {
	output, _ = withoutHandovers(output, true)
	return output
}

func withoutHandovers(text string, mayBeCut bool) (without, first string) {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, handoverStart)
		if !found {
			break
		}
		b.WriteString(before)
		session, _, named := strings.Cut(rest[:min(len(rest), longestID+len(" -->"))], " -->")
		if !named || !IsSessionID(session) {
			b.WriteString(handoverStart)
			text = rest
			continue
		}
		_, after, whole := strings.Cut(rest, handoverEnd)
		if !whole && !mayBeCut {
			text = handoverStart + rest
			break
		}
		b.WriteString("[handover of session " + session + "]")
		text, first = after, cmp.Or(first, strings.Clone(session))
	}
	if b.Len() == 0 {
		return text, ""
	}
	return b.String() + text, first
}

// Object is a JSON object.
type Object = map[string]any

// Lines writes records as JSON Lines.
func Lines(records []Object) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	for _, record := range records {
		_ = encoder.Encode(record) // it holds only texts and numbers
	}
	return b.Bytes()
}
