package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/system/background"
)

// Drain records what waits in the spool, and catches up on transcripts whose
// hooks were missed. Only a patient caller stays for a reply that is late, and
// it leaves all to a worker that is already next in line.
func (r *Scribe) Drain(ctx context.Context, patient bool) (tally Tally, err error) {
	r.sweep(staleAfter)
	for round := 0; len(readSpool(r.paths)) > 0; round++ {
		unlock, failure := r.takeTurn(ctx, patient)
		if unlock == nil {
			return tally, failure
		}
		if stampOf(r.paths.File) != r.settings { // a new process must apply the new rules
			unlock()
			tally.Lingering = true
			return tally, nil
		}
		p := &pass{Scribe: r, live: true, tally: tally}
		var again time.Duration
		again, err = p.drain(ctx, round == 0 || patient)
		unlock()
		tally = p.tally
		if again == 0 || again > holdFor && !patient {
			tally.Lingering = again > 0
			break
		}
		select {
		case <-time.After(max(pollEvery, again/4)):
		case <-ctx.Done():
			return tally, ctx.Err()
		}
	}
	return tally, err
}

// takeTurn waits for the worker's lock. Workers do not pile up behind a slow
// one: with another in line, which reads the spool later, it returns nothing.
func (r *Scribe) takeTurn(ctx context.Context, mayLeave bool) (unlock func(), err error) {
	if mayLeave {
		line := flock.New(filepath.Join(r.paths.State, "next-worker.flock"))
		if next, err := line.TryLock(); !next {
			return nil, err
		}
		defer line.Close()
	}
	return background.Lock(ctx, r.paths.State, "worker")
}

// drain does one round. again is the age of the youngest job that still waits for its reply, or 0.
func (p *pass) drain(ctx context.Context, catchUp bool) (again time.Duration, err error) {
	jobs, began := readSpool(p.paths), time.Now()
	if catchUp && slices.ContainsFunc(jobs, func(j *job) bool { return j.Stopped }) {
		defer p.prepare(ctx).Wait()
	}
	for _, j := range jobs {
		j.isEarly = j.isAhead(began)
		if j.isEarly {
			again = began.Sub(j.Time).Abs() + 1
		}
	}
	sources, err := p.sourcesOf(jobs)
	if err != nil {
		return 0, err
	}
	for _, j := range jobs {
		if j.Agent == agent.Git {
			err = errors.Join(err, p.recordCommit(ctx, j))
		}
	}
	if catchUp {
		missed, failure := p.missed(jobs, sources)
		sources = append(sources, missed...)
		err = errors.Join(err, failure)
	}
	p.runOrRetry(ctx, sources)

	var failures []string
	for _, s := range sources {
		// One job for a transcript is enough to come back to it.
		last := s.job
		for _, j := range s.earlier {
			j.remove(p.paths)
		}
		switch age := began.Sub(last.Time).Abs() + 1; {
		case s.err != nil:
			last.fail(p.paths, s.err)
			if !slices.Contains(failures, last.Error) {
				failures = append(failures, last.Error)
				err = errors.Join(err, s.err)
			}
		case last.lingers(p.paths, s.to.Last, age):
			if len(s.earlier) > 0 {
				_ = last.save(p.paths) // unsaved, it ends sooner, and catching up completes the turn
			}
			again = min(cmp.Or(again, age), age)
		case last.name != "":
			last.remove(p.paths)
		}
	}
	p.dropUnclaimed(jobs)
	return again, err
}

// runOrRetry writes all at once, and if that fails each alone, so that one blocks no other.
func (p *pass) runOrRetry(ctx context.Context, sources []*source) {
	err := p.run(ctx, sources)
	for _, s := range sources {
		if err != nil && len(sources) > 1 {
			*s = source{transcript: s.transcript, from: s.from, job: s.job, earlier: s.earlier}
			if failure := p.run(ctx, []*source{s}); failure != nil {
				s.err = failure
			}
		} else if err != nil {
			s.err = err
		}
	}
}

// sourcesOf groups the agents' jobs by transcript.
func (p *pass) sourcesOf(jobs []*job) (sources []*source, err error) {
	for _, j := range jobs {
		if j.Agent == agent.Git {
			continue
		}
		t, found := p.locate(j)
		if !found && j.isEarly {
			continue
		}
		if !found {
			noteUnfound(p.paths, j)
			j.remove(p.paths) // a new session has no transcript yet; catching up will find it
			continue
		}
		if named := transcriptKey(t.reader, j.Path, j.Session); named != t.key() {
			if err := adoptMarks(p.paths, named, t.key()); err != nil {
				return nil, fmt.Errorf("note the skipped turns: %w", err)
			}
		}
		i := slices.IndexFunc(sources, func(s *source) bool { return s.path == t.path })
		if i < 0 {
			sources = append(sources, &source{transcript: t, from: readBookmark(p.paths, t.key()), job: j})
			continue
		}
		// A session that closes still owes the answer that was announced before.
		s := sources[i]
		if j.Ended && !j.Stopped && s.job.Stopped {
			j.Stopped, j.Reply = true, s.job.Reply
		}
		s.earlier, s.job = append(s.earlier, s.job), j
	}
	return sources, nil
}

func (p *pass) locate(j *job) (transcript, bool) {
	reader := p.reader(j.Agent)
	if reader == nil {
		return transcript{}, false
	}
	path := j.Path
	info, err := os.Stat(path)
	isThere := os.IsPermission(err) || err == nil && info.Mode().IsRegular()
	if !isThere {
		path = ""
		if j.Session != "" {
			path = reader.Locate(j.Session)
		}
	}
	if path == "" && isInDatabase(j.Path) {
		path = j.Path
	}
	if path != "" {
		path = reader.Main(path)
	}
	return transcript{reader: reader, path: path}, path != ""
}

// isInDatabase recognises the path of a session that is no file: see [agent.Lister].
func isInDatabase(path string) bool {
	info, err := os.Stat(filepath.Dir(path))
	return err == nil && info.Mode().IsRegular()
}
