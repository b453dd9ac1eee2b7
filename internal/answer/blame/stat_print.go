package blame

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Write prints a table for each way of counting.
func (s *Stat) Write(w io.Writer, opts view.Options) error {
	l, out := opts.Lang, &strings.Builder{}
	fmt.Fprintln(out, opts.Style.Bold(l.Count(s.Lines, "line", "lines", "%s줄")+" · "+l.Count(s.Files, "file", "files", "파일 %s개")))
	width, digits := 0, len(l.Number(int64(s.Lines)))
	for _, share := range slices.Concat(s.ByAgent, s.ByModel, s.ByMember) {
		width = max(width, term.Columns(share.label(l)))
	}
	table := func(heading string, shares []Share) {
		fmt.Fprintf(out, "\n%s\n", opts.Style.Bold(heading))
		for _, share := range shares {
			fmt.Fprintf(out, "  %s  %*s  %5.1f%%\n", term.Pad(share.label(l), width), digits, l.Number(int64(share.Lines)), share.Share)
		}
	}
	has := func(kind Kind) bool {
		return slices.ContainsFunc(s.ByAgent, func(s Share) bool { return s.Kind == kind })
	}
	if s.Lines > 0 {
		table(l.T("By agent", "에이전트별"), s.ByAgent)
	}
	if has(AnAgent) {
		table(l.T("By model", "모델별"), s.ByModel)
		table(l.T("By member, through an agent", "멤버별 (에이전트 사용)"), s.ByMember)
	}
	var remarks []string
	if has(Unknown) {
		remarks = append(remarks, l.T("A line without a known writer may be a person's, or that of an agent which was not recorded.",
			"작성자를 알 수 없는 줄은 사람이 썼거나 기록되지 않은 에이전트가 쓴 것일 수 있습니다."))
	}
	if s.NotedLines > 0 {
		remarks = append(remarks, fmt.Sprintf(l.T("git-ai's notes gave the writer of %s.", "%s의 작성자는 git-ai 노트에서 가져왔습니다."), l.Count(s.NotedLines, "line", "lines", "%s줄")))
	}
	if len(remarks) > 0 {
		fmt.Fprintf(out, "\n%s\n", opts.Style.Dim(strings.Join(remarks, "\n")))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (s Share) label(l lang.Language) string {
	const widest = 40
	switch s.Kind {
	case AnAgent:
		return cmp.Or(term.Truncate(term.Line(s.Key), widest), l.T("(not named)", "(이름 없음)"))
	case APerson:
		return l.T("(by hand, says git-ai)", "(직접 작성, git-ai 기준)")
	case Hidden:
		return l.T("(hidden by the filters)", "(필터로 숨김)")
	}
	return l.T("(no known writer)", "(작성자 알 수 없음)")
}
