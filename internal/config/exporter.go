package config

import (
	"errors"
	"net"
	"net/url"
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

// Exporter is a name with its switch.
type Exporter struct {
	Name    string
	Enabled Setting
}

// Exporters names the exporters to the store, which lies below their own list.
func Exporters() (list []Exporter) {
	for _, name := range []string{"slack", "discord", "obsidian", "github", "notion"} {
		list = append(list, Exporter{name, exporterEnabled().Of(name)})
	}
	return list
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
