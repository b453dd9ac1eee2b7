package diary

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/repo"
)

// The lengths of a text to scrub, in bytes. The least keeps a slip of the hand
// from masking a common word everywhere, for good.
const (
	minScrub = 4
	maxScrub = maxText
)

// spellings returns a text with either kind of line end, since a saved file may not have the entry's.
func spellings(secret string) ([]string, error) {
	switch {
	case len(secret) < minScrub:
		return nil, fmt.Errorf("the text to mask is too short: give at least %d characters", minScrub)
	case len(secret) > maxScrub:
		return nil, fmt.Errorf("the text to mask is longer than the limit of %d KiB", maxScrub>>10)
	case !utf8.ValidString(secret) || strings.Contains(secret, "\x00"):
		return nil, errors.New("the text to mask is not UTF-8, or UTF-16 with a byte order mark")
	case strings.Contains(secret, redact.Mask):
		return nil, fmt.Errorf("the text holds the mask %s: give a part that is still readable", redact.Mask)
	}
	unix := strings.ReplaceAll(secret, "\r\n", "\n")
	all := []string{secret, unix, strings.ReplaceAll(unix, "\n", "\r\n")}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// Traces is what transcripts show of a text.
type Traces struct {
	Lines []string        // of code that hold it
	Turns map[string]bool // the ids of all turns that were looked through
}

// Scrub is a text that is about to be masked.
type Scrub struct {
	Order     orders.Order // for [Rules.Give]
	Entries   []Removal    // the user's that hold it, now or in their history
	Teammates []Holder
}

// Holder is a teammate whose entries hold a text.
type Holder struct {
	Diary, Member string
	Entries       int
}

// PlanScrub finds a text in every diary, and changes nothing. trace looks for its spellings in transcripts.
func (er *Eraser) PlanScrub(ctx context.Context, secret string, trace func(texts []string) (Traces, error)) (*Scrub, error) {
	texts, err := spellings(secret)
	if err != nil {
		return nil, err
	}
	traces, badTraces := trace(texts)
	holdings, badHoldings := er.shelf.Reader.Holdings(ctx)
	if err := errors.Join(badTraces, badHoldings); err != nil {
		return nil, err
	}
	plan := &Scrub{Order: orders.Order{Kind: orders.Scrub, At: time.Now()}}
	earlier := scrubsIn(holdings.book).texts
	for _, text := range texts {
		plan.Order.Texts = append(plan.Order.Texts, redact.NewFingerprint(text, slices.Concat(earlier, plan.Order.Texts)...))
	}
	search := &textSearch{
		policy: er.shelf.Rules.policy(holdings.book, holdings.logs), scrubs: scrubsOf(&plan.Order), texts: texts, files: map[string]bool{},
	}
	search.addLines(append(traces.Lines, tellingLines(secret)...))
	for _, log := range holdings.logs {
		if err := search.diary(ctx, log, plan); err != nil {
			return nil, fmt.Errorf("diary %s: %w", log.Name, err)
		}
	}
	for _, held := range plan.Entries {
		if traces.Turns[held.ID] && !slices.Contains(plan.Order.Checked, held.ID) {
			plan.Order.Checked = append(plan.Order.Checked, held.ID)
		}
	}
	plan.Order.Lines = slices.Sorted(maps.Keys(search.scrubs.lines))
	return plan, nil
}

// tellingLines leaves out the short lines of a long text, which any code may have.
func tellingLines(text string) []string {
	const telling = 16
	lines := strings.Split(text, "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return len(lines) > 1 && len(strings.TrimSpace(line)) < telling })
}

// textSearch looks for a text in entries, and for the lines that hold it in the files that they wrote.
type textSearch struct {
	*policy
	scrubs *scrubs
	texts  []string
	files  map[string]bool // read before
}

func (t *textSearch) diary(ctx context.Context, log *ownLog, plan *Scrub) error {
	tips, err := log.repo.Refs(repo.LogRefs)
	if err != nil || len(tips) == 0 {
		return err
	}
	open, err := log.opener(log.roster)
	for _, member := range slices.Sorted(maps.Keys(tips)) {
		if err != nil {
			return err
		}
		own, found := member == log.writer.Member, map[string]bool{}
		err = log.eachWritten(ctx, open, repo.Hash{}, tips[member], func(_ repo.Written, e *entry.Entry) {
			t.readFiles(ctx, e)
			if found[e.ID] || !t.scrubs.holds(e) {
				return
			}
			found[e.ID] = true
			if own {
				plan.Entries = append(plan.Entries, Removal{Diary: log.Name, ID: e.ID, Began: e.Time})
			}
		})
		if !own && len(found) > 0 {
			plan.Teammates = append(plan.Teammates, Holder{Diary: log.Name, Member: member, Entries: len(found)})
		}
		// A teammate's entry that is not for this machine's keys must not stop the user's own scrub.
		if !own && errors.Is(err, crypt.ErrNoKey) {
			err = nil
		}
	}
	return err
}

func (t *textSearch) readFiles(ctx context.Context, e *entry.Entry) {
	const maxFile = 4 << 20
	for _, file := range e.Files {
		key := folderOf(e) + "\x00" + file.Path
		if len(file.LineHashes) == 0 || t.files[key] {
			continue
		}
		t.files[key] = true
		path := t.expand(file.Path)
		if !filepath.IsAbs(path) {
			path = filepath.Join(t.projectAt(ctx, folderOf(e), e.Origin).Root, path)
		}
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && info.Mode().IsRegular() && info.Size() <= maxFile {
			content, _ := os.ReadFile(path) // the transcript may still show it
			t.addLines(LinesWith(strings.Split(string(content), "\n"), t.texts))
		}
	}
}

func (t *textSearch) addLines(lines []string) {
	for _, line := range lines {
		if hash := entry.LineHash(line); hash != "" {
			t.scrubs.lines[hash] = true
		}
	}
}

// LinesWith returns the lines that hold one of some texts, or the start or end of one that has several lines.
func LinesWith(lines, texts []string) (found []string) {
	whole := strings.Join(lines, "\n")
	for _, text := range texts {
		for from := 0; ; {
			at := strings.Index(whole[from:], text)
			if at < 0 {
				break
			}
			start, end := from+at, from+at+len(text)
			after, _, _ := strings.Cut(whole[end:], "\n")
			found = append(found, tellingLines(whole[strings.LastIndexByte(whole[:start], '\n')+1:end]+after)...)
			from = end
		}
	}
	return found
}
