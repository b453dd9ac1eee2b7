//go:build unix

package app

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/corpus"
	"github.com/git-diary/git-diary/internal/assist/remember"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
)

func noteDraft(text string) diary.Draft {
	return diary.Draft{Entry: &entry.Entry{ID: entry.NewID(), Kind: entry.KindNote, Time: time.Now(), Text: text}}
}

func record(t *testing.T, a *App, draft diary.Draft) (written bool) {
	t.Helper()
	outcomes, err := a.Record(t.Context(), draft)
	require.NoError(t, err)
	return outcomes[0].Written()
}

func TestRecordStartsOneWorkerAtClose(t *testing.T) {
	s := newScene(t)
	s.mirror()
	recordTwice := func(a *App) {
		require.True(t, record(t, a, noteDraft("One")))
		require.True(t, record(t, a, noteDraft("Two")))
	}
	assert.Equal(t, 1, s.run(recordTwice))
	assert.Zero(t, s.run(func(a *App) {
		recordTwice(a)
		t.Setenv(workerPipe, "") // the one that Close starts is not counted
	}))
}

func TestRecordStartsNoWorkerIfNothingWasWritten(t *testing.T) {
	s, draft := newScene(t), noteDraft("One")
	s.mirror()
	assert.Equal(t, 1, s.run(func(a *App) { require.True(t, record(t, a, draft)) }))
	assert.Zero(t, s.run(func(a *App) { require.False(t, record(t, a, draft)) }))
}

func TestRecordStartsNoWorkerIfNothingIsToFollow(t *testing.T) {
	assert.Zero(t, newScene(t).run(func(a *App) { require.True(t, record(t, a, noteDraft("One"))) }))
}

func TestAHookLeavesTheTurnToOneWorkerWhichStartsNoOther(t *testing.T) {
	s := newScene(t)
	s.mirror()
	truth, err := corpus.Write(t.TempDir(), corpus.Options{Sessions: 1, Turns: 1, Seed: 1, Lean: true})
	require.NoError(t, err)
	turn := truth.Markers[0]
	payload := fmt.Sprintf(`{"hook_event_name": "Stop", "session_id": %q, "transcript_path": %q}`, turn.Session, turn.Transcript)

	assert.Equal(t, 1, s.run(func(a *App) {
		_, err := a.Hook(t.Context(), "claude", strings.NewReader(payload), false)
		require.NoError(t, err)
	}))
	assert.NotContains(t, s.objects(personalRepo), turn.Word)

	assert.Zero(t, s.run(func(a *App) { require.NoError(t, a.Work(t.Context())) }))
	assert.Contains(t, s.reachable(personalRepo), turn.Word)
	assert.Contains(t, s.mirrored(), turn.Word)
}

func TestLookingAtLessonsOrForgettingNothingStartsNoWorker(t *testing.T) {
	s := newScene(t)
	s.mirror()
	turn := &entry.Entry{Kind: entry.KindTurn, Session: "one", Prompts: []string{"I like tea"}}
	s.run(func(a *App) { require.True(t, record(t, a, diary.Draft{Entry: turn})) })
	assert.Zero(t, s.run(func(a *App) {
		m, err := a.Memory(t.Context(), "")
		require.NoError(t, err)
		require.NoError(t, a.Learn(t.Context(), m, index.Filter{}, time.Time{}, func(lessons []*remember.Lesson) error {
			assert.Len(t, lessons, 1)
			return nil
		}))
		_, err = a.Forget(t.Context(), m, "likes/pref001")
		assert.Error(t, err)
		assert.Error(t, a.ForgetConversation(t.Context(), m, "none"))
	}))
}
