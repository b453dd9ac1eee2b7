// Package export sends entries to chats, notes and work logs, which [All] lists.
// These are views: the diary is the record, and a ledger notes what each has been given.
package export

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Exporter is one destination, as the user has set it up. Only one process may send to it at a time.
type Exporter struct {
	*Destination
	config *config.Config
	shelf  *diary.Shelf
	style  mirror.Style
	target target
}

type target interface {
	// check tries the settings, sends no entry, and names the place.
	check(ctx context.Context) (string, error)
	// send notes in the ledger each item that has arrived, also if it then fails.
	send(ctx context.Context, b batch) error
}

// batch is entries on their way, oldest first.
type batch struct {
	items  []index.Item
	gone   []string // the ids of entries to take back, where that can be done
	digest bool
	ledger *Ledger
}

// Open returns an exporter, or says which setting it lacks.
func Open(cfg *config.Config, shelf *diary.Shelf, to *Destination, style mirror.Style) (_ *Exporter, err error) {
	e := &Exporter{Destination: to, config: cfg, shelf: shelf, style: style}
	e.target, err = to.open(e)
	return e, err
}

func (e *Exporter) required(setting config.Setting) (string, error) {
	value, err := e.config.Strict(setting)
	if err == nil && value == "" {
		err = fmt.Errorf("%s is not set up: run `git diary config --add-exporter %s`", e.Title, e.Name)
	}
	return value, err
}

// Check tries the settings without sending an entry, and names the place that they lead to.
func (e *Exporter) Check(ctx context.Context) (string, error) { return e.target.check(ctx) }

// Select returns the entries of a filter that the exporter may have, as today's privacy rules would store them.
func (e *Exporter) Select(ctx context.Context, x *index.Index, f index.Filter) ([]index.Item, error) {
	f.Oldest, f.Alone, f.Private, f.Steps = true, true, false, false
	items, err := index.Collect(x.Entries(ctx, f))
	if err != nil {
		return nil, err
	}
	return e.permitted(ctx, x, items)
}

func (e *Exporter) permitted(ctx context.Context, x *index.Index, items []index.Item) ([]index.Item, error) {
	if limits := e.config.All(e.Projects); len(limits) > 0 {
		var err error
		if items, err = x.Within(ctx, items, limits); err != nil {
			return nil, err
		}
	}
	drafts := make([]diary.Draft, len(items))
	for i, item := range items {
		drafts[i].Entry = item.Entry
	}
	masked, err := e.shelf.Rules.Preview(drafts...)
	if err != nil {
		return nil, fmt.Errorf("nothing was sent: %w", err)
	}
	for i := range items {
		items[i].Entry = masked[i]
	}
	return slices.DeleteFunc(items, func(item index.Item) bool { return item.Entry == nil }), nil
}

// Unsent leaves out the entries that have had a message of their own. Pages take any entry again.
func (e *Exporter) Unsent(items []index.Item) ([]index.Item, error) {
	ledger, err := ReadLedger(e.config.Paths, e.Name)
	if err != nil || !e.Posts {
		return items, err
	}
	return slices.DeleteFunc(items, func(item index.Item) bool { return ledger.copies[item.ID].state == sent }), nil
}

// Send delivers entries from [Exporter.Select] or, as a digest, one message
// about them all. It returns how many have arrived.
func (e *Exporter) Send(ctx context.Context, items []index.Item, digest bool) (int, error) {
	ledger, err := ReadLedger(e.config.Paths, e.Name)
	if err != nil || len(items) == 0 {
		return 0, err
	}
	err = e.target.send(ctx, batch{items: items, digest: digest, ledger: ledger})
	return len(ledger.arrived), errors.Join(err, ctx.Err())
}

// All lists the destinations, in the order in which they are named to the user.
func All() []*Destination {
	return []*Destination{
		Slack,
		Discord,
		Obsidian,
		GitHub,
		Notion,
	}
}

// Destination defines an exporter. Every hook starts with them all, so a definition holds only text and functions.
type Destination struct {
	Name    string   // as it is typed
	Title   string   // in sentences
	Options []Option // of `config --add-exporter`

	// Posts is set if it sends messages, which it cannot change later. Then digest says how often.
	Posts  bool
	digest config.Setting
	// KeepsPages is set if what it has written follows a change or an erasure.
	KeepsPages bool
	// Erased tells the user of an erasure that the pages have followed. If they have
	// a History, which is out of reach, the copies that are still there end the sentence.
	Erased  string
	History bool

	open func(*Exporter) (target, error)

	Enabled, Projects config.Setting // see define
}

// define adds the settings that every exporter has.
func define(d Destination) *Destination {
	d.Enabled, d.Projects = config.DefineExporter(d.Name, d.Title)
	return &d
}

// Option is a setting that a flag gives.
type Option struct {
	config.Setting
	Flag     string
	AlsoFlag []string // other spellings of the flag
	Usage    string
	Question string // asks for the value, if the exporter needs one
	IsPath   bool   // a value that names a file or folder is saved as its full path
}

// Digest returns "daily" or "weekly" if entries wait for one, and else "".
func (d *Destination) Digest(cfg *config.Config) string {
	if period := cfg.Get(d.digest); period != d.digest.Default {
		return period
	}
	return ""
}

// Lookup finds a destination by its name.
func Lookup(name string) (*Destination, error) {
	for _, d := range All() {
		if strings.EqualFold(strings.TrimSpace(name), d.Name) {
			return d, nil
		}
	}
	return nil, fmt.Errorf("%q is not an exporter: use %s", name, strings.Join(Names(All()), ", "))
}

// Names lists the names of some destinations.
func Names(list []*Destination) (names []string) {
	return lists.Map(list, func(d *Destination) string { return d.Name })
}

// Flags returns each option's flag once. Its usage says what it means to which exporter.
func Flags() (flags []Option) {
	for _, d := range All() {
		for _, option := range d.Options {
			if !slices.ContainsFunc(flags, func(o Option) bool { return o.Flag == option.Flag }) {
				flags = append(flags, Option{Flag: option.Flag, AlsoFlag: option.AlsoFlag, Usage: usage(option.Flag)})
			}
		}
	}
	return flags
}

// usage begins with the exporters that need the flag.
func usage(flag string) string {
	var meanings []string
	takers := map[string][]string{}
	for _, needed := range []bool{true, false} {
		for _, d := range All() {
			for _, o := range d.Options {
				if o.Flag == flag && needed == (o.Question != "") {
					if takers[o.Usage] == nil {
						meanings = append(meanings, o.Usage)
					}
					takers[o.Usage] = append(takers[o.Usage], d.Name)
				}
			}
		}
	}
	for i, meaning := range meanings {
		meanings[i] = strings.Join(takers[meaning], ", ") + ": " + meaning
	}
	return strings.Join(meanings, "; ")
}

// homeOrFullPath refuses a relative path, since the background has no working folder.
func homeOrFullPath(value string) (string, error) {
	value = strings.Trim(value, " \t\r\n\"")
	if !filepath.IsAbs(value) && !strings.HasPrefix(value, "~") {
		return "", errors.New("use a full path, or one that starts with ~")
	}
	return value, nil
}
