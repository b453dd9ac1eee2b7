package capture

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Lack is what the diary lacks of one agent's work.
type Lack struct {
	Agent string

	Sessions int       // see [Scribe.Backlog]
	Oldest   time.Time // when the oldest of those was last changed
	Missed   int       // recent turns that are over but not recorded, though the agent has hooks
	Unfound  Unfound

	// Survey is of the newest transcript that says much.
	Survey     agent.Survey
	Transcript string
}

// Lacks looks at each agent. A folder that cannot be listed hides no other.
func (r *Scribe) Lacks(ctx context.Context) (lacks []Lack, failure error) {
	for _, reader := range r.readers {
		list, err := transcripts([]agent.Reader{reader}, time.Time{})
		if err != nil {
			failure = err
		}
		lack := Lack{Agent: reader.Name(), Unfound: readUnfound(r.paths, reader.Name())}
		if backlog := r.neverRead(list); len(backlog) > 0 {
			lack.Sessions, lack.Oldest = len(backlog), backlog[0].stamp.time()
		}
		if r.hooked(lack.Agent) {
			lack.Missed = r.countMissed(ctx, list)
		}
		lack.survey(list)
		lacks = append(lacks, lack)
	}
	return lacks, failure
}

func (r *Scribe) countMissed(ctx context.Context, list []transcript) int {
	since := catchUpSince(r.paths)
	sources := r.unread(slices.DeleteFunc(slices.Clone(list), func(t transcript) bool { return t.stamp.time().Before(since) }))
	for _, s := range sources {
		s.job = &job{}
	}
	p := &pass{Scribe: r, dryRun: true}
	_ = p.run(ctx, sources) // a worker has met the same fault, and its job names it
	return p.tally.Added
}

// survey looks past a session that was only opened and closed.
func (l *Lack) survey(list []transcript) {
	const tries = 5
	for _, t := range slices.Backward(list[max(0, len(list)-tries):]) {
		surveyor, ok := t.reader.(agent.Surveyor)
		if !ok {
			return
		}
		survey := surveyor.Survey(t.path)
		isUsed := survey.Drifts() || survey.Records > survey.Unread
		if isUsed || l.Transcript == "" {
			l.Survey, l.Transcript = survey, t.path
		}
		if isUsed {
			return
		}
	}
}

// Unfound counts the turns that an agent's hooks have announced, since one of its turns was last recorded, and that were in no transcript.
type Unfound struct {
	Turns int       `json:"turns"`
	Since time.Time `json:"since"`
}

func unfoundFile(paths config.Paths, agent string) string {
	return filepath.Join(paths.State, "unfound", filepath.Base(agent))
}

func readUnfound(paths config.Paths, agent string) Unfound {
	unfound, _ := safefile.ReadJSON[Unfound](unfoundFile(paths, agent)) // no file, no turns
	return unfound
}

func noteUnfound(paths config.Paths, j *job) {
	if !j.Stopped {
		return
	}
	unfound := readUnfound(paths, j.Agent)
	if unfound.Turns == 0 {
		unfound.Since = j.Time
	}
	unfound.Turns++
	_ = safefile.WriteJSON(safefile.WriteUnsynced, unfoundFile(paths, j.Agent), unfound) // it is only a hint
}

// noteFound may get a source without a reader, which is another tool's copy.
func (p *pass) noteFound(s *source) {
	if s.reader != nil && !p.dryRun {
		_ = os.Remove(unfoundFile(p.paths, s.reader.Name())) // mostly there is none
	}
}
