package index

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/when"
)

// Filter chooses entries; all of its conditions must hold. The zero value
// chooses everyone's, newest first, without memories, closings and private reflections.
// Names match in any case.
type Filter struct {
	ID       string // whole; see also [Index.Get]
	Project  string // a project's name or origin; see [Index.Projects]
	Origin   string // exactly the entry's own
	Category string
	Agent    string
	Member   string // any of the user's ids stands for the user
	Session  string // its id, or else the start of one
	Branch   string // a name or a glob; see [CheckBranch]
	Pull     int    // the number of a pull request, in any repository
	Source   string // the tool that it was imported from
	Diary    string // that diary's copies, also where another diary has a better one

	Kinds    []entry.Kind // if given, they beat Personal, and may ask for memories
	Personal Personal
	Own      bool // only the user's entries
	Private  bool // private reflections too
	Tasks    bool // only entries that have tasks

	// Entries that begin at From or later, and before To. Either may be zero.
	// [when.Day] gives the start of a local day.
	From, To time.Time

	// Entries that have any item of the list. A nil list is no condition, and
	// an empty one matches nothing.
	IDs     []string // whole
	Commits []string // hashes; the given or the stored one may be abbreviated
	Patches []string // patch ids
	Files   []File   // see also [Index.Trace]

	// HandedOn says that the results are for others. With Project they then hold that
	// project alone, by its [scope.Rule], and personal kinds only if Kinds names them.
	HandedOn bool

	// Wary tells apart the projects that may only have been cut from one template. A scoped filter always does.
	Wary bool

	// Steps asks for the entries' steps, and lets a search look into them. A scoped filter never gets any.
	Steps bool

	// Withhold, if it is set, takes out of an entry's steps what the reader may not see. A search finds no entry by that.
	Withhold func(*entry.Entry)

	// Alone says that the results are kept where erasing one entry reaches no
	// other. A title then takes nothing from the turn before it.
	Alone bool

	// Order and paging, which [Index.Summary] ignores.
	Oldest        bool // first
	Offset, Limit int  // a Limit of 0 is none

	echoes bool // only those, which no other filter chooses
}

// Personal says what becomes of the kinds that are [entry.Kind.Personal].
type Personal int

// The choices. Memories are left out by all of them.
const (
	WithPersonal Personal = iota
	NoPersonal
	OnlyPersonal
)

// File is a path in a repository, with forward slashes.
type File struct {
	Origin string `json:"origin"`
	Path   string `json:"path"`
}

const (
	categoryFence = "\x1f"
	patchPrefix   = "patch " // sorts after every hash
	pullPrefix    = "pull "
	shortestHash  = 4
)

// selection is a filter as SQL over the table of entries.
type selection struct {
	first, last int64  // keys
	sql         string // further conditions, each after AND
	args        []any
	byEntry     bool             // there are conditions besides the period and the place
	paths       map[int64]string // of [Filter.Files], by number
	form
}

// form is what a filter asks of each result.
type form struct {
	scoped, wary, alone, steps bool
	anyCopy                    bool // the steps may be those of another diary's copy
	withhold                   func(*entry.Entry)
}

func (f *Filter) form() form {
	return form{scoped: f.Scoped(), wary: f.Wary || f.Scoped(), alone: f.Alone, steps: f.Steps && !f.Scoped(), anyCopy: f.Diary == "", withhold: f.Withhold}
}

func (s *selection) and(sql string, args ...any) {
	s.sql, s.args, s.byEntry = s.sql+" AND "+sql, append(s.args, args...), true
}

// where returns the condition and its arguments, followed by any further ones.
func (s *selection) where(more ...any) (string, []any) {
	return " WHERE n BETWEEN ?1 AND ?2" + s.sql, slices.Concat([]any{s.first, s.last}, s.args, more)
}

func (r reader) selection(f Filter) *selection {
	s := &selection{first: math.MinInt64, last: math.MaxInt64, form: f.form()}
	if !f.From.IsZero() {
		s.first = keyAt(f.From.Add(time.Second - 1))
	}
	if !f.To.IsZero() {
		s.last = keyAt(f.To.Add(time.Second-1)) - 1
	}
	if places, all := r.placesFor(f); len(places) == 0 {
		s.first, s.last = 0, -1
	} else if !all {
		s.and("place IN (SELECT value FROM json_each(?))", places)
	}
	s.byEntry = false
	if f.Category != "" {
		s.and("instr(categories, ?)", categoryFence+strings.ToLower(f.Category)+categoryFence)
	}
	if f.Branch != "" {
		r.andBranch(s, f.Branch)
	}
	if f.ID != "" {
		s.and("n IN (SELECT n FROM entries WHERE id = ?)", f.ID)
	}
	if f.IDs != nil {
		s.and("n IN (SELECT n FROM json_each(?) CROSS JOIN entries ON entries.id = value)", f.IDs)
	}
	if f.Tasks {
		s.and("tasks")
	}
	if f.Session != "" {
		s.and("n IN (SELECT n FROM entries WHERE session BETWEEN ? AND ?)", f.Session, r.lastSession(f.Session))
	}
	if f.Commits != nil {
		s.andLinks(hashRanges(f.Commits))
	}
	if f.Patches != nil {
		ranges := [][2]string{}
		for _, id := range f.Patches {
			ranges = append(ranges, [2]string{patchPrefix + id, patchPrefix + id})
		}
		s.andLinks(ranges)
	}
	if f.Pull != 0 {
		s.and("n IN (SELECT n FROM links WHERE hash = ?)", pullLink(f.Pull))
	}
	if f.Files != nil {
		s.and("n IN (SELECT n FROM json_each(?) CROSS JOIN touches WHERE file = value AND n BETWEEN ?1 AND ?2)", r.numberFiles(s, f.Files))
	}
	return s
}

