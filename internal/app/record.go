package app

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/assist/reflection"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// Record is the way into the diaries, for every writer. The store decides where
// each draft may be, and masks, cuts, encrypts and signs it. The follow-ups start when the App closes.
func (a *App) Record(ctx context.Context, drafts ...diary.Draft) ([]diary.Outcome, error) {
	if err := a.open(); err != nil {
		return nil, err
	}
	outcomes, err := diary.NewRecorder(a.shelf).Record(ctx, drafts...)
	if slices.ContainsFunc(outcomes, diary.Outcome.Written) {
		a.changed = true
	}
	return outcomes, err
}

// scribe turns transcripts into entries.
func (a *App) scribe() *capture.Scribe {
	return capture.New(a.config, a.shelf, a, a.agents, a.isHooked)
}

func (a *App) isHooked(agent string) bool {
	installer, err := a.installer()
	return err == nil && installer.Installed(agent)
}

// LeaveNote records a message to the agents of the project in dir.
func (a *App) LeaveNote(ctx context.Context, dir, text string) (diary.Outcome, error) {
	e, err := reflection.Note{ID: reflection.NewID(), Timestamp: reflection.Timestamp{Time: a.Now()}, Text: text}.Entry()
	if err = cmp.Or(a.open(), err); err != nil {
		return diary.Outcome{}, err
	}
	return a.recordOne(ctx, diary.DraftIn(ctx, a.config.Home, dir, e))
}

func (a *App) recordOne(ctx context.Context, draft diary.Draft) (diary.Outcome, error) {
	outcomes, err := a.Record(ctx, draft)
	if err != nil {
		return diary.Outcome{}, err
	}
	return outcomes[0], nil
}

// NewestTranscript returns that of the project in dir.
func (a *App) NewestTranscript(ctx context.Context, dir string) (string, error) {
	return a.scribe().Current(ctx, dir)
}

// RecordSession records a transcript now, the running turn included. The App must be ready.
func (a *App) RecordSession(ctx context.Context, transcript string) (capture.Tally, error) {
	return a.scribe().Session(ctx, transcript)
}

// Try shows what each turn of a transcript would become, or nil if it would be skipped. It stores nothing.
func (a *App) Try(ctx context.Context, transcript string, show func(*entry.Entry) error) (badLines int, err error) {
	return a.scribe().Try(ctx, transcript, show)
}

// Sample is [App.Try] for a turn that comes with the program.
func (a *App) Sample(ctx context.Context, show func(*entry.Entry) error) error {
	return a.scribe().Sample(ctx, show)
}

// Unrecorded counts the sessions on disk that the diaries lack.
func (a *App) Unrecorded() (sessions int, err error) {
	return a.scribe().Backlog()
}

// Backfill records past sessions. Its tally holds also if it failed part way.
func (a *App) Backfill(ctx context.Context, b capture.Backfill) (capture.Tally, error) {
	CollectRarely()
	b.Progress = a.Progress("Reading transcripts", true)
	return a.scribe().Backfill(ctx, b)
}

// CollectRarely trades some memory for time, in a command that goes through much text.
func CollectRarely() {
	debug.SetGCPercent(400)
	limitHeap(200 << 20)
}

// limitHeap sets the limit anew after each collection. A fixed one would keep the
// collector running all the time, once what is in use comes near it.
func limitHeap(least int64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(least, 2*int64(live[0].Value.Uint64())))
	runtime.AddCleanup(new(*byte), limitHeap, least)
}
