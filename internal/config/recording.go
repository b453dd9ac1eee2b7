package config

import (
	"strings"

	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/text/when"
)

// Who writes.
var (
	UserName  = Define(Setting{Key: "user.name", Help: "Your name in commits"})
	UserEmail = Define(Setting{Key: "user.email", Help: "Your e-mail address in commits"})
	UserKey   = Define(Setting{Key: "user.key", Help: "The fingerprint of the key that signs on this machine; `git diary key` manages it"})
	UserReads = Define(Setting{Key: "user.readkey", Help: "The fingerprint of the key that reads encrypted diaries, if it is another"})
)

// What is recorded.
var (
	SkipProject = Define(Setting{
		Key: "skip.project", Multi: true, Aliases: []string{"skip_projects"},
		Help:  "A project that is never recorded: its name, its folder or its remote",
		Check: rule(func(v []string) redact.Rules { return redact.Rules{SkipProjects: v} }),
	})
	RecordSteps = Define(Setting{
		Key: "record.steps", Default: "false", Check: boolean,
		Help: "Keep each turn's steps: its diffs, output and tool calls. Once set to false, that holds on all your machines",
	})
	SkipSteps = Define(Setting{
		Key: "skip.steps", Multi: true,
		Help:  "A project whose steps are never kept, named as for skip.project",
		Check: rule(func(v []string) redact.Rules { return redact.Rules{SkipProjects: v} }),
	})
	RedactPattern = Define(Setting{
		Key: "redact.pattern", Multi: true, Aliases: []string{"security.additional_secret_patterns"},
		Help:  "A regular expression whose matches are masked",
		Check: rule(func(v []string) redact.Rules { return redact.Rules{Patterns: v} }),
	})
	RedactPath = Define(Setting{
		Key: "redact.path", Multi: true, Aliases: []string{"security.mask_paths"},
		Help:  "A glob of paths that are masked",
		Check: rule(func(v []string) redact.Rules { return redact.Rules{Paths: v} }),
	})
	RedactWord = Define(Setting{
		Key: "redact.word", Multi: true, Aliases: []string{"security.content_filters"},
		Help: "A word whose sentence is removed",
	})
	RedactMode = Define(Setting{
		Key: "redact.mode", Default: "redact", Check: OneOf("redact", "skip"), Aliases: []string{"security.filter_mode"},
		Help: "With skip, an entry that holds a redact.word is not recorded at all",
	})
	CategoryWord = Define(Setting{Key: "category.*.keyword", Multi: true, Help: "A word that points to a category, built in or your own"})
)

// How entries are shown.
var (
	Language = Define(Setting{
		Key: "ui.lang", Default: "en", Check: OneOf("en", "ko"), Help: "The language of entries and reports: en or ko",
		Env: []string{"GIT_DIARY_LANG", "CLAUDE_DIARY_LANG"}, Aliases: []string{"lang"},
	})
	Gitmoji = Define(Setting{
		Key: "ui.gitmoji", Default: "false", Check: boolean, Aliases: []string{"formatting.gitmoji", "gitmoji"},
		Help: "Show an emoji before conventional commit subjects",
	})
	TimeZone = Define(Setting{
		Key: "ui.timezone", Check: zone, Env: []string{"CLAUDE_DIARY_TZ_OFFSET"}, Aliases: []string{"timezone_offset"},
		Help: "The zone of your days where TZ is not set, such as Asia/Seoul, +05:30 or KST-9",
	})
	ProjectOrigin = Define(Setting{
		Key: "project.*.origin", Multi: true,
		Help: "An origin that is shown under this project name; several make one project",
	})
	ProjectSplit = Define(Setting{
		Key: "project.split", Multi: true, Help: "An origin that no evidence joins to another; `git diary project split` sets it",
	})
)

// Where entries go.
var (
	RouteDiary = Define(Setting{Key: "route.*.diary", Help: "The diary of a repository or folder; `git diary route` manages it"})
	RouteLevel = Define(Setting{
		Key: "route.*.level", Default: "full", Check: OneOf("full", "summary", "steps"), Help: "How much of each entry goes there",
	})
	RouteSince = Define(Setting{Key: "route.*.since", Help: "When the route began"})

	SyncAuto = Define(Setting{Key: "sync.auto", Default: "false", Check: boolean, Help: "Sync in the background after recording"})
	SyncHold = Define(Setting{
		Key: "sync.hold", Default: "0", Check: duration, Help: "Keep entries back until they are this old, such as 30m or 1d",
	})
	SyncTimeout = Define(Setting{
		Key: "sync.timeout", Default: "5m", Check: duration, Help: "The deadline of a sync that runs without a terminal",
	})
)

// Categories returns the user's keywords for each category that has any.
func (c *Config) Categories() map[string][]string {
	keywords := map[string][]string{}
	for _, name := range c.Subsections(CategoryWord) {
		keywords[name] = c.All(CategoryWord.Of(name))
	}
	return keywords
}

func rule(rules func([]string) redact.Rules) func(string) (string, error) {
	return func(value string) (string, error) {
		return value, rules([]string{value}).Check()
	}
}

func zone(value string) (string, error) {
	value = strings.TrimSpace(value)
	_, err := when.ParseZone(value)
	return value, err
}

// Reports, and the plain files that follow the diary.
var (
	ReportIdle = Define(Setting{
		Key: "report.idle", Default: "15m", Check: duration, Help: "The longest pause that counts as work in --hours",
	})
	MirrorDir = Define(Setting{Key: "mirror.dir", Help: "The folder that gets a Markdown file a day; `git diary mirror` manages it"})

	TodoLogRoot    = Define(Setting{Key: "todolog.*.root", Help: "The project of a todo-log file; `git diary tasks --todo-log` manages it"})
	TodoLogBackend = Define(Setting{Key: "todolog.*.backend", Default: "json", Check: OneOf("json", "sqlite"), Help: "The format of that file"})
)
