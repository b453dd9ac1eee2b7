package sync

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

const (
	calendarDir = "calendar"
	dayPage     = calendarDir + "/2006/01/02.md" // as layouts of a time
	monthPage   = calendarDir + "/2006/01/README.md"
	toRoot      = "../../../"

	maxTitle   = 120
	latestRows = 15
)

// calendar edits the generated pages of a view. Each page is a table, whose
// rows are read back, so that a sync touches only the days that changed.
type calendar struct {
	repo      *repo.Repo
	batch     *repo.Batch
	tree      *repo.Tree
	encrypted bool
	days      map[string]map[string]string // by page: the rows, by their links
	changed   map[string]bool
	written   map[string][]string // the rows of the pages that are in the batch
}

// rows returns the rows of a page's table, without its header.
func (c *calendar) rows(page string) ([]string, error) {
	if rows, ok := c.written[page]; ok {
		return rows, nil
	}
	slash := strings.LastIndexByte(page, '/')
	nodes, err := c.tree.List(page[:slash])
	i := slices.IndexFunc(nodes, func(node repo.Node) bool { return node.Name == page[slash+1:] })
	if i < 0 {
		return nil, err
	}
	data, err := c.repo.Blob(nodes[i].Hash)
	_, table, _ := strings.Cut(string(data), "-|\n")
	return strings.FieldsFunc(table, func(r rune) bool { return r == '\n' }), err
}

func (c *calendar) day(page string) (map[string]string, error) {
	if c.days[page] == nil {
		rows, err := c.rows(page)
		if err != nil {
			return nil, err
		}
		c.days[page] = map[string]string{}
		for _, row := range rows {
			c.days[page][strings.TrimSuffix(row[strings.LastIndex(row, "(")+1:], ") |")] = row
		}
	}
	return c.days[page], nil
}

// change moves the row of a file that changed in a member's log. last has each entry's last commit.
func (c *calendar) change(member string, change repo.Difference, last map[string]repo.Header) error {
	name, ok := repo.ParseName(change.Path)
	if !ok || name.Form == repo.Tombstone {
		return nil
	}
	link := toRoot + (&url.URL{Path: membersDir + member + "/" + change.Path}).EscapedPath()
	// Rows are by the writer's local day, and paths by UTC.
	for offset := -1; offset <= 1 && !change.Old.IsZero(); offset++ {
		page := name.Time.AddDate(0, 0, offset).Format(dayPage)
		rows, err := c.day(page)
		if err != nil {
			return err
		}
		if rows[link] != "" {
			delete(rows, link)
			c.changed[page] = true
		}
	}
	if change.New.IsZero() {
		return nil
	}
	commit, local := last[name.ID], name.Time
	if _, offset := commit.Began.Zone(); max(offset, -offset) < 24*60*60 {
		local = local.In(time.FixedZone("", offset))
	}
	title := inert(commit.Subject)
	if c.encrypted {
		title = "Encrypted entry " + name.ID[:8]
	}
	page := local.Format(dayPage)
	rows, err := c.day(page)
	if err == nil {
		rows[link], c.changed[page] = fmt.Sprintf("| %s | %s | [%s](%s) |", local.Format("15:04:05"), member, title, link), true
	}
	return err
}