// afterAll sorts after any text that may follow a prefix.
const afterAll = "\U0010FFFF"

func (r reader) lastSession(session string) string {
	if r.number("SELECT 1 FROM entries WHERE session = ?", session) != 0 {
		return session
	}
	return session + afterAll
}

func pullLink(number int) string { return pullPrefix + strconv.Itoa(number) }

func hashRanges(hashes []string) [][2]string {
	ranges := [][2]string{}
	for _, hash := range hashes {
		hash = strings.ToLower(hash)
		if len(hash) >= shortestHash {
			ranges = append(ranges, [2]string{hash, hash + afterAll})
		}
		for size := shortestHash; size < len(hash); size++ {
			ranges = append(ranges, [2]string{hash[:size], hash[:size]})
		}
	}
	return ranges
}

func (s *selection) andLinks(ranges [][2]string) {
	s.and("n IN (SELECT n FROM json_each(?) CROSS JOIN links WHERE hash BETWEEN value ->> 0 AND value ->> 1)", ranges)
}

// numberFiles returns the numbers of the files that entries have touched, and notes their paths.
func (r reader) numberFiles(s *selection, files []File) []int64 {
	s.paths = make(map[int64]string, len(files))
	numbers := []int64{}
	for _, file := range files {
		if number := r.fileNumber(file); number != 0 {
			s.paths[number], numbers = file.Path, append(numbers, number)
		}
	}
	return numbers
}

// placesFor returns the places with entries that a filter admits, and whether that is all of them.
func (c *catalog) placesFor(f Filter) (places []int, all bool) {
	c = c.as(f.form())
	projects := map[*project]bool{}
	for _, p := range c.projectsFor(f) {
		projects[p] = true
	}
	isUser := c.isUser(f.Member)
	ofMember := func(p *place) bool { return named(f.Member, p.memberName) || p.own && isUser }
	all = true
	for i := range c.places {
		switch p := &c.places[i]; {
		case p.entries == 0:
		case projects[p.projectInfo] && f.admits(p) && ofMember(p):
			places = append(places, i)
		default:
			all = false
		}
	}
	return places, all
}

// isUser reports whether a name is one of the user's ids, and nobody else's.
func (c *catalog) isUser(name string) (is bool) {
	for i := range c.places {
		p := &c.places[i]
		if !p.own && strings.EqualFold(name, p.memberName) {
			return false
		}
		is = is || p.own && strings.EqualFold(name, p.member)
	}
	return is
}

func (f *Filter) admits(p *place) bool {
	allowed := f.admitsKind(p.kind) && (f.Private || !p.private) && (!f.Own || p.own)
	rightCopy := (f.Diary != "" || !p.spare) && p.echo == f.echoes && named(f.Diary, p.diary)
	rightNames := named(f.Agent, p.agent) && named(f.Source, p.source) && named(f.Origin, p.origin)
	return allowed && rightCopy && rightNames
}

func (f *Filter) admitsKind(kind entry.Kind) bool {
	if len(f.Kinds) > 0 {
		return slices.Contains(f.Kinds, kind)
	}
	if f.Scoped() && kind.Personal() {
		return false
	}
	listed := kind != entry.KindMemory && kind != entry.KindClosing
	return listed && (f.Personal == WithPersonal || kind.Personal() == (f.Personal == OnlyPersonal))
}

func named(wanted, name string) bool {
	return wanted == "" || strings.EqualFold(wanted, name)
}

// LastDays returns the period of n days that ends with now's.
func LastDays(now time.Time, n int) (from, to time.Time) {
	year, month, day := now.Date()
	return when.Day(year, month, day+1-n), when.Day(year, month, day+1)
}

// InPeriod reports whether a time lies in the filter's period.
func (f *Filter) InPeriod(t time.Time) bool {
	return !t.Before(f.From) && (f.To.IsZero() || t.Before(f.To))
}

// HasPeriod reports whether the filter has a first day or a last.
func (f Filter) HasPeriod() bool { return !f.From.IsZero() || !f.To.IsZero() }
