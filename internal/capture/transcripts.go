package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
)

// transcript is a session's main file.
type transcript struct {
	reader agent.Reader
	path   string
	stamp  stamp // zero if its files were not looked at
}

func (t transcript) key() string {
	return transcriptKey(t.reader, t.path, "")
}

// transcripts lists the sessions below dirs, or else in the readers' own
// folders, that have changed since a time. The oldest comes first. A folder
// that cannot be listed is an error, but hides no other.
func transcripts(readers []agent.Reader, since time.Time, dirs ...string) ([]transcript, error) {
	list, _, err := scanTranscripts(readers, since, dirs)
	return list, err
}

// scanTranscripts also counts the files that it has looked at.
func scanTranscripts(readers []agent.Reader, since time.Time, dirs []string) (list []transcript, scanned int, failure error) {
	for _, reader := range readers {
		foreign := len(dirs) > 0
		files, err := agent.Files(reader, since, dirs...)
		failure = cmp.Or(failure, err)
		scanned += len(files)
		index := map[string]int{}
		for _, file := range files {
			if file.ModTime.Before(since) {
				continue
			}
			main := reader.Main(file.Path)
			i, known := index[main]
			if !known && main != "" && (!foreign || reader.Owns(main)) {
				i, known = len(list), true
				index[main] = i
				list = append(list, transcript{reader: reader, path: main})
			}
			if known {
				list[i].stamp.add(file)
			}
		}
	}
	slices.SortFunc(list, func(a, b transcript) int {
		return cmp.Or(cmp.Compare(a.stamp.Modified, b.stamp.Modified), strings.Compare(a.path, b.path))
	})
	return list, scanned, failure
}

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
	list, unlisted := transcripts(r.readers, time.Time{})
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
	return "", cmp.Or(unlisted, fmt.Errorf("no agent has a session in %s", r.paths.Shorten(project.Root)))
}

func (r *Scribe) identify(path string) (transcript, error) {
	for _, reader := range r.readers {
		if reader.Owns(path) && reader.Main(path) != "" {
			return transcript{reader: reader, path: reader.Main(path)}, nil
		}
	}
	if _, err := os.Stat(path); err != nil {
		return transcript{}, err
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
