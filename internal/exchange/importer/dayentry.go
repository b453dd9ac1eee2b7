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
