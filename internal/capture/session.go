package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
)

var errEnough = errors.New("enough has been read")

// Current returns the transcript of the session that is running this process,
// or else the newest one of the folder's project.
func (r *Scribe) Current(ctx context.Context, dir string) (string, error) {
	for _, a := range r.agents {
		if path := os.Getenv(a.TranscriptVariable); path != "" {
			return path, nil
		}
		if session := os.Getenv(a.SessionVariable); session != "" {
			if path := r.reader(a.Name).Locate(session); path != "" {
				return path, nil
			}
		}
	}
	list, err := transcripts(r.readers, time.Time{})
	if err != nil {
		return "", err
	}
	finder := coderepo.NewFinder(r.paths.Home)
	project := finder.Project(ctx, dir)
	for _, t := range slices.Backward(list) {
		var here bool
		_, _ = t.reader.Read(t.path, nil, func(turn *agent.Turn) error { // one that cannot be read is not it
			here = turn.Cwd != "" && finder.Project(ctx, turn.Cwd).Root == project.Root
			return errEnough
		})
		if here {
			return t.path, nil
		}
	}
	return "", fmt.Errorf("no agent has a session in %s", r.paths.Shorten(project.Root))
}

func (r *Scribe) identify(path string) (transcript, error) {
	if _, err := os.Stat(path); err != nil {
		return transcript{}, err
	}
	for _, reader := range r.readers {
		if reader.Owns(path) && reader.Main(path) != "" {
			return transcript{reader: reader, path: reader.Main(path)}, nil
		}
	}
	return transcript{}, fmt.Errorf("%s is not a transcript of %s", path, agent.Or(r.agents.Titles()))
}

// Session records a transcript now, with the turn that may still be running.
func (r *Scribe) Session(ctx context.Context, path string) (Tally, error) {
	t, err := r.identify(path)
	if err != nil {
		return Tally{}, err
	}
	s := &source{transcript: t, from: readBookmark(r.paths, t.key())}
	p := &pass{Scribe: r, live: true}
	err = p.run(ctx, []*source{s})
	return p.tally, errors.Join(err, s.err)
}
