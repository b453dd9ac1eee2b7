package importer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
)

// The Fields of an entry from agent-diary.
const (
	uncommittedField = "uncommitted" // what a version before 4.9 measured: the work tree, not the turn
	authorField      = "author"      // whose it was, if not the user's
)

const manualSession = "manual"

var (
	statsPattern   = lazily(`\+\s*(\d+)\s*/\s*[-−–]\s*(\d+)`)
	countPattern   = lazily(`\d+`)
	sessionPattern = lazily(`</summary>\s*<code>([^<]*)</code>`)
)

// day is a day file of agent-diary.
type day struct {
	date   string
	zone   *time.Location
	manual bool   // `write` made it, not the hook
	author string // "" for the user
}

func (d day) entries(text string, left damage) (entries []*entry.Entry) {
	namesakes := map[string]int{}
	for _, b := range splitDay(text, left) {
		start, err := parseTime(d.date+" "+b.clock, d.zone)
		if err != nil {
			left(b.line, err)
			continue
		}
		e := b.entry()
		e.Time = start.Truncate(time.Second)
		if d.manual || e.Session == manualSession {
			e.Kind, e.Agent = entry.KindNote, ""
		}
		if e.Session == manualSession {
			e.Session = ""
		}
		if d.author != "" {
			setField(e, authorField, d.author)
		}
		// By the clock on the wall, so that a copy read under another zone is the same entry.
		key := strings.Join([]string{d.author, e.Time.Format(time.DateTime), e.Project, e.Session}, "/")
		e.ID = entry.DeriveID(AgentDiary, fmt.Sprint(key, "/", namesakes[key]))
		namesakes[key]++
		entries = append(entries, e)
	}
	return entries
}

func (b *block) entry() *entry.Entry {
	e := &entry.Entry{
		Kind: entry.KindTurn, Agent: originalAgent().Name, Source: AgentDiary, Project: known(b.project),
		Text:    strings.TrimSpace(strings.Join(b.sections[noSection], "\n")),
		Prompts: slices.DeleteFunc(b.sections[requestsSection], func(prompt string) bool { return prompt == "" }),
		Replies: replies(b.sections[responseSection]), Summary: proseItems(b.sections[summarySection]), Errors: proseItems(b.sections[issuesSection]),
		Masked: number(countPattern().FindString(b.joined(maskedSection))),
	}
	if part := sessionPattern().FindStringSubmatch(b.joined(detailsSection)); part != nil {
		e.Session = known(strings.TrimSpace(part[1]))
	}
	e.Categories = []string{} // an entry that had none gets none
	for i, name := range strings.Split(b.joined(categoriesSection), "`") {
		if i%2 == 1 && name != "" {
			e.Categories = append(e.Categories, name)
		}
	}
	for _, path := range b.sections[createdSection] {
		e.Files = append(e.Files, entry.File{Path: unspan(path), Change: entry.Created})
	}
	for _, path := range b.sections[modifiedSection] {
		e.Files = append(e.Files, entry.File{Path: unspan(path), Change: entry.Modified})
	}
	for _, command := range b.sections[commandsSection] {
		e.Commands = append(e.Commands, entry.Command{Command: command})
	}
	b.readGit(e)
	if part := statsPattern().FindStringSubmatch(b.joined(statsSection)); part != nil {
		setField(e, entry.LinesAddedField, float64(number(part[1])))
		setField(e, entry.LinesRemovedField, float64(number(part[2])))
	}
	return e
}

func (b *block) joined(s section) string {
	return strings.Join(b.sections[s], " ")
}

func (b *block) readGit(e *entry.Entry) {
	for _, item := range slices.Backward(b.sections[gitSection]) {
		label, rest, _ := strings.Cut(item, "`")
		value, subject, _ := strings.Cut(rest, "`")
		if strings.Contains(label, "🌿") || strings.Contains(label, "Branch") || strings.Contains(label, "브랜치") {
			e.Branch = value
		} else if value != "" {
			e.Commits = append(e.Commits, entry.Commit{Hash: value, Subject: withoutGitmoji(strings.TrimSpace(subject))})
		}
	}
}

// withoutGitmoji takes off only the emoji that agent-diary would have put there.
func withoutGitmoji(subject string) string {
	const selector = "\uFE0F"
	first, rest, _ := strings.Cut(subject, " ")
	if emoji := describe.Gitmoji(rest); emoji != "" && strings.TrimSuffix(first, selector) == strings.TrimSuffix(emoji, selector) {
		return rest
	}
	return subject
}

