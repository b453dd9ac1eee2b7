package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/when"
)

var (
	dayNamePattern  = lazily(`^(\d{4})[-._ ]?(\d\d?)[-._ ]?(\d\d?)(?:\D.*)?$`)
	dayTitlePattern = lazily(`(?m)^#\s*📓[^\n\d]*(` + dateSyntax + `)`)
)

// dayPlace is where a day file lies in agent-diary's folders.
type dayPlace struct {
	root   string
	manual bool
	member string // of a team's clone
}

func placeOfDay(file string) dayPlace {
	above := filepath.Dir(filepath.Dir(file))
	place, usual := dayPlace{root: filepath.Dir(above)}, ""
	switch {
	case filepath.Base(above) == "members":
		place.member, usual = filepath.Base(filepath.Dir(file)), ".team-repo"
	case filepath.Base(above)+".md" == filepath.Base(file):
		place.manual, usual = true, "manual"
	default:
		return dayPlace{root: filepath.Dir(file)}
	}
	if filepath.Base(place.root) == usual {
		place.root = filepath.Dir(place.root)
	}
	return place
}

// dateOfDay takes the date from a file's name or else, since it may have been renamed, from its title.
func dateOfDay(file, text string) (string, error) {
	if part := dayNamePattern().FindStringSubmatch(filepath.Base(file)); part != nil {
		return strings.Join(part[1:], "-"), nil
	}
	if part := dayTitlePattern().FindStringSubmatch(text); part != nil {
		return part[1], nil
	}
	return "", errors.New("neither its name nor its title has a date: name it like 2026-09-14.md")
}

func (r *run) readWorklog(ctx context.Context) error {
	old := peek(usualConfig(r.config.Paths, AgentDiary))
	members := lists.Map(r.Files, func(file string) string { return placeOfDay(file).member })
	// A clone alone does not say whose it is, unless it has one member.
	me := r.whoAmI(members, old.Get("team.member_name").Str, old.Get("exporters.github.member_name").Str)
	zoneOf := r.dayZones(old)
	var entries []*entry.Entry
	read := map[string]bool{}
	for _, file := range r.Files {
		place := placeOfDay(file)
		text, ok := r.text(file)
		date, err := dateOfDay(file, text)
		if ok && err != nil {
			r.damageIn(file)(0, err)
		}
		if !ok || err != nil {
			continue
		}
		d := day{date: date, zone: zoneOf(date), manual: place.manual}
		if place.member != me {
			d.author = place.member
		}
		left := r.damageIn(file)
		if d.author != "" && !r.Everyone {
			left = func(int, error) {}
		}
		for _, e := range d.entries(text, left) {
			if !read[e.ID] && r.admits(d.author) { // one's own entries are in the team's clone too
				entries = append(entries, e)
			}
			read[e.ID] = true
		}
	}
	slices.SortStableFunc(entries, func(a, b *entry.Entry) int { return a.Time.Compare(b.Time) })
	kept := withoutRepeats(entries)
	r.Repeats = len(entries) - len(kept)
	for _, e := range kept {
		if err := r.add(ctx, diary.Draft{Entry: e, Work: coderepo.Work{Dirs: r.likelyDirs(e)}}); err != nil {
			return err
		}
	}
	return nil
}

// likelyDirs lets a skip rule that names a folder hold for an entry, which
// says only what its project is called.
func (r *run) likelyDirs(e *entry.Entry) (dirs []string) {
	for _, rule := range r.config.All(config.SkipProject) {
		if dir := path.Clean(strings.TrimSuffix(strings.ReplaceAll(rule, `\`, "/"), "/**")); strings.EqualFold(path.Base(dir), e.Project) {
			dirs = append(dirs, dir)
		}
	}
	for _, file := range e.Files {
		if strings.HasPrefix(file.Path, "/") || strings.HasPrefix(file.Path, "~/") {
			dirs = append(dirs, path.Dir(file.Path))
		}
	}
	return dirs
}

// dayZones returns the zone of each day's clock times, which a day file does not state.
func (r *run) dayZones(old gjson.Result) func(date string) *time.Location {
	if r.Zone != nil {
		return func(string) *time.Location { return r.Zone }
	}
	audited := map[string]*time.Location{}
	text, _ := readText(filepath.Join(r.Path, ".audit.jsonl")) // there need be none
	for line := range strings.Lines(text) {
		record := gjson.GetMany(line, "timestamp", "files_written.0")
		if at, err := time.Parse(time.RFC3339, record[0].Str); err == nil {
			_, offset := at.Zone()
			audited[strings.TrimSuffix(path.Base(strings.ReplaceAll(record[1].Str, `\`, "/")), ".md")] = time.FixedZone("", offset)
		}
	}
	dates := slices.Sorted(maps.Keys(audited))
	var configured *time.Location
	// As in agent-diary, the file beats the environment.
	if offset := cmp.Or(old.Get("timezone_offset").String(), os.Getenv("CLAUDE_DIARY_TZ_OFFSET")); offset != "" {
		configured, _ = when.ParseZone(offset) // the settings name one that is bad
	}
	if configured == nil && len(dates) == 0 {
		r.note("No offset is stored with these entries, so their times are read as local (%s). --zone names another.", time.Now().Format("-07:00"))
	}
	return func(date string) *time.Location {
		if len(dates) == 0 {
			return cmp.Or(configured, time.Local)
		}
		nearest, _ := slices.BinarySearch(dates, date)
		return audited[dates[min(nearest, len(dates)-1)]]
	}
}

// admits reports whether to take an entry. The user would be signing another member's words.
func (r *run) admits(author string) bool {
	if author == "" || r.Everyone {
		return true
	}
	if r.Others == nil {
		r.Others = map[string]int{}
	}
	r.Others[author]++
	return false
}

// whoAmI chooses the user among the members that a source names, or returns "".
func (r *run) whoAmI(members []string, hints ...string) string {
	alone := !slices.Contains(members, "")
	members = slices.Sorted(slices.Values(lists.Union(members)))
	if r.Member == "" {
		name := r.config.Get(config.UserName)
		first, _, _ := strings.Cut(name, " ")
		mailbox, _, _ := strings.Cut(r.config.Get(config.UserEmail), "@")
		hints = append(hints, strings.ReplaceAll(name, " ", "-"), mailbox, first)
	} else {
		hints = []string{r.Member}
	}
	for _, hint := range hints {
		if i := slices.IndexFunc(members, func(name string) bool { return strings.EqualFold(name, hint) }); i >= 0 {
			return members[i]
		}
	}
	if len(members) == 1 && alone && r.Member == "" {
		return members[0]
	}
	if alone && !r.Everyone && len(members) > 0 {
		r.damageIn(r.Path)(0, fmt.Errorf("it holds the entries of %s: say which one you are with --member", strings.Join(members, ", ")))
	}
	return ""
}
