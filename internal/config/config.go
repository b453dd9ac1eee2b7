// Package config reads and writes the user's settings, which are in git-config
// syntax. Related keys are defined in one file.
package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Config is the settings file, with the environment and defaults around it.
// Reading is safe for concurrent use.
type Config struct {
	Paths
	pairs []Pair
	stamp string
}

// Pair is a line of the file.
type Pair = git.Pair

// Load reads the config file, which need not exist.
func Load(paths Paths) (*Config, error) {
	c := &Config{Paths: paths}
	return c, c.Reload()
}

func (c *Config) read() ([]byte, error) {
	data, err := safefile.ReadOptional(c.File)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// Reload reads the file again.
func (c *Config) Reload() error {
	data, err := c.read()
	if err != nil {
		return err
	}
	if c.pairs, err = parse(string(data)); err != nil {
		return fmt.Errorf("%s:%w", c.File, err)
	}
	c.stamp = stampIn(string(data))
	return nil
}

// Pairs returns what the file says, in its order.
func (c *Config) Pairs() []Pair {
	return c.pairs
}

// All returns every value that the file gives a key, unchecked.
func (c *Config) All(setting Setting) []string {
	var values []string
	for _, pair := range c.pairs {
		if pair.Key == setting.Key {
			values = append(values, pair.Value)
		}
	}
	return values
}

// Strict returns a key's value from the environment, the file or its default.
func (c *Config) Strict(setting Setting) (string, error) {
	for _, variable := range setting.Env {
		if value := os.Getenv(variable); value != "" {
			return setting.Clean(value)
		}
	}
	if values := c.All(setting); len(values) > 0 {
		return setting.Clean(values[len(values)-1])
	}
	return setting.Default, nil
}

// Get is [Config.Strict] with the default in place of a bad value, which doctor reports.
func (c *Config) Get(setting Setting) string {
	if value, err := c.Strict(setting); err == nil {
		return value
	}
	return setting.Default
}

// Bool returns a switch.
func (c *Config) Bool(setting Setting) bool {
	return c.Get(setting) == "true"
}

// Int returns a count.
func (c *Config) Int(setting Setting) int {
	n, _ := strconv.Atoi(c.Get(setting)) // checked by the setting
	return n
}

// Duration returns a length of time.
func (c *Config) Duration(setting Setting) time.Duration {
	length, _ := parseDuration(c.Get(setting)) // checked by the setting
	return length
}

// Subsections lists the names for which a key with a "*" is set.
func (c *Config) Subsections(setting Setting) []string {
	var names []string
	for _, pair := range c.pairs {
		if _, name, _ := splitKey(pair.Key); setting.Of(name).Key == pair.Key && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Problems lists the file's unknown keys and bad values.
func (c *Config) Problems() []error {
	var problems []error
	for _, pair := range c.pairs {
		setting, err := Lookup(pair.Key)
		if misspelt := c.misspeltRule(pair); misspelt != nil {
			err = misspelt
		} else if err == nil && setting.Key != pair.Key {
			err = fmt.Errorf("%s is spelled %s in the file", pair.Key, setting.Key)
		}
		if err == nil {
			_, err = setting.Clean(pair.Value)
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	return problems
}

// Set replaces all values of a key.
func (c *Config) Set(ctx context.Context, setting Setting, value string) error {
	value, err := setting.Clean(value)
	if err != nil {
		return err
	}
	return c.edit(ctx, "--replace-all", "--", setting.Key, value)
}

// Add gives a key one more value, unless it has that one.
func (c *Config) Add(ctx context.Context, setting Setting, value string) error {
	value, err := setting.Clean(value)
	if err != nil || slices.Contains(c.All(setting), value) {
		return err
	}
	return c.edit(ctx, "--add", "--", setting.Key, value)
}

// Value is a setting with something to put in it.
type Value struct {
	Setting
	Value string
}

// Assume gives a key a value for this run alone, until the file is next changed.
func (c *Config) Assume(setting Setting, value string) {
	c.pairs = append(c.pairs, Pair{Key: setting.Key, Value: value})
}

// Save sets some keys, or adds to those that take several values.
func (c *Config) Save(ctx context.Context, values ...Value) error {
	if err := c.Reload(); err != nil { // what was assumed must not pass for saved
		return err
	}
	for _, v := range values {
		save := c.Set
		if v.Multi {
			save = c.Add
		}
		if err := save(ctx, v.Setting, v.Value); err != nil {
			return err
		}
	}
	return nil
}

// Unset removes the given values of a key or, without any, all.
func (c *Config) Unset(ctx context.Context, setting Setting, values ...string) (err error) {
	if len(values) == 0 {
		return c.edit(ctx, "--unset-all", "--", setting.Key)
	}
	for _, value := range values {
		err = errors.Join(err, c.edit(ctx, "--fixed-value", "--unset-all", "--", setting.Key, value))
	}
	return err
}

// edit lets git change a copy, which keeps comments and order, and then puts
// that in place: git itself would not wait for the disk.
func (c *Config) edit(ctx context.Context, args ...string) error {
	return c.rewrite(ctx, func(data []byte) ([]byte, error) {
		draft := filepath.Join(c.State, "config.draft")
		defer os.Remove(draft)
		if err := errors.Join(os.WriteFile(draft, data, 0o600), os.RemoveAll(draft+".lock")); err != nil {
			return nil, err
		}
		const notSet = 5
		_, err := git.Client{Dir: c.State}.Output(ctx, append([]string{"config", "--file", draft}, args...)...)
		if err != nil && !git.Exited(err, notSet) {
			return nil, err
		}
		return os.ReadFile(draft)
	})
}

func (c *Config) rewrite(ctx context.Context, change func([]byte) ([]byte, error)) error {
	unlock, err := background.Lock(ctx, c.State, "config")
	if err != nil {
		return err
	}
	defer unlock()

	data, err := c.read()
	if err == nil {
		data, err = change(data)
	}
	if err != nil {
		return err
	}
	if _, err := parse(string(data)); err != nil {
		return errors.New("a setting must be text in UTF-8")
	}
	file := c.File
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	if err := safefile.Write(file, data, 0o600); err != nil {
		return err
	}
	return c.Reload()
}

// A comment names the rules and routes that the file had when git-diary last
// held it against the user's orders. It tells an edit from an older copy of the file.
const stampPrefix = "# git-diary last saw the rules "

// Stamp returns what [Config.SetStamp] left in the file, or "".
func (c *Config) Stamp() string { return c.stamp }

func stampIn(text string) string {
	_, rest, _ := strings.Cut(text, stampPrefix)
	stamp, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(stamp)
}

// SetStamp replaces the stamp; "" removes it. It goes last, so that a file which was cut short lacks it.
func (c *Config) SetStamp(ctx context.Context, stamp string) error {
	return c.rewrite(ctx, func(data []byte) ([]byte, error) {
		var text strings.Builder
		for line := range strings.Lines(string(data)) {
			if !strings.HasPrefix(line, stampPrefix) {
				text.WriteString(strings.TrimSuffix(line, "\n") + "\n")
			}
		}
		if stamp != "" {
			text.WriteString(stampPrefix + stamp + "\n")
		}
		return []byte(text.String()), nil
	})
}
