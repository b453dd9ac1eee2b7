package story

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/why"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/describe"
)

// turnsOf returns all turns of an entry's session, oldest first.
func (t *teller) turnsOf(ctx context.Context, of index.Item, matches []why.Match) (turns []*turn, err error) {
	var items []index.Item
	if of.Session != "" {
		items, err = t.Diary.Evidence(ctx, index.Filter{Session: of.Session, Kinds: []entry.Kind{entry.KindTurn}, Oldest: true, Steps: !t.Diary.Filter.Scoped()})
		if err != nil {
			return nil, err
		}
	}
	items = slices.DeleteFunc(items, func(item index.Item) bool { return chatOf(item) != chatOf(of) })
	for _, m := range matches {
		if !slices.ContainsFunc(items, func(item index.Item) bool { return item.ID == m.ID }) {
			items = append(items, m.Item)
		}
	}
	slices.SortStableFunc(items, func(a, b index.Item) int { return a.Time.Compare(b.Time) })
	var previous *turn
	for _, item := range items {
		next := &turn{Item: item, previous: previous}
		if at := slices.IndexFunc(matches, func(m why.Match) bool { return m.ID == item.ID }); at >= 0 {
			next.role, next.commits = kept, matches[at].Commits
		} else if len(t.changes(next)) == 0 && !commitsOtherWork(next) {
			if next.role, err = t.ifAdmitted(ctx, item, talk); err != nil {
				return nil, err
			}
		}
		turns, previous = append(turns, next), next
	}
	return turns, nil
}

// commitsOtherWork is for a turn that is behind none of the story's commits. On a branch of its own, a squash may have replaced those it made.
func commitsOtherWork(t *turn) bool { return len(t.Commits) > 0 && coderepo.IsSharedBranch(t.Branch) }

// ifAdmitted returns a role, or [other] for a turn of another repository or one that the filter hides.
func (t *teller) ifAdmitted(ctx context.Context, item index.Item, r role) (role, error) {
	admitted, err := t.Diary.Admits(ctx, item)
	if !admitted || !t.Repository.Holds(item.Origin) {
		return other, err
	}
	return r, err
}

// changes returns the files that a turn changed in the repository, by their paths there.
func (t *teller) changes(turn *turn) (files []entry.File) {
	for _, file := range turn.Files {
		path, here := t.Repository.Path(turn.Entry, file)
		isOutside := strings.HasPrefix(path, "~/") || strings.HasPrefix(path, "/") || strings.Contains(path, ":/")
		if here && !isOutside && !file.Seen {
			file.Path = path
			if file.Change == entry.Deleted {
				file.LineHashes = nil // of what it gave to others
			}
			files = append(files, file)
		}
	}
	return files
}

// belonging picks from a session's turns those that led to the commits. What left nothing in them
// belongs to the next work in the session, whichever that is, or at the session's end to the last.
func (t *teller) belonging(turns []*turn) (s session) {
	topic := t.topicOf(turns)
	var work, later *turn // the kept turn that the one in hand goes with; the next, if that belongs
	if at := lastWork(turns); at >= 0 && turns[at].role == kept {
		work = turns[at]
	}
	for _, turn := range slices.Backward(turns) {
		belongs := false
		switch {
		case turn.role == kept:
			work, belongs = turn, true
		case turn.role == other:
			work = nil
		case work != nil:
			belongs = t.leadsTo(turn, later, work, turns, topic)
		}
		later = nil
		if belongs {
			s, later = append(s, turn), turn
		}
	}
	slices.Reverse(s)
	return s
}

func lastWork(turns []*turn) int {
	for i, turn := range slices.Backward(turns) {
		if turn.role == kept || turn.role == other {
			return i
		}
	}
	return -1
}

