package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
)

// wording says in one language what several documents share.
type wording struct{ lang.Language }

func (w wording) number(n int) string { return w.Number(int64(n)) }

func (w wording) lineCounts(added, removed int) string {
	return "+" + w.number(added) + " −" + w.number(removed)
}

func (w wording) project(name string) string {
	return cmp.Or(name, w.T("No project", "프로젝트 없음"))
}

// date words a day that is named like 2026-07-01.
func (w wording) date(name string) string {
	day, _ := time.Parse(time.DateOnly, name) // it was written with this layout
	return w.Date(day)
}

// dates words the days from first to last briefly, as in "3–7 Jul".
func (w wording) dates(first, last string) string {
	from, _ := time.Parse(time.DateOnly, first) // they were written with this layout
	to, _ := time.Parse(time.DateOnly, last)
	whole := w.T("2 Jan", "1월 2일")
	switch {
	case first == last:
		return from.Format(whole)
	case from.Month() == to.Month() && from.Year() == to.Year():
		return from.Format(w.T("2–", whole+"–")) + to.Format(w.T(whole, "2일"))
	}
	return from.Format(whole) + " – " + to.Format(whole)
}

func (w wording) moment(t time.Time) string { return t.Format(w.T("2 Jan 15:04", "1월 2일 15:04")) }

// period names the days from first to last, without saying a month or year twice.
func (w wording) period(first, last time.Time) string {
	whole := w.T("2 January 2006", "2006년 1월 2일")
	switch sameYear := first.Year() == last.Year(); {
	case first.IsZero() || last.IsZero():
		return ""
	case !sameYear:
		return first.Format(whole) + " – " + last.Format(whole)
	case first.Month() != last.Month():
		return first.Format(w.T("2 January – ", whole+" – ")) + last.Format(w.T(whole, "1월 2일"))
	case first.Day() == last.Day():
		return w.LongDate(first)
	case first.Day() == 1 && last.Day() == time.Date(last.Year(), last.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day():
		return w.Month(first)
	}
	return first.Format(w.T("2–", whole+" – ")) + last.Format(w.T(whole, "2일"))
}

// totals leaves out what there is none of.
func (w wording) totals(t index.Totals) []string {
	var parts []string
	count := func(n int, one, many, ko string) {
		if n > 0 {
			parts = append(parts, w.Count(n, one, many, ko))
		}
	}
	count(t.Days, "active day", "active days", "작업일 %s일")
	if len(t.Projects) > 1 {
		count(len(t.Projects), "project", "projects", "프로젝트 %s개")
	}
	if len(t.Members) > 1 {
		count(len(t.Members), "member", "members", "멤버 %s명")
	}
	count(t.Sessions, "session", "sessions", "세션 %s개")
	count(t.Entries, "entry", "entries", "기록 %s건")
	count(t.Commits, "commit", "commits", "커밋 %s개")
	count(t.Files, "file changed", "files changed", "변경 파일 %s개")
	if t.LinesAdded+t.LinesRemoved > 0 {
		parts = append(parts, w.lineCounts(t.LinesAdded, t.LinesRemoved)+w.T(" lines", "줄"))
	}
	return parts
}

func (w wording) category(name string) string {
	korean := map[string]string{
		"feature": "기능", "bugfix": "버그 수정", "refactor": "리팩터링", "docs": "문서", "test": "테스트", "config": "설정", "style": "스타일",
	}
	return w.T(name, cmp.Or(korean[name], name))
}

// categories names the commonest, with their counts.
func (w wording) categories(counts map[string]int, most int) string {
	var parts []string
	for _, name := range largestFirst(counts)[:min(len(counts), most)] {
		parts = append(parts, w.category(name)+" "+w.number(counts[name]))
	}
	return strings.Join(parts, ", ")
}

func largestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}

func (w wording) nothing() string {
	return w.T("No work is recorded for this period.", "이 기간에 기록된 작업이 없습니다.")
}

func (w wording) more(left int) string {
	return w.T("… and ", "… 외 ") + w.Count(left, "more", "more", "%s건")
}
