package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/answer/why"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lang"
)

// excerpt bounds a prompt, a reply or an error, in bytes.
const excerpt = 700

// codeDiary is what may be told of the code in the agent's folder.
func (r *Reader) codeDiary() blame.Diary {
	f := index.Filter{Project: r.project, Wary: true}
	if r.allowed()[0] == "" {
		f.Project = ""
	}
	return blame.Diary{Index: r.index, Home: r.config.Home, Filter: f}
}

// Why finds the entries behind a commit, a range or a line.
func (r *Reader) Why(ctx context.Context, target string) (string, error) {
	const most = 20
	answer, err := why.Ask(ctx, r.codeDiary(), r.dir, strings.TrimSpace(target))
	if err != nil {
		return "", errors.New(shorten(err.Error(), excerpt))
	}
	none := "No recorded turn is known to have written or committed that. diary_trace lists the entries that touched a file."
	switch {
	case answer.Hidden > 0:
		none = "The entry behind that belongs to another project, and recall keeps to the current one."
	case answer.File != nil:
		none = answer.NoEntry(lang.English)
	}
	return listing(answer.Matches, most, none, func(page *Page, m why.Match) {
		page.Add(r.head(m.Item)+" · "+m.Explain(lang.English, answer.File != nil), m.Title,
			labelled("asked earlier", m.Reason.Request, excerpt), labelled("proposed", m.Reason.Proposal, excerpt),
			labelled("prompt", strings.Join(m.Prompts, "\n"), excerpt), labelled("reply", cmp.Or(m.Reason.Passage, describe.LastReply(m.Entry)), excerpt))
	}), nil
}

// Blame says who wrote each run of a file's lines. With 0 for from or to, the file's own end is meant.
func (r *Reader) Blame(ctx context.Context, name string, from, to int) (string, error) {
	if to > 0 && to < from {
		from, to = to, from
	}
	tracer, path, err := blame.OpenFile(ctx, r.codeDiary(), r.dir, strings.TrimSpace(name))
	if err != nil {
		return "", errors.New(shorten(err.Error(), excerpt))
	}
	defer tracer.Close()
	file, err := tracer.File(ctx, blame.Question{Path: path, From: from, To: to})
	if err != nil {
		return "", errors.New(shorten(err.Error(), excerpt))
	}
	if len(file.Lines) == 0 {
		return "The file has no lines.", nil
	}
	return r.runs(file.Lines), nil
}

// runs names each turn in full where its first run begins. If not all fit, it says where to go on.
func (r *Reader) runs(lines []blame.Line) string {
	const closing, forClosing = "diary_why gives the prompt and reply behind a line.", 120
	var b strings.Builder
	b.WriteString(asData + "\n\n")
	named := map[string]bool{}
	for len(lines) > 0 {
		first, length := lines[0], 1
		for length < len(lines) && writerOf(lines[length]) == writerOf(first) {
			length++
		}
		run := fmt.Sprintf("lines %d-%d: ", first.Number, first.Number+length-1)
		if length == 1 {
			run = fmt.Sprintf("line %d: ", first.Number)
		}
		if turn := first.Writer; turn != nil && !named[writerOf(first)] {
			named[writerOf(first)] = true
			run += r.head(*turn) + "\n" + quote(shorten(turn.Title, shortestText))
		} else {
			run += writerOf(first)
		}
		if b.Len()+len(run) > MaxAnswer-forClosing {
			return b.String() + fmt.Sprintf("\nThere is more: ask again from line %d.", first.Number)
		}
		b.WriteString(run + "\n")
		lines = lines[length:]
	}
	return b.String() + "\n" + closing
}

func writerOf(line blame.Line) string {
	switch {
	case line.Writer != nil:
		return Name(line.Writer.ID) + " by " + Name(line.Writer.Member)
	case line.Hidden:
		return "a turn of another project"
	case line.Note != nil:
		return Name(line.Note.Who(lang.English)) + ", by a git-ai note"
	case line.Commit.Hash == "":
		return "no recorded turn; not committed"
	}
	return fmt.Sprintf("no recorded turn; commit %.7s", line.Commit.Hash)
}
