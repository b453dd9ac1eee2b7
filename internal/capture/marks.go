package capture

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

type phase rune

const (
	opening   phase = 'o' // a session
	beginning phase = 'b' // a turn
	during    phase = 'd'
	ending    phase = 'e' // a turn
	closing   phase = 'c' // a session
)

func (p phase) ends() bool { return p == ending || p == closing }

// unknownSize stands in where a hook named a transcript that lies elsewhere.
const unknownSize = math.MaxInt64

// mark notes that a hook fired, and how long the transcript was then. Marks are
// how a later reader knows which turns ran under the skip switch.
type mark struct {
	phase phase
	skip  bool
	size  int64
	time  time.Time
}

// transcriptKey names a transcript without giving away its project. It
// survives archiving, which moves and compresses the file.
func transcriptKey(reader agent.Reader, path, session string) string {
	name, _, _ := strings.Cut(filepath.Base(cmp.Or(path, session)), ".json")
	if namer, ok := reader.(agent.Namer); ok && path != "" {
		name = namer.SessionIn(path)
	}
	return entry.DeriveID(reader.Name(), name)
}

func marksFile(paths config.Paths, key string) string {
	return filepath.Join(paths.State, "marks", key)
}

func (m mark) append(paths config.Paths, key string) error {
	return appendLine(marksFile(paths, key), fmt.Sprintf("%c %t %d %d", m.phase, m.skip, m.size, m.time.UnixNano()), m.skip)
}

// appendLine starts with a newline of its own, in case a crash cut the last line.
func appendLine(path, line string, durably bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + line + "\n")
	if err == nil && durably {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// marks are those of one transcript, oldest first.
type marks []mark

func readMarks(paths config.Paths, key string) (marks, error) {
	log := markLog{path: marksFile(paths, key)}
	return log.current()
}

// markLog reads a transcript's marks again whenever they have grown. A hook
// fires before its turn is written, so marks read after a turn cover it.
type markLog struct {
	path string
	size int64
	list marks
}

func (l *markLog) current() (marks, error) {
	if info, err := os.Stat(l.path); os.IsNotExist(err) || err == nil && info.Size() == l.size {
		return l.list, nil
	}
	text, err := safefile.ReadOptional(l.path)
	l.list, l.size = nil, int64(len(text))
	for line := range strings.Lines(string(text)) {
		if m, ok := parseMark(line); ok {
			l.list = append(l.list, m)
		}
	}
	return l.list, err
}

func parseMark(line string) (mark, bool) {
	field := strings.Fields(line)
	if len(field) != 4 {
		return mark{}, false
	}
	size, badSize := strconv.ParseInt(field[2], 10, 64)
	nanos, badTime := strconv.ParseInt(field[3], 10, 64)
	m := mark{phase: phase(field[0][0]), skip: field[1] == "true", size: size, time: time.Unix(0, nanos)}
	return m, badSize == nil && badTime == nil
}

// follows reports whether the mark was made after the turn's prompt was written.
func (m mark) follows(turn *agent.Turn) bool {
	if m.size == unknownSize || turn.Offset == 0 {
		return !m.time.Before(turn.Start)
	}
	return m.size >= turn.Offset
}

// around returns the marks just before and just after a turn's prompt; zero ones where there are none.
func (list marks) around(turn *agent.Turn) (before, after mark) {
	i := slices.IndexFunc(list, func(m mark) bool { return m.follows(turn) })
	if i < 0 {
		i = len(list)
	} else {
		after = list[i]
	}
	if i > 0 {
		before = list[i-1]
	}
	return before, after
}

// skipped reports whether a turn may have run under the skip switch.
func (list marks) skipped(turn *agent.Turn) bool {
	// A transcript that lags puts a turn after its own marks.
	beganNear := func(m mark) bool {
		return m.skip && (m.phase == beginning || m.phase == opening) && m.time.Sub(turn.Start).Abs() < turn.Vague
	}
	if slices.ContainsFunc(list, beganNear) {
		return true
	}
	before, after := list.around(turn)
	// Some clients write the prompt a moment before they announce it.
	delay := after.time.Sub(turn.Start).Abs()
	announced := delay < 5*time.Second
	// Where only the clock orders them, the nearer of two announcements with no end between them is the turn's own.
	isUnended := turn.Offset == 0 && before.phase == beginning && after.phase == beginning
	isOthers := isUnended && announced && delay < turn.Start.Sub(before.time)
	if before.skip && !isOthers && (!before.phase.ends() || after.skip) {
		return true
	}
	beginsAnother := after.phase == opening || after.phase == beginning
	return after.skip && (!beginsAnother || announced)
}

// hookIsDue reports whether a turn has only just ended, in a session whose
// hooks fire. Its own hook is worth the wait: it sees the work tree.
func (list marks) hookIsDue(turn *agent.Turn) bool {
	return len(list) > 0 && time.Since(turn.End).Abs() < 5*time.Second &&
		!slices.ContainsFunc(list, func(m mark) bool { return m.phase.ends() && m.follows(turn) })
}

// adoptMarks copies the skip marks that were made under another name of a transcript.
func adoptMarks(paths config.Paths, from, to string) error {
	list, err := readMarks(paths, from)
	if !slices.ContainsFunc(list, func(m mark) bool { return m.skip }) {
		return err
	}
	for _, m := range list {
		m.size = unknownSize
		if err := m.append(paths, to); err != nil {
			return err
		}
	}
	return os.Remove(marksFile(paths, from))
}

// liveFor is how long after a turn the work tree is taken to show that turn.
const liveFor = time.Minute

// window returns when the hooks around a turn fired, if it has only just ended.
// next is the turn after it, or nil.
func (list marks) window(turn, next *agent.Turn) (from, to time.Time, live bool) {
	if turn.Sent {
		return turn.Start, turn.End, time.Since(turn.End).Abs() < liveFor
	}
	for _, m := range list {
		if m.phase == ending && m.follows(turn) && (next == nil || !m.follows(next)) {
			to = m.time
		}
	}
	before, after := list.around(turn)
	if before.phase == beginning {
		from = before.time
	} else if after.phase == beginning && after.time.Before(to) {
		from = after.time
	}
	return from, to, time.Since(to) < liveFor
}