func replies(lines []string) (texts []string) {
	var reply []string
	for _, line := range append(lines, "") {
		if line != "" {
			line = strings.TrimPrefix(strings.TrimLeft(line, " \t"), ">")
			reply = append(reply, strings.TrimPrefix(strings.TrimRight(line, " \t"), " "))
		} else if text := strings.Join(reply, "\n"); strings.TrimSpace(text) != "" {
			texts, reply = append(texts, text), nil
		}
	}
	return texts
}

// proseItems joins each item with its further lines, which may hold lists of their own.
func proseItems(lines []string) (texts []string) {
	items := [][]string{nil}
	bullet := ""
	for _, line := range lines {
		text, isItem := listItem(line)
		if isItem && bullet == "" {
			bullet = line[:len(line)-len(strings.TrimLeft(line, " \t"))+1]
		}
		if isItem && strings.HasPrefix(line, bullet) {
			items, line = append(items, nil), text
		}
		items[len(items)-1] = append(items[len(items)-1], line)
	}
	for _, item := range items {
		if text := strings.TrimSpace(strings.Join(item, "\n")); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func setField(e *entry.Entry, key string, value any) {
	if e.Fields == nil {
		e.Fields = map[string]any{}
	}
	e.Fields[key] = value
}

// withoutRepeats undoes what agent-diary did before 4.9, when each turn wrote up
// its session from the top. An entry keeps what it adds to the one before it,
// and goes if that is nothing.
func withoutRepeats(entries []*entry.Entry) (kept []*entry.Entry) {
	type history struct {
		last, stored *entry.Entry // as it was read, and as it is kept
		newer        bool         // a version from 4.9 on has written to the session
	}
	sessions := map[[2]any]*history{}
	for _, e := range entries {
		if e.Kind != entry.KindTurn {
			kept = append(kept, e)
			continue
		}
		if len(e.Commits) == 0 && len(e.Replies) == 0 { // later versions count lines only in commits
			setAsideLines(e)
		}
		key := [2]any{e.Session, e.Fields[authorField]}
		h := sessions[key]
		switch {
		case h == nil || e.Session == "":
			sessions[key] = &history{last: e, stored: e}
		case h.newer || !repeats(e, h.last):
			h.newer = true
		default:
			setAsideLines(h.stored)
			setAsideLines(e)
			h.last, e = e, beyond(e, h.last)
			if e == nil {
				continue
			}
		}
		kept = append(kept, e)
	}
	return kept
}

func setAsideLines(e *entry.Entry) {
	if added, removed := e.Lines(); added+removed > 0 {
		e.Fields[uncommittedField] = fmt.Sprintf("+%d -%d lines", added, removed)
		delete(e.Fields, entry.LinesAddedField)
		delete(e.Fields, entry.LinesRemovedField)
	}
}

func repeats(e, earlier *entry.Entry) bool {
	return len(e.Replies)+len(earlier.Replies) == 0 && len(earlier.Prompts) > 0 &&
		startsWith(e.Prompts, earlier.Prompts) && startsWith(e.Commands, earlier.Commands)
}

func startsWith[T comparable](list, start []T) bool {
	return len(list) >= len(start) && slices.Equal(list[:len(start)], start)
}

// beyond returns what an entry adds to one that it repeats, or nil.
func beyond(e, earlier *entry.Entry) *entry.Entry {
	rest := *e
	rest.Prompts, rest.Commands = e.Prompts[len(earlier.Prompts):], e.Commands[len(earlier.Commands):]
	rest.Summary, rest.Errors = without(e.Summary, earlier.Summary, strings.Clone), without(e.Errors, earlier.Errors, strings.Clone)
	rest.Files = without(e.Files, earlier.Files, func(f entry.File) string { return f.Path })
	rest.Commits = without(e.Commits, earlier.Commits, func(c entry.Commit) string { return c.Hash })
	rest.Masked = max(e.Masked-earlier.Masked, 0)
	if len(rest.Prompts)+len(rest.Commands)+len(rest.Summary)+len(rest.Errors)+len(rest.Files)+len(rest.Commits)+len(rest.Text) == 0 {
		return nil
	}
	return &rest
}

func without[T any](list, seen []T, key func(T) string) []T {
	old := make(map[string]bool, len(seen))
	for _, item := range seen {
		old[key(item)] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return old[key(item)] })
}
