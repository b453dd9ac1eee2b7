package schedule

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
)

// launchd runs a job as an agent of the user's macOS login.
type launchd struct{ home string }

const propertyList = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>StartCalendarInterval</key>
	<array>
%s	</array>
	<key>StandardOutPath</key><string>%s</string>
	<key>StandardErrorPath</key><string>%[5]s</string>
</dict>
</plist>
`

func label(id string) string { return "local." + id }

func loginDomain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

func (l launchd) path(id string) string {
	return filepath.Join(l.home, "Library", "LaunchAgents", label(id)+".plist")
}

func (l launchd) log(id string) string {
	return filepath.Join(l.home, "Library", "Logs", id+".log")
}

func (l launchd) files(p plan) ([]file, error) {
	var words, env, times string
	for _, word := range p.command {
		words += "\t\t<string>" + html.EscapeString(word) + "</string>\n"
	}
	for _, variable := range p.envWithPath() {
		name, value, _ := strings.Cut(variable, "=")
		env += "\t\t<key>" + name + "</key><string>" + html.EscapeString(value) + "</string>\n"
	}
	hours, minutes := p.clock()
	for _, minute := range minutes {
		at := fmt.Sprintf("<key>Minute</key><integer>%d</integer>", minute)
		if len(hours) == 0 {
			times += "\t\t<dict>" + at + "</dict>\n"
		}
		for _, hour := range hours {
			times += fmt.Sprintf("\t\t<dict><key>Hour</key><integer>%d</integer>%s</dict>\n", hour, at)
		}
	}
	text := fmt.Sprintf(propertyList, label(p.id), words, env, times, html.EscapeString(l.log(p.id)))
	return []file{{path: l.path(p.id), text: text}}, nil
}

func (l launchd) variables(id string) []string {
	return readBack(l.path(id), `\t\t<key>(.*)</string>`, func(text string) string {
		return html.UnescapeString(strings.Replace(text, "</key><string>", "=", 1))
	})
}

func launchctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, "", "launchctl", args...)
	return err
}

func unload(ctx context.Context, id string) error {
	service := loginDomain() + "/" + label(id)
	if loaded := launchctl(ctx, "print", service) == nil; !loaded {
		return nil
	}
	return launchctl(ctx, "bootout", service)
}

func (l launchd) activate(ctx context.Context, p plan) error {
	if err := unload(ctx, p.id); err != nil {
		return err
	}
	if err := launchctl(ctx, "enable", loginDomain()+"/"+label(p.id)); err != nil {
		return err
	}
	return launchctl(ctx, "bootstrap", loginDomain(), l.path(p.id))
}

func (l launchd) installed(_ context.Context, id string) (bool, error) {
	return fileExists(l.path(id))
}

func (l launchd) remove(ctx context.Context, id string) error {
	if err := unload(ctx, id); err != nil {
		return err
	}
	return removeFiles(l.path(id), l.log(id))
}
