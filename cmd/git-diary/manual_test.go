package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestTheReferenceIsUpToDate(t *testing.T) {
	t.Parallel()
	const path = "../../docs/commands.md"
	want := sandbox.New(t, "Alice").Diary("manual") + "\n"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	}
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, strings.ReplaceAll(string(got), "\r\n", "\n"), "run `make generate`")
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("../../docs/*.md")
	top, _ := filepath.Glob("../../*.md")
	require.NotEmpty(t, pages)
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	for _, page := range append(pages, top...) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(string(text), "x"), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), match[1]))
			assert.NoError(t, err, page)
		}
	}
}

func TestGitFindsTheManPages(t *testing.T) {
	t.Parallel()
	sandbox.Need(t, "man")
	m := sandbox.New(t, "Alice")
	m.Diary("manual", "man/man1")
	m = m.With("MANPATH="+m.Path("man"), "MANWIDTH=200", "MANROFFOPT=-ww")
	assert.Contains(t, m.Git("diary", "--help"), "List entries, newest first")
	for name, want := range map[string]string{"team": "git diary team add-member [options]", "config": "redact.pattern", "log": "--project NAME"} {
		page := m.Try("man", "git-diary-"+name)
		assert.Contains(t, page.Stdout, want)
		assert.Empty(t, page.Stderr)
	}
}

func TestShellsComplete(t *testing.T) {
	t.Parallel()
	for shell, script := range map[string]string{
		// As git's own completion calls it.
		"bash": `source <(git diary completion bash); COMP_WORDS=($LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _git_diary; printf '%s\n' "${COMPREPLY[@]}"`,
		"fish": `git diary completion fish | source; complete -C "$LINE"`,
		"zsh": `compdef() { : }; _describe() { print -rl -- $found }; source <(git diary completion zsh)
			words=(${=LINE#git[ ]}); CURRENT=$#words; _git-diary`,
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			sandbox.Need(t, shell)
			m := sandbox.New(t, "Alice")
			for line, want := range map[string]string{
				"git diary back": "backfill", "git-diary team add": "add-member", "git diary log -n 3 --proj": "--project",
				"git diary log --agent cod": "codex", "git diary config ui.la": "ui.lang", "git diary export obs": "obsidian",
			} {
				assert.Regexp(t, `\A`+want+`([ \t:].*)?\z`, m.With("LINE="+line).Run(shell, "-c", script), line)
			}
		})
	}
}

func TestTheReplacedToolsCommandLinesWorkOrSayWhatToType(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	s := newCaptureSession(t, m)
	s.unannounced("Add coupons")
	for line := range strings.Lines(`init --codex-only
		install --force --codex
		uninstall --codex-only
		config --set lang=en --set timezone_offset=9
		migrate
		write
		backfill --since 2026-01-01 --limit 3 --dry-run --transcripts .
		try ` + s.path + ` --cwd . --session-id x
		search coupons -p shop -c feature --from 2026-01-01 --to 2099-01-01 --json
		filter -p shop -c feature -m 2026-09 --json
		trace src -p shop
		report --days 3 -p shop --output r.md --detail
		report --from 2026-01-01 --to 2026-02-01 --json
		stats -m 2026-09 -p shop
		weekly 2026-09-14
		audit -n 10 --days 3
		audit --verify
		reindex
		dashboard --months 3 -o d.html
		diary-notion push --dry-run --preview-file p.md --no-artifacts --force
		reflect marked
		reflect review 7
		reflect note Coupons never stack
		reflect notes
		journal --days 1.5 --limit 1 --dry-run
		init --team ` + newSyncHost(t).url + ` --no-install
		team
		team --month 2026-09 --project shop --member alice
		team stats --month 2026-09
		team weekly
		team monthly --month 2026-09
		delete --session ` + s.id + ` --yes`) {
		settledRun(t, m, strings.Fields(line)...)
	}
	for line, want := range map[string]string{
		"config --set diary_dir=x": "git diary mirror DIR", "config --set manual_diary_dir=x": "git diary mirror DIR", "agentic-diary": "git diary reflect",
		"review 7": "git diary reflect review", "marked": "git diary reflect marked", "nightcap": "git diary journal", "save-todos": "git diary tasks",
		"team add-member --name bob": "team join", "diary-notion ops --year 2026 --stale-days 7 --json": "git diary notion init",
	} {
		result := m.TryDiary(strings.Fields(line)...)
		assert.NotZero(t, result.Exit, line)
		assert.Contains(t, result.Stderr, want, line)
	}
}
