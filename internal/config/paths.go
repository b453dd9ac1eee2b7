package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Paths says where git-diary keeps its files.
type Paths struct {
	Home  string // the user's home folder
	Root  string // GIT_DIARY_HOME, or "" where the XDG folders are used
	File  string // the config file
	Data  string // keys, diaries and all else that cannot be rebuilt
	State string // the spool, cursors and failures
	Cache string // deleted whole whenever something is erased
}

// The variables that say where things are.
const (
	rootVariable   = "GIT_DIARY_HOME"
	configVariable = "XDG_CONFIG_HOME"
	dataVariable   = "XDG_DATA_HOME"
	stateVariable  = "XDG_STATE_HOME"
	cacheVariable  = "XDG_CACHE_HOME"
)

// XDGVariables lists the variables that each move one folder.
func XDGVariables() []string {
	return []string{configVariable, dataVariable, stateVariable, cacheVariable}
}

// Locate returns the paths under root or, if that is "", under GIT_DIARY_HOME
// or the XDG folders. An XDG variable that is not set has its remembered value.
func Locate(root string) (Paths, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Paths{}, fmt.Errorf("find the home folder: %w", err)
	}
	root = cmp.Or(root, os.Getenv(rootVariable))
	if root == "" {
		return xdgPaths(home, xdgValues(home, os.Getenv)), nil
	}
	root, err = filepath.Abs(Paths{Home: home}.Expand(root))
	return rootPaths(home, root), err
}

// SeenWith returns the paths that a process of this user finds with only the given variables.
func (p Paths) SeenWith(variables map[string]string) Paths {
	if root := variables[rootVariable]; root != "" {
		return rootPaths(p.Home, root)
	}
	return xdgPaths(p.Home, xdgValues(p.Home, func(name string) string { return variables[name] }))
}

func rootPaths(home, root string) Paths {
	return Paths{
		Home: home, Root: root, File: filepath.Join(root, "config"), Data: root,
		State: filepath.Join(root, "state"), Cache: filepath.Join(root, "cache"),
	}
}

func xdgValues(home string, getenv func(string) string) choice {
	values := readChoice(home).inForce(home)
	for _, name := range XDGVariables() {
		if dir := getenv(name); filepath.IsAbs(dir) {
			values[name] = dir
		}
	}
	return values
}

func xdgPaths(home string, values choice) Paths {
	folder := func(variable, fallback string) string {
		return filepath.Join(cmp.Or(values[variable], filepath.Join(home, fallback)), "git-diary")
	}
	return Paths{
		Home: home, File: filepath.Join(folder(configVariable, ".config"), "config"), Data: folder(dataVariable, ".local/share"),
		State: folder(stateVariable, ".local/state"), Cache: folder(cacheVariable, ".cache"),
	}
}

// HasDiary reports whether init has been run for these paths.
func (p Paths) HasDiary() bool {
	return safefile.Exists(filepath.Join(p.Data, "diaries"))
}

// Expand replaces a leading ~ with the home folder.
func (p Paths) Expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(p.Home, rest)
	}
	return path
}

// Shorten writes the home folder as ~.
func (p Paths) Shorten(path string) string {
	if rest, err := filepath.Rel(p.Home, path); err == nil && filepath.IsLocal(rest) {
		return filepath.Join("~", rest)
	}
	return path
}

// ShortenIn shortens the paths in a message.
func (p Paths) ShortenIn(message string) string {
	home, short := filepath.Clean(p.Home)+string(filepath.Separator), "~"+string(filepath.Separator)
	return strings.NewReplacer(" "+home, " "+short, "("+home, "("+short).Replace(" " + message)[1:]
}

// choice is the values that the user's shell gives the variables of [Locate].
// Agents and schedulers start processes without them, so it is kept where HOME alone leads.
type choice map[string]string

func choiceFile(home string) string {
	return filepath.Join(home, ".local", "state", "git-diary", "folders")
}

func readChoice(home string) choice {
	c, _ := safefile.ReadJSON[choice](choiceFile(home)) // one that is missing or damaged is made again
	if c == nil {
		return choice{}
	}
	maps.DeleteFunc(c, func(_, dir string) bool { return !filepath.IsAbs(dir) })
	return c
}

func (c choice) write(home string) error {
	if maps.Equal(c, readChoice(home)) {
		return nil
	}
	if len(c) == 0 {
		return os.Remove(choiceFile(home))
	}
	data, err := json.MarshalIndent(c, "", "  ")
	if err != nil {
		return err
	}
	return safefile.Write(choiceFile(home), append(data, '\n'), 0o600)
}

// inForce leaves out the folders that the diary or its settings have left.
func (c choice) inForce(home string) choice {
	paths := xdgPaths(home, c)
	if c[dataVariable] != "" && !paths.HasDiary() {
		return choice{}
	}
	if c[configVariable] != "" && !safefile.Exists(paths.File) {
		delete(c, configVariable)
	}
	return c
}

// SeenByAgents returns the paths of a hook or server that is told nothing. A
// remembered GIT_DIARY_HOME never leads away from a diary in the XDG folders.
func (p Paths) SeenByAgents() Paths {
	bare := p.SeenWith(nil)
	if bare.HasDiary() {
		return bare
	}
	root := readChoice(p.Home)[rootVariable]
	if connected := rootPaths(p.Home, root); root != "" && connected.HasDiary() {
		return connected
	}
	return bare
}

// Unclaimed reports whether these paths can be remembered without being asked:
// other processes miss them, and would not be led away from a diary that works.
func (p Paths) Unclaimed() bool {
	if p.Root != "" {
		return !p.SeenByAgents().HasDiary()
	}
	bare := p.SeenWith(nil)
	switch {
	case bare == p:
		return false
	case !bare.HasDiary():
		return true
	case bare.Data != p.Data:
		return false
	case bare.File != p.File:
		return !safefile.Exists(bare.File)
	}
	// A spool or cache that was named for just one command is not there yet.
	remembered := readChoice(p.Home)
	inUse := func(variable, mine, theirs string) bool {
		return mine != theirs && remembered[variable] == "" && safefile.Exists(mine)
	}
	return inUse(stateVariable, p.State, bare.State) || inUse(cacheVariable, p.Cache, bare.Cache)
}

// Remember has processes that lack this one's variables find these paths.
func (p Paths) Remember() error {
	if p.Root != "" {
		c := readChoice(p.Home)
		c[rootVariable] = p.Root
		return c.write(p.Home)
	}
	before := p.SeenWith(nil)
	c := xdgValues(p.Home, os.Getenv)
	delete(c, rootVariable)
	if err := c.write(p.Home); err != nil {
		return err
	}
	if before.Data == p.Data && before.Cache != p.Cache {
		return os.RemoveAll(before.Cache) // it holds the diary's text, and no erasure would reach it
	}
	return nil
}

// ForgetRoot undoes [Paths.Remember] for a GIT_DIARY_HOME.
func (p Paths) ForgetRoot() error {
	c := readChoice(p.Home)
	if c[rootVariable] == p.Root {
		delete(c, rootVariable)
	}
	return c.write(p.Home)
}
