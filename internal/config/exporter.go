package config

import (
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
)

// Define adds the key of a package that lies above this one, as exporters do. It
// belongs in a package variable, so that every command and hook knows the key.
func Define(setting Setting) Setting { return define(setting) }

// DefineExporter adds the keys that every exporter has. Its name is in lower-case letters.
func DefineExporter(name, title string) (enabled, projects Setting) {
	enabled = exporterEnabled().Of(name)
	enabled.Aliases, enabled.Help = []string{"exporters." + name + ".enabled"}, "Send new entries to "+title+" in the background"
	projects = Setting{Key: "export." + name + ".project", Multi: true, Help: "A project that " + title + " is limited to, by name or origin"}
	return define(enabled), define(projects)
}

func exporterEnabled() Setting {
	return Setting{Key: "export.*.enabled", Default: "false", Check: boolean}
}

// Exporting names the exporters that are switched on. It goes by the file alone, for
// the store lies below their list. Each name is fit to be that of a folder.
func (c *Config) Exporting() []string {
	return slices.DeleteFunc(c.Subsections(exporterEnabled()), func(name string) bool {
		isName := name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == ""
		return !isName || !c.Bool(exporterEnabled().Of(name))
	})
}

// OneOf is the Check of a choice among words.
func OneOf(allowed ...string) func(string) (string, error) { return oneOf(allowed...) }

// Unwrap takes off what comes along with a pasted value.
func Unwrap(value string) string {
	return strings.Trim(value, " \t\r\n\"'<>\uFEFF")
}

// Token is the Check of a pasted token.
func Token(value string) (string, error) {
	value = Unwrap(value)
	if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("it holds a space or another stray character; copy it again")
	}
	return value, nil
}

// IsLocal reports whether an address is on this machine.
func IsLocal(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}
