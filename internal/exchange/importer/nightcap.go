package importer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/assist/journal"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

const (
	nightcapState   = ".state.json"
	nightcapProgram = "claude_bin" // a key of its settings
	ownProgram      = "diary"      // in the command of a journal that git-diary wrote in this layout
)

var (
	titlePattern  = lazily(`^#\s*(?:` + dateSyntax + `)?[\s\pZ]*(?:[—–]|--?)?[\s\pZ]*(.*)$`)
	periodPattern = lazily(`^(.+?)[\s\pZ,]+(` + clockSyntax + `)(?:[\s\pZ]*(?:to|[—–-])[\s\pZ]*(.+))?$`)
	chatPattern   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(` + strings.Join(all.Agents().Names(ownProgram), "|") + `)\s+(?:--)?resume\s+([\w.-]+)`)
	})
)

func (r *run) readNightcap(ctx context.Context) error {
	zone := time.Local
	var done []string
	if file := filepath.Join(r.Path, nightcapState); safefile.Exists(file) {
		if text, ok := r.text(file); ok {
			done, zone = parseNightcapState(text, r.damageIn(file))
		}
	}
	err := r.eachFile(ctx, func(file, text string) []*entry.Entry {
		if filepath.Base(file) == nightcapState {
			return nil
		}
		e := parseJournal(text, cmp.Or(r.Zone, zone), r.damageIn(file))
		if e == nil {
			return nil
		}
		done = append(done, e.Session)
		return []*entry.Entry{e}
	})
	if err != nil || r.DryRun {
		return err
	}
	return journal.Settle(r.config.Paths, done, time.Now())
}

// parseNightcapState returns the sessions that are done, and the zone of the machine that nightcap ran on.
func parseNightcapState(text string, left damage) (sessions []string, zone *time.Location) {
	state := parseObject(text, left)
	sessions = slices.Collect(maps.Keys(state.Get("sessions").Map()))
	// The local zone also knows the offset of other seasons.
	swept, err := time.ParseInLocation(time.RFC3339, state.Get("last_sweep").Str, time.Local)
	if _, offset := swept.Zone(); err == nil && swept.Format("-0700") != swept.Local().Format("-0700") {
		return sessions, time.FixedZone("", offset)
	}
	return sessions, time.Local
}

// parseJournal reads one of nightcap's entries, or returns nil.
func parseJournal(text string, zone *time.Location, left damage) *entry.Entry {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	title, header, lineOf, at := "", map[string]string{}, map[string]int{}, 0
	for ; at < len(lines); at++ {
		line := strings.TrimSpace(strings.ReplaceAll(lines[at], "\u00a0", " "))
		key, value, _ := strings.Cut(bulleted(line), ":")
		key = strings.ToLower(strings.TrimSpace(key))
		if strings.HasPrefix(line, "#") && title == "" && len(header) == 0 {
			title = titlePattern().FindStringSubmatch(line)[4]
		} else if lineOf[key] == 0 && strings.Contains(" date agent project chat transcript entry ", " "+key+" ") {
			header[key], lineOf[key] = strings.TrimSpace(value), at+1
		} else if line != "" {
			break
		}
	}
	e := &entry.Entry{
		Kind: entry.KindJournal, Source: Nightcap, Title: known(title), Cwd: known(unspan(header["project"])),
		Text: strings.TrimSpace(strings.Join(lines[at:], "\n")),
	}
	chat := chatPattern().FindStringSubmatch(header["chat"])
	var err error
	switch {
	case !utf8.ValidString(text):
		at, err = strings.Count(text[:strings.IndexRune(text, utf8.RuneError)], "\n")+1, errNotUTF8
	case e.Text == "":
		at, err = strings.Count(strings.TrimRight(text, "\n"), "\n")+1, errors.New("the entry is cut short: it has no text")
	case lineOf["date"] == 0 || chat == nil:
		at, err = cmp.Or(lineOf["chat"], at+1), errors.New("the header needs the lines `- date:` and `- chat:`, with a session's id")
	default:
		e.Time, e.End, err = parsePeriod(header["date"], zone)
		at = lineOf["date"]
	}
	if err != nil {
		left(at, err)
		return nil
	}
	e.Agent, e.Session = chat[1], chat[2]
	for _, a := range all.Agents() {
		if e.Agent == ownProgram && strings.HasPrefix(header["agent"], a.Title) {
			e.Agent = a.Name
		}
	}
	e.ID = journal.EntryID(e.Agent, e.Session)
	if _, model, ok := strings.Cut(header["agent"], "("); ok {
		setField(e, journal.ModelField, strings.TrimSuffix(model, ")"))
	}
	if transcript := unspan(header["transcript"]); transcript != "" {
		setField(e, journal.TranscriptField, transcript)
	}
	return e
}
