package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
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
	return exists(filepath.Join(p.Data, "diaries"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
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
