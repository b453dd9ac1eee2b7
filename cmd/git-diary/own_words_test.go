package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheDiaryKeepsNothingOfItselfAndStillMatchesItsSources(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Ada").Project("git-diary")
	mirror := filepath.Join(m.Home, "notes")
	m.Diary("mirror", mirror)
	s := newCaptureSession(t, m)
	s.turn("Have a look", func() {
		s.printed("git diary write --input - <<'END' && make\naardvark\nEND", "barnacle")
		s.printed("cat "+filepath.ToSlash(strings.TrimSpace(m.Diary("path")))+"/config", "capybara")
		s.printed("cat ~/notes/2026-07-01.md", "dugong")
		s.printed("cat ~/git-diary/README.md ~/notes/todo.md", "echidna")
	})
	m.Diary("backfill")

	hasOnly(t, "the diary", everyObject(m), "echidna", "aardvark", "barnacle", "capybara", "dugong")
	assert.Equal(t, "git diary write [MASKED] && make\n[MASKED]", captureEntries(t, m)[0].Commands[0].Command)
	assert.Contains(t, m.Diary("audit", "--sources", "--json"), `"matched":1`)
}