// leadsTo reports whether a turn that left nothing in the commits is part of some work. Later is the next turn, if that is.
func (t *teller) leadsTo(turn, later, work *turn, all []*turn, topic topic) bool {
	ownBranch := turn.Branch == work.Branch && isOwnBranch(work.Branch, all)
	isAfter := turn.Time.After(work.Time) && turn.Time.After(t.result.end)
	switch {
	case turn.role != talk:
		isBefore := coderepo.IsSharedBranch(turn.Branch) && turn.Time.Before(t.result.began)
		return ownBranch || turn.Branch == work.Branch && !isAfter && !isBefore
	case later != nil && describe.Answers(later.Entry) && !describe.IsChore(later.Title):
		return true // also on the branch from which the work's own was then made
	case isAfter:
		return false
	case ownBranch:
		return true
	case turn.Branch != work.Branch && !coderepo.IsSharedBranch(turn.Branch):
		return false
	}
	return topic.isIn(turn.Entry)
}

// isOwnBranch reports whether a session did nothing on a branch but the story's work.
func isOwnBranch(branch string, turns []*turn) bool {
	return !coderepo.IsSharedBranch(branch) && !slices.ContainsFunc(turns, func(t *turn) bool { return t.role == other && t.Branch == branch })
}

// topic is the telling words of some work.
type topic map[string]bool

func (t *teller) topicOf(turns []*turn) topic {
	words := topic{}
	for _, turn := range session(turns).kept() {
		texts := []string{describe.Gist(describe.Asked(turn.Entry))}
		for _, commit := range turn.commits {
			texts = append(texts, commit.Subject)
		}
		for _, file := range t.changes(turn) {
			texts = append(texts, file.Path[strings.LastIndexByte(file.Path, '/')+1:])
		}
		for _, word := range tellingWords(strings.Join(texts, " ")) {
			words[word] = true
		}
	}
	return words
}

// isIn reports whether a turn is about the topic: its request names it, or its reply does more than once.
func (words topic) isIn(e *entry.Entry) bool {
	shared := func(text string) int {
		return len(slices.DeleteFunc(tellingWords(text), func(word string) bool { return !words[word] }))
	}
	return shared(describe.Gist(describe.Asked(e))) > 0 || shared(describe.Conclusion(describe.LastReply(e))+" "+describe.PlanTitle(describe.Plan(e))) > 1
}

// tellingWords returns the beginnings of a text's longer words, each once.
func tellingWords(text string) (words []string) {
	const shortest, stem = 3, 5
	const common = " about after any before code does file files from get has how into more need new our see some than what when where which while who why "
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) >= shortest && describe.HasPoint(word) && !strings.Contains(common, " "+word+" ") {
			runes := []rune(strings.TrimSuffix(word, "s"))
			words = append(words, string(runes[:min(len(runes), stem)]))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// planning returns the turns in which the plan was made that a session begins with. A client may clear the chat for that.
func (t *teller) planning(ctx context.Context, first *turn, told []chat) (session, error) {
	const within, mostTurns = 24 * time.Hour, 200
	if first.previous != nil || len(first.Prompts) == 0 {
		return nil, nil
	}
	given := describe.Plan(&entry.Entry{Prompts: first.Prompts})
	if given == "" {
		return nil, nil
	}
	items, err := t.Diary.Evidence(ctx, index.Filter{Project: first.Project, From: first.Time.Add(-within), To: first.Time, Limit: mostTurns})
	at := slices.IndexFunc(items, func(item index.Item) bool {
		plan := describe.Plan(item.Entry)
		return item.Member == first.Member && item.Session != "" && plan != "" && strings.HasPrefix(given, plan)
	})
	if err != nil || at < 0 || slices.Contains(told, chatOf(items[at])) {
		return nil, err
	}
	turns, err := t.turnsOf(ctx, items[at], nil)
	end := slices.IndexFunc(turns, func(t *turn) bool { return t.ID == items[at].ID })
	if err != nil || end < 0 || turns[end].role != talk {
		return nil, err
	}
	start := end
	for start > 0 && turns[start-1].role == talk && describe.Answers(turns[start].Entry) {
		start--
	}
	return turns[start : end+1 : end+1], nil
}
