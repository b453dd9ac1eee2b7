package capture

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/config"
)

// Looking at this many transcripts costs more than recording a turn, so it is not done for each.
const (
	manyTranscripts  = 200
	restBetweenLooks = time.Minute
)

// missed returns the transcripts that have changed without a job.
func (p *pass) missed(jobs []*job, known []*source) ([]*source, error) {
	if !slices.ContainsFunc(jobs, func(j *job) bool { return !j.Skip }) || p.rests(jobs) {
		return nil, nil
	}
	readers := p.readersWhere(func(name string) bool {
		return slices.ContainsFunc(jobs, func(j *job) bool { return j.Agent == name }) || p.hooked(name)
	})
	since := catchUpSince(p.paths)
	readers, settle := p.unsettled(readers, since, false)
	recent, scanned, err := scanTranscripts(readers, since, nil)
	if scanned > manyTranscripts {
		_ = os.WriteFile(lookedFile(p.paths), []byte("\n"), 0o600) // without it, the next hook looks again
	}
	var missed []*source
	for _, s := range p.unread(recent) {
		if i := slices.IndexFunc(known, func(other *source) bool { return other.path == s.path }); i >= 0 {
			known[i].stamp = s.stamp
			continue
		}
		// Its job is saved only if it fails.
		s.job = &job{Agent: s.reader.Name(), Path: s.path, Time: time.Now()}
		missed = append(missed, s)
	}
	if err != nil {
		return missed, fmt.Errorf("look for missed turns: %w", err)
	}
	settle(recent)
	return missed, nil
}

// rests reports whether a long look was taken just now. A session's end always brings another.
func (p *pass) rests(jobs []*job) bool {
	info, err := os.Stat(lookedFile(p.paths))
	return err == nil && time.Since(info.ModTime()).Abs() < restBetweenLooks &&
		!slices.ContainsFunc(jobs, func(j *job) bool { return j.Ended && !j.Stopped })
}

func lookedFile(paths config.Paths) string { return filepath.Join(paths.State, "looked") }

// unread returns the transcripts that have grown past their bookmarks.
func (r *Scribe) unread(list []transcript) []*source {
	var sources []*source
	for _, t := range list {
		if from := readBookmark(r.paths, t.key()); from.Stamp != t.stamp {
			sources = append(sources, &source{transcript: t, from: from})
		}
	}
	return sources
}
