package config

import (
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
)

// DefineExporter adds the keys that every exporter has. Its name is in lower-case letters.
func DefineExporter(name, title string) (enabled, projects Setting) {
	enabled = exporterEnabled().Of(name)
	enabled.Aliases, enabled.Help = []string{"exporters." + name + ".enabled"}, "Send new entries to "+title+" in the background"
	projects = Setting{Key: "export." + name + ".project", Multi: true, Help: "A project that " + title + " is limited to, by name or origin"}
	return Define(enabled), Define(projects)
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
