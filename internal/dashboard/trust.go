package dashboard

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/git-diary/git-diary/internal/store/diary"
)

// audited is the result of an audit, and when it was made.
type audited struct {
	diary.Verdict
	Checked string `json:"checked"`
	Stale   bool   `json:"stale"` // entries have come since

	// Reach is, in a stale result, the last verified commit of each log.
	Reach map[string]int `json:"reach,omitempty"`

	tips         map[string]diary.Event
	version      int
	began, ended time.Time
}

// auditor runs one audit at a time, and keeps the last.
type auditor struct {
	running singleflight.Group
	last    atomic.Pointer[audited]
}

// serves reports whether the result can stand in for a new audit.
func (a *audited) serves(version int) bool {
	const (
		lifetime = 100             // times as long as it took: damage need not move a ref
		slow     = 2 * time.Second // a large diary is not verified again after each turn
	)
	if a == nil {
		return false
	}
	took := a.ended.Sub(a.began)
	return time.Since(a.ended) < lifetime*took && (a.version == version || took > slow)
}

func (d *Dashboard) audit(ctx context.Context, q question) (any, error) {
	last := d.auditor.last.Load()
	if q.params.Has("fresh") || !last.serves(d.version()) {
		// The audit goes on when the reader moves to another view, which will want it too.
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case result := <-d.auditor.running.DoChan("", func() (any, error) { return d.verify(context.WithoutCancel(ctx)) }):
			if result.Err != nil {
				return nil, result.Err
			}
			last = result.Val.(*audited)
		}
	}
	answer := *last
	var err error
	answer.Stale = last.version != d.version()
	if answer.Stale {
		answer.Reach, err = d.reach(ctx, last)
	}
	return answer, err
}

func logName(e diary.Event) string { return e.Diary + "/" + e.Member }

// reach leaves out a log that has been rewritten since the audit.
func (d *Dashboard) reach(ctx context.Context, a *audited) (map[string]int, error) {
	logs, err := d.app.Reader().Logs(ctx)
	reach := map[string]int{}
	for _, log := range logs {
		for event, err := range d.app.Reader().Events(ctx, log) {
			tip, known := a.tips[logName(event)]
			if err == nil && event.Commit == tip.Commit {
				reach[logName(event)] = tip.Seq
			}
			if err != nil || !known || event.Seq <= tip.Seq {
				break
			}
		}
	}
	return reach, err
}

func (d *Dashboard) tips(ctx context.Context) map[string]diary.Event {
	logs, _ := d.app.Reader().Logs(ctx) // a log that cannot be read is the audit's to report
	tips := map[string]diary.Event{}
	for _, log := range logs {
		for event, err := range d.app.Reader().Events(ctx, log) {
			if err == nil {
				tips[logName(event)] = event
			}
			break
		}
	}
	return tips
}

func (d *Dashboard) verify(ctx context.Context) (*audited, error) {
	result := &audited{version: d.version(), tips: d.tips(ctx), began: time.Now()}
	verdict, err := d.app.Verify(ctx, d.bounds.Diary)
	if err != nil {
		return nil, err
	}
	result.Verdict, result.Checked, result.ended = *verdict, stamp(result.began), time.Now()
	d.auditor.last.Store(result)
	return result, nil
}

type member struct {
	Diary  string   `json:"diary"`
	ID     string   `json:"id"`
	Role   string   `json:"role"`
	Status string   `json:"status"`
	Keys   []string `json:"keys"`
	Synced string   `json:"synced,omitempty"`

	own bool
}

func (d *Dashboard) members(ctx context.Context, _ question) (any, error) {
	return d.roster(ctx)
}

func (d *Dashboard) roster(ctx context.Context) ([]member, error) {
	diaries, err := d.app.Diaries(ctx, d.bounds.Diary)
	if err != nil {
		return nil, err
	}
	members := []member{}
	for _, one := range diaries {
		listed, err := d.app.Members(ctx, one.Name, false)
		if err != nil {
			continue // the audit says what is wrong with it
		}
		for _, m := range listed {
			shown := member{Diary: one.Name, ID: m.ID, Role: string(m.Role), Status: m.Status, Keys: m.Keys, own: m.ID == one.Member}
			if !m.LastSync.IsZero() {
				shown.Synced = stamp(m.LastSync)
			}
			members = append(members, shown)
		}
	}
	return members, nil
}
