package report

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Amount is money in hundredths, of whatever currency the rate has.
type Amount int64

// String writes a decimal, such as "142.50".
func (a Amount) String() string { return fmt.Sprintf("%d.%02d", a/100, a%100) }

// MarshalJSON writes a number.
func (a Amount) MarshalJSON() ([]byte, error) { return []byte(a.String()), nil }

// Rate is the price of an hour, with the currency's sign or code if one was given.
type Rate struct {
	hourly        Amount
	before, after string
}

// ParseRate reads a rate such as "95", "$95.50", "₩80,000" or "95 EUR".
func ParseRate(text string) (*Rate, error) {
	const form = `^(\p{Sc}|[A-Z]{1,2}\$|[A-Z]{3} ?)?(\d{1,9}|[1-9]\d{0,2}(?:,\d{3}){1,2})(?:\.(\d{1,2}))? ?(\p{Sc}|[A-Z]{3}|원)?(?:/h|/hr|/hour)?$`
	parts := regexp.MustCompile(form).FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return nil, fmt.Errorf("cannot be %q: give the price of an hour, as in --rate 95 or --rate '€87.50'", text)
	}
	hourly, _ := strconv.ParseInt(strings.ReplaceAll(parts[2], ",", "")+(parts[3] + "00")[:2], 10, 64) // these are at most 11 digits
	return &Rate{hourly: Amount(hourly), before: parts[1], after: parts[4]}, nil
}

// of is nil without a rate.
func (r *Rate) of(hours work.Hundredths) *Amount {
	if r == nil {
		return nil
	}
	return new((Amount(hours)*r.hourly + 50) / 100)
}

func (c composer) money(a Amount) string {
	rate := c.options.Rate
	return view.Join(" ", rate.before+c.Number(int64(a/100))+fmt.Sprintf(".%02d", a%100), rate.after)
}

// roundUp allows for the rounding that the hours have had: 0.17 may be just ten minutes.
func roundUp(hours work.Hundredths, step time.Duration) work.Hundredths {
	if step == 0 || hours == 0 {
		return hours
	}
	least := hours.Duration() - work.Hundredths(1).Duration()/2
	return work.InHundredths((least + step - 1).Truncate(step))
}

// group is a row of the hours by a key.
type group struct {
	Key    string          `json:"key"`
	Hours  work.Hundredths `json:"hours"`
	Amount *Amount         `json:"amount,omitempty"`
	Title  string          `json:"title,omitempty"` // of its main piece of work, if the key stands for one

	label string
}

// bill works out the rows of the hours. What rounding adds to a group goes to its last day, so that the days have the same sum.
func (r *Report) bill(ctx context.Context, x *index.Index, byKey map[workKey]*Work) error {
	o := r.options
	if !o.Hours {
		return nil
	}
	for _, w := range r.Work {
		w.Hours = new(w.active)
		if o.By == "" {
			*w.Hours = roundUp(w.active, o.Round)
			w.Amount = o.Rate.of(*w.Hours)
		}
	}
	if o.By == "" {
		return nil
	}
	for _, g := range r.period.HoursBy(o.By) {
		row := group{Key: g.Key, label: g.Key, Hours: roundUp(g.Hours, o.Round)}
		row.Amount = o.Rate.of(row.Hours)
		if g.Key != "" && namesWork(o.By) {
			main := g.Main()
			row.Title = r.text(main.Piece, main.Headline())
		}
		last := g.Shares[len(g.Shares)-1]
		*byKey[workKey{last.Date, last.Project, last.Member}].Hours += row.Hours - g.Hours
		r.groups = append(r.groups, row)
	}
	if o.By != work.BySession {
		return nil
	}
	short, err := x.ShortSessions(ctx, lists.Map(r.groups, func(g group) string { return g.Key }))
	for i, g := range r.groups {
		r.groups[i].label = short[g.Key]
	}
	return err
}

func namesWork(key work.Key) bool {
	return key == work.ByTicket || key == work.ByPull || key == work.BySession
}

// amount is the sum of the rows, or nil without a rate.
func (r *Report) amount() *Amount {
	total := r.options.Rate.of(0)
	if total == nil {
		return nil
	}
	for _, g := range r.groups {
		*total += *g.Amount
	}
	for _, w := range r.Work {
		if w.Amount != nil {
			*total += *w.Amount
		}
	}
	return total
}

// timesheet lays out the hours, and says how they were counted.
func (c composer) timesheet() {
	var t table
	add := func(hours work.Hundredths, amount *Amount, cells ...string) []string {
		if cells = append(cells, hours.String()); amount != nil {
			cells = append(cells, c.money(*amount))
		}
		return cells
	}
	if c.options.By == "" {
		t.header = c.dayCells(c.T("Date", "날짜"), c.T("Project", "프로젝트"), c.T("Member", "멤버"))
		for _, w := range lists.Keep(c.Work, func(w *Work) bool { return *w.Hours > 0 }) {
			t.rows = append(t.rows, add(*w.Hours, w.Amount, c.dayCells(c.date(w.Date), c.project(w.Project), w.Member)...))
		}
	} else {
		t.header = c.groupCells(c.keyName(c.options.By), c.T("Work", "작업"))
		for _, g := range c.groups {
			t.rows = append(t.rows, add(g.Hours, g.Amount, c.groupCells(c.keyValue(c.options.By, g.label), g.Title)...))
		}
	}
	blank := make([]string, len(t.header)-1)
	t.total = add(sum(c.Work).billed, c.amount(), append([]string{c.T("Total", "합계")}, blank...)...)
	t.numeric = append(make([]bool, len(t.header)), true, true)
	t.header = append(t.header, c.T("Hours", "시간"), c.T("Amount", "금액"))[:len(t.total)]
	c.add(heading{2, c.T("Hours", "작업 시간")}, t, aside(c.hoursRule()))
}

func (c composer) dayCells(date, project, member string) []string {
	cells := []string{date}
	if len(c.projects) > 1 {
		cells = append(cells, project)
	}
	if len(c.members) > 1 {
		cells = append(cells, member)
	}
	return cells
}

func (c composer) groupCells(key, title string) []string {
	if namesWork(c.options.By) {
		return []string{key, title}
	}
	return []string{key}
}

func (c composer) hoursRule() string {
	rule := fmt.Sprintf(c.T("Active time in decimal hours. Pauses longer than %s are left out, and work done in parallel counts once.",
		"실제 작업 시간을 소수로 나타냈습니다. %s 넘게 쉰 시간은 제외했고, 동시에 진행한 작업은 한 번만 계산했습니다."), c.minutes(c.idle))
	if step := c.options.Round; step > 0 {
		rule += fmt.Sprintf(c.T(" Each row is rounded up to %s.", " 각 행은 %s 단위로 올림했습니다."), c.minutes(step))
	}
	if rate := c.options.Rate; rate != nil {
		rule += fmt.Sprintf(c.T(" The rate is %s an hour.", " 시간당 단가는 %s입니다."), c.money(rate.hourly))
	}
	return rule
}

func (w wording) minutes(d time.Duration) string {
	if d%time.Minute == 0 {
		return w.Count(int(d/time.Minute), "minute", "minutes", "%s분")
	}
	return w.Duration(d)
}

// keyName heads days as the timesheet without a key does.
func (w wording) keyName(key work.Key) string {
	if key == work.ByDay {
		return w.T("Date", "날짜")
	}
	return key.Heading(w.Language)
}

func (w wording) keyValue(key work.Key, value string) string {
	switch {
	case value == "":
		return key.None(w.Language)
	case key == work.ByDay:
		return w.date(value)
	}
	return value
}
