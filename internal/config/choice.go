package config

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// choice is the values that the user's shell gives the variables of [Locate].
// Agents and schedulers start processes without them, so it is kept where HOME alone leads.
type choice map[string]string

func choiceFile(home string) string {
	return filepath.Join(home, ".local", "state", "git-diary", "folders")
}

func readChoice(home string) choice {
	var c choice
	data, _ := os.ReadFile(choiceFile(home))
	_ = json.Unmarshal(data, &c) // one that is missing or damaged is made again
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
	if c[configVariable] != "" && !exists(paths.File) {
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
		return !exists(bare.File)
	}
	// A spool or cache that was named for just one command is not there yet.
	remembered := readChoice(p.Home)
	inUse := func(variable, mine, theirs string) bool {
		return mine != theirs && remembered[variable] == "" && exists(mine)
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