// inert makes a teammate's text mere text, inside a link inside a table.
func inert(text string) string {
	var out strings.Builder
	for i, r := range []rune(strings.ToValidUTF8(text, "")) {
		switch {
		case i == maxTitle:
			return out.String() + "…"
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			r = ' '
		case strings.ContainsRune("\\`*_[]<>|~&!$", r):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// put writes a page that ends with its table, or removes one that has no rows.
func (c *calendar) put(page, head string, rows []string) error {
	var blob repo.Hash
	c.written[page] = rows
	if len(rows) > 0 {
		blob = c.batch.AddBlob([]byte(head + strings.Join(rows, "\n") + "\n"))
	}
	return c.tree.Put(page, blob, false)
}

const dayHeader = "| Time | Member | Entry |\n|---|---|---|\n"

// write returns the tree with all pages up to date.
func (c *calendar) write(roster *team.Roster, logs map[string]shown) (repo.Hash, error) {
	months := map[time.Time]bool{}
	for page := range c.changed {
		day, _ := time.Parse(dayPage, page) // it was made by that layout
		months[day.AddDate(0, 0, 1-day.Day())] = true
		head := fmt.Sprintf("# %s\n\n[Diary](%sREADME.md) · [%s](README.md) · Times are each writer's own.\n\n%s",
			day.Format("Monday, 2 January 2006"), toRoot, day.Format("January 2006"), dayHeader)
		if err := c.put(page, head, slices.Sorted(maps.Values(c.days[page]))); err != nil {
			return repo.Hash{}, err
		}
	}
	for month := range months {
		if err := c.writeMonth(month); err != nil {
			return repo.Hash{}, err
		}
	}
	front, err := c.frontPage(roster, logs)
	if err == nil {
		err = c.tree.Put("README.md", c.batch.AddBlob([]byte(front)), false)
	}
	return c.tree.Write(), err
}

func (c *calendar) writeMonth(month time.Time) error {
	old, err := c.rows(month.Format(monthPage))
	if err != nil {
		return err
	}
	var rows []string
	for day := month; day.Month() == month.Month(); day = day.AddDate(0, 0, 1) {
		start := day.Format("| [Mon 2](02.md) | ")
		entries, changed := c.written[day.Format(dayPage)]
		if i := slices.IndexFunc(old, func(row string) bool { return strings.HasPrefix(row, start) }); !changed && i >= 0 {
			rows = append(rows, old[i])
		}
		members := map[string]bool{}
		for _, entry := range entries {
			members[cell(entry, 1)] = true
		}
		if len(entries) > 0 {
			rows = append(rows, fmt.Sprintf("%s%d | %s |", start, len(entries), strings.Join(slices.Sorted(maps.Keys(members)), ", ")))
		}
	}
	head := fmt.Sprintf("# %s\n\n[Diary](%sREADME.md)\n\n| Day | Entries | Members |\n|---|---|---|\n", month.Format("January 2006"), toRoot)
	return c.put(month.Format(monthPage), head, rows)
}

func cell(row string, i int) string {
	if cells := strings.Split(row, " | "); i < len(cells) {
		return cells[i]
	}
	return ""
}

func countEntries(monthRows []string) (total int) {
	for _, row := range monthRows {
		entries, _ := strconv.Atoi(cell(row, 1))
		total += entries
	}
	return total
}

func (c *calendar) frontPage(roster *team.Roster, logs map[string]shown) (string, error) {
	var page strings.Builder
	if roster.Team {
		page.WriteString("# Team diary\n\n")
	} else {
		fmt.Fprintf(&page, "# Diary of %s\n\n", plainName(roster.Members[0]))
	}
	page.WriteString("Work with coding agents, turn by turn, as git-diary recorded it.")
	if roster.Encrypted {
		page.WriteString(" The entries are encrypted: members read them with `git diary log`.")
	}
	if err := c.listMonths(&page); err != nil {
		return "", err
	}
	page.WriteString("\n\n## Members\n\n| Member | Name | Role |\n|---|---|---|\n")
	for _, member := range roster.Members {
		id, role := member.ID, string(member.Role)
		if logs[id].Seq > 0 {
			id = fmt.Sprintf("[%s](%s%[1]s)", id, membersDir)
		}
		if member.Removed != nil {
			role = "removed"
		}
		fmt.Fprintf(&page, "| %s | %s | %s |\n", id, plainName(member), role)
	}
	page.WriteString("\nThis branch is only a view, and `git diary sync` undoes edits to it. " +
		"The record is each member's `log/` branch, which `git diary audit --verify` checks.\n")
	return page.String(), nil
}

// months returns those that have a page, the newest first.
func (c *calendar) months() (months []time.Time, err error) {
	years, err := c.tree.List(calendarDir)
	if err != nil {
		return nil, err
	}
	for _, year := range slices.Clone(years) {
		folders, err := c.tree.List(calendarDir + "/" + year.Name)
		if err != nil {
			return nil, err
		}
		for _, folder := range folders {
			if month, err := time.Parse("200601", year.Name+folder.Name); err == nil {
				months = append(months, month)
			}
		}
	}
	slices.Reverse(months)
	return months, nil
}

func (c *calendar) listMonths(page *strings.Builder) error {
	c.tree.Write() // new folders are listed only once they are written
	months, err := c.months()
	if err != nil {
		return err
	}
	for i, month := range months {
		days, err := c.rows(month.Format(monthPage))
		if err != nil {
			return err
		}
		if i == 0 {
			if err := c.listLatest(page, month, days); err != nil {
				return err
			}
			page.WriteString("\n\n## Calendar\n\n| Month | Days | Entries |\n|---|---|---|")
		}
		fmt.Fprintf(page, "\n| [%s](%s) | %d | %d |", month.Format("January 2006"), month.Format(monthPage), len(days), countEntries(days))
	}
	return nil
}

// listLatest repeats the end of a month's last day.
func (c *calendar) listLatest(page *strings.Builder, month time.Time, days []string) error {
	for day := month.AddDate(0, 1, -1); len(days) > 0 && !day.Before(month); day = day.AddDate(0, 0, -1) {
		if !strings.Contains(days[len(days)-1], day.Format("(02.md)")) {
			continue
		}
		rows, err := c.rows(day.Format(dayPage))
		latest := strings.Join(rows[max(len(rows)-latestRows, 0):], "\n")
		fmt.Fprintf(page, "\n\n## Latest: [%s](%s)\n\n%s%s", day.Format("Monday, 2 January 2006"), day.Format(dayPage),
			dayHeader, strings.ReplaceAll(latest, "]("+toRoot, "]("))
		return err
	}
	return nil
}

// plainName keeps of a name what no host turns into a link.
func plainName(member team.Member) string {
	words := strings.FieldsFunc(member.Name, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && r != '-' && r != '\''
	})
	if len(words) == 0 {
		return member.ID
	}
	return inert(strings.Join(words, " "))
}
