package memory

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

const jobSuffix = ".exchange.json"

// spool keeps a writer's jobs on disk. A nil spool keeps nothing.
type spool struct {
	dir  string
	lock *flock.Flock
}

// openSpool returns the jobs that an earlier writer left, in order.
func openSpool(dir string) (*spool, []job, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, err
	}
	s := &spool{dir: dir, lock: flock.New(filepath.Join(dir, ".queue.lock"))}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, nil, err
	} else if !locked {
		return nil, nil, fmt.Errorf("another writer is using %s: give each its own folder", dir)
	}
	jobs, err := s.read()
	if err != nil {
		return nil, nil, errors.Join(err, s.close())
	}
	return s, jobs, nil
}

func (s *spool) read() ([]job, error) {
	files, err := os.ReadDir(s.dir)
	if err != nil {
		return nil, err
	}
	var jobs []job
	for _, file := range files {
		digits, ours := strings.CutSuffix(file.Name(), jobSuffix)
		number, err := strconv.ParseUint(digits, 10, 64)
		if !ours || err != nil {
			continue
		}
		j := job{number: number}
		data, err := os.ReadFile(s.path(j))
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, &j.Exchange); err != nil {
			return nil, fmt.Errorf("cannot read %s, so repair or remove it: %w", s.path(j), err)
		}
		jobs = append(jobs, j)
	}
	return inOrder(jobs), nil
}

func (s *spool) path(j job) string {
	return filepath.Join(s.dir, fmt.Sprintf("%012d%s", j.number, jobSuffix))
}

func (s *spool) keep(j job) error {
	if s == nil {
		return nil
	}
	return safefile.WriteJSON(safefile.Write, s.path(j), j.Exchange)
}

// drop may fail as a crash here would: the exchange is then learnt twice, not lost.
func (s *spool) drop(j job) {
	if s != nil {
		_ = os.Remove(s.path(j))
	}
}

func (s *spool) close() error {
	if s == nil {
		return nil
	}
	return s.lock.Close()
}
