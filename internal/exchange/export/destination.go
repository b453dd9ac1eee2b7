package export

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/config"
)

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
	for _, d := range list {
		names = append(names, d.Name)
	}
	return names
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
