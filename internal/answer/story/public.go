package story

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// publish gives each turn the words that may be posted: none of another project, and no folder or session id.
// All that is quoted is cut from those, so that no half of a path slips through.
func (t *teller) publish(ctx context.Context, sessions []session, scrub *scrubber) error {
	turns := slices.Concat(sessions...)
	var projects []string
	items := lists.Map(turns, func(turn *turn) index.Item {
		if t.Repository.Holds(turn.Origin) {
			projects = lists.Union(projects, turn.Project)
		}
		item := turn.Item
		item.Entry = withQuestions(turn.Entry)
		return item
	})
	items, err := t.Diary.Index.Within(ctx, items, projects)
	for _, turn := range turns {
		turn.said = &entry.Entry{}
		at := slices.IndexFunc(items, func(item index.Item) bool { return item.ID == turn.ID && item.Member == turn.Member })
		if at >= 0 && t.Repository.Holds(turn.Origin) {
			turn.said = scrub.words(turn.Entry, items[at].Entry)
		}
	}
	return err
}

// withQuestions adds the agent's questions to its replies, where the rule for projects sees them.
func withQuestions(e *entry.Entry) *entry.Entry {
	with := *e
	with.Replies = slices.Clone(e.Replies)
	for _, step := range e.Steps {
		if step.Type == entry.StepQuestion {
			with.Replies = append(with.Replies, step.Text)
		}
	}
	return &with
}

// words returns what was said in a turn, as far as a copy of it allows. Of its steps only the dialogue is left.
func (s *scrubber) words(e, allowed *entry.Entry) *entry.Entry {
	isAllowed := func(text string) bool {
		return slices.Contains(allowed.Prompts, text) || slices.Contains(allowed.Replies, text)
	}
	public := func(texts []string) []string {
		return lists.Map(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !isAllowed(text) }), s.clean)
	}
	said := &entry.Entry{
		Kind: e.Kind, Text: s.clean(allowed.Text), Prompts: public(e.Prompts), Replies: public(e.Replies), Summary: lists.Map(allowed.Summary, s.clean),
	}
	if len(e.Prompts) == 0 && len(e.Replies) == 0 { // a summary has nothing else
		said.Title = s.clean(allowed.Title)
	}
	for _, file := range allowed.Files {
		said.Files = append(said.Files, entry.File{Path: path.Base(file.Path), Seen: file.Seen})
	}
	for _, commit := range allowed.Commits {
		said.Commits = append(said.Commits, entry.Commit{Subject: s.clean(commit.Subject)})
	}
	for _, step := range e.Steps {
		told := entry.Step{Type: step.Type, Failed: step.Failed && step.Output == ""} // with no error, the user refused it
		isDialogue := step.Type == entry.StepPrompt || step.Type == entry.StepPlan || step.Type == entry.StepQuestion
		if isDialogue && isAllowed(step.Text) {
			told.Text = s.clean(step.Text)
		}
		if isAllowed(step.Answer) {
			told.Answer = s.clean(step.Answer)
		}
		said.Steps = append(said.Steps, told)
	}
	return said
}

const leftOut = "…"

// scrubber takes folders and session ids out of text.
type scrubber struct {
	folders, ids *regexp.Regexp
	cwds         []string // longest first
}

func newScrubber(home string, sessions []session) *scrubber {
	s := &scrubber{}
	roots := strings.Fields("home Users root tmp var mnt media Volumes private opt srv workspace workspaces data scratch nix")
	ids := []string{`[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`}
	for _, turn := range slices.Concat(sessions...) {
		cwd := strings.ReplaceAll(turn.Cwd, `\`, "/")
		if below, inHome := strings.CutPrefix(cwd, "~/"); inHome {
			s.cwds = lists.Union(s.cwds, path.Join(home, below))
		}
		s.cwds = lists.Union(s.cwds, cwd)
		const shortest, start = 3, 8
		if id := turn.Session; len(id) > start && strings.Trim(id[:start], "0123456789abcdef") == "" {
			ids = lists.Union(ids, regexp.QuoteMeta(id), id[:start])
		} else if len(id) >= shortest && strings.ContainsAny(id, "0123456789-_") {
			ids = lists.Union(ids, regexp.QuoteMeta(id))
		}
	}
	slices.SortFunc(s.cwds, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var starts []string // first the folders that are known, since their names may hold spaces
	for _, folder := range append(slices.Clone(s.cwds), home) {
		if top, _, _ := strings.Cut(strings.TrimPrefix(folder, "/"), "/"); len(folder) > 1 {
			starts = append(starts, regexp.QuoteMeta(folder)+`(?:\b|$)`)
			roots = lists.Union(roots, regexp.QuoteMeta(top))
		}
	}
	const name = "[^\\s\"'`()<>\\[\\]{},;|*]"
	starts = append(starts, `(?:[A-Za-z]:|/mnt/[a-z]|/[a-z])?[\\/]+Users[\\/]+[\pL.]+ [\pL.]+[\\/]`, `~[\pL_]*[\\/]`, `\$\{?HOME\}?/`, `%USERPROFILE%`,
		`[A-Za-z]:[\\/]`, `\\\\[\pL\d]`, `file://`, `(?:\.\./)+`, `(?:/[a-z])?/(?:`+strings.Join(roots, "|")+`)/`, `-(?:home|Users)-`)
	s.folders = regexp.MustCompile(`(^|[^\pL\d_./~\\-]|\p{Hangul}|\s-[A-Za-z])((?:` + strings.Join(starts, "|") + `)` + name + `*)`)
	s.ids = regexp.MustCompile(ids[0] + `|\b(?:` + strings.Join(ids, "|") + `)\b`)
	return s
}

// clean leaves of a path what lies within a session's folder, or else a file's name.
func (s *scrubber) clean(text string) string {
	text = s.ids.ReplaceAllString(text, leftOut)
	if !strings.ContainsAny(text, `/\`) && !strings.Contains(text, "-home-") && !strings.Contains(text, "-Users-") {
		return text
	}
	var b strings.Builder
	from := 0
	for _, at := range s.folders.FindAllStringSubmatchIndex(text, -1) {
		start, end := at[4], at[4]+len(strings.TrimRight(text[at[4]:at[5]], ".:?!"))
		b.WriteString(text[from:start] + s.shorten(strings.ReplaceAll(text[start:end], `\`, "/")))
		from = end
	}
	return b.String() + text[from:]
}

func (s *scrubber) shorten(file string) string {
	for _, cwd := range s.cwds {
		inside, ok := strings.CutPrefix(file, cwd+"/")
		if ok && inside != "" && !strings.HasPrefix(inside, ".") && cwd != "~" {
			return inside
		}
	}
	// A user's own folder may have a dot in its name.
	folder, name := path.Split(file)
	if isHome := slices.Contains([]string{"home", "Users"}, path.Base(folder)); strings.Contains(name, ".") && folder != "" && !isHome {
		return leftOut + "/" + name
	}
	return leftOut
}
