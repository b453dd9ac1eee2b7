package schedule

import (
	"context"
	"encoding/binary"
	"fmt"
	"html"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
)

// taskScheduler runs a job on Windows. A task can set no variables and keeps
// no output, so it starts a batch file.
type taskScheduler struct{ home string }

// The start has no zone, so that the task follows the local clock.
const taskDefinition = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>2020-01-01T%s:00</StartBoundary>%s
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT1H</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>%%SystemRoot%%\System32\cmd.exe</Command>
      <Arguments>/d /v:off /c .\%s.cmd</Arguments>
      <WorkingDirectory>%s</WorkingDirectory>
    </Exec>
  </Actions>
</Task>
`

func (t taskScheduler) path(name string) string {
	return filepath.Join(t.home, "AppData", "Local", "git-diary", "schedule", name)
}

func (t taskScheduler) files(p plan) ([]file, error) {
	if slices.ContainsFunc(slices.Concat(p.command, p.env), func(text string) bool { return strings.Contains(text, `"`) }) {
		return nil, fmt.Errorf("a batch file cannot pass on a double quote: remove it from the arguments and variables of %s", p.id)
	}
	script := "@echo off\r\nchcp 65001 >nul\r\n" // the rest is UTF-8
	for _, variable := range p.env {
		script += `set "` + variable + "\"\r\n"
	}
	for _, word := range p.command {
		// Backslashes before the closing quote would escape it.
		script += `"` + word + word[len(strings.TrimRight(word, `\`)):] + `" `
	}
	script = strings.ReplaceAll(script, "%", "%%") + "<nul >" + p.id + ".log 2>&1\r\n"

	var repetition string
	if p.every < day {
		repetition = fmt.Sprintf("\n      <Repetition><Interval>PT%dM</Interval><Duration>P1D</Duration></Repetition>", p.every/time.Minute)
	}
	task := fmt.Sprintf(taskDefinition, p.first.Format("15:04"), repetition, p.id, html.EscapeString(t.path("")))
	return []file{{path: t.path(p.id + ".cmd"), text: script}, {path: t.path(p.id + ".xml"), text: task, encode: encodeUTF16}}, nil
}

func (t taskScheduler) variables(id string) []string {
	return readBack(t.path(id+".cmd"), `set "(.*)"`, strings.NewReplacer("%%", "%").Replace)
}

func encodeUTF16(text string) []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+text))) // numbers always encode
	return encoded
}

func schtasks(ctx context.Context, args ...string) error {
	_, err := run(ctx, "", "schtasks", args...)
	return err
}

func (t taskScheduler) activate(ctx context.Context, p plan) error {
	return schtasks(ctx, "/Create", "/TN", p.id, "/XML", t.path(p.id+".xml"), "/F")
}

func (taskScheduler) installed(ctx context.Context, id string) (bool, error) {
	return schtasks(ctx, "/Query", "/TN", id) == nil, nil
}

func (t taskScheduler) remove(ctx context.Context, id string) error {
	if err := schtasks(ctx, "/Delete", "/TN", id, "/F"); err != nil {
		return err
	}
	return removeFiles(t.path(id+".cmd"), t.path(id+".xml"), t.path(id+".log"))
}
