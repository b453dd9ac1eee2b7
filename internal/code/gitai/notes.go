// Package gitai reads the notes in which git-ai says who wrote the lines of each commit.
package gitai

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/code/coderepo"
)

// Notes are those of one repository. They are read when they are needed, by the checkout's
// own reader of contents. They are safe for concurrent use.
type Notes struct {
	checkout *coderepo.Checkout

	mu       sync.Mutex
	tips     []string         // of the refs, the local one first; nil until they are looked up
	read     map[string]*note // by commit; nil if it has none that can be read
	whole    bool             // all have been read
	authors  map[string]Author
	problems []string
}

// Open asks git nothing yet.
func Open(checkout *coderepo.Checkout) *Notes {
	return &Notes{checkout: checkout, read: map[string]*note{}, authors: map[string]Author{}}
}

// Seek looks for the notes while the caller does other work, and returns what waits for that.
func (n *Notes) Seek(ctx context.Context) (wait func()) {
	var seeking sync.WaitGroup
	seeking.Go(func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		_ = n.findTips(ctx) // a question asks again
	})
	return seeking.Wait
}

// Author returns who wrote a line of a file, as a commit has it; nil if no note says.
func (n *Notes) Author(ctx context.Context, commit, path string, line int) (*Author, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	note, err := n.of(ctx, commit)
	if note == nil {
		return nil, err
	}
	key := note.keyAt(path, line)
	if author, defined := note.authors[key]; defined {
		return &author, nil
	}
	switch {
	case key == "":
		return nil, nil
	case strings.HasPrefix(key, "h_"):
		return &Author{}, nil
	}
	// Older notes may define a key only in that of another commit.
	err = n.readAll(ctx)
	if author, defined := n.authors[key]; defined {
		return &author, err
	}
	n.complain(commit, fmt.Errorf("no note says who %.40q is", key))
	return nil, err
}

// Files returns the paths that the notes speak of, by commit.
func (n *Notes) Files(ctx context.Context) (map[string][]string, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	err := n.readAll(ctx)
	files := map[string][]string{}
	for commit, note := range n.read {
		if note != nil && len(note.files) > 0 {
			files[commit] = slices.Collect(maps.Keys(note.files))
		}
	}
	return files, err
}

// Problems has a sentence for each of the first few notes that could not be used.
func (n *Notes) Problems() []string {
	const most = 5
	n.mu.Lock()
	defer n.mu.Unlock()
	problems := slices.Sorted(slices.Values(n.problems))
	if len(problems) > most {
		return append(problems[:most], fmt.Sprintf("Left out %d more of git-ai's notes.", len(problems)-most))
	}
	return problems
}

func (n *Notes) complain(commit string, cause error) {
	problem := fmt.Sprintf("Cannot use git-ai's note on %.7s: %v.", commit, cause)
	if !slices.Contains(n.problems, problem) {
		n.problems = append(n.problems, problem)
	}
}

// findTips includes the refs into which git-ai fetches its remotes' notes.
func (n *Notes) findTips(ctx context.Context) error {
	if n.tips != nil {
		return nil
	}
	output, err := n.checkout.Git().Output(ctx, "for-each-ref", "--format=%(objectname)", "refs/notes/ai", "refs/notes/ai-remote")
	if err == nil {
		n.tips = slices.Compact(append([]string{}, strings.Fields(output)...))
	}
	return err
}

func (n *Notes) of(ctx context.Context, commit string) (*note, error) {
	if note, known := n.read[commit]; known || n.whole {
		return note, nil
	}
	if err := n.findTips(ctx); err != nil {
		return nil, err
	}
	for _, tip := range n.tips {
		// As notes grow in number, git puts them in folders by the first digits of their commits.
		const deepest = 3
		for path, depth := commit, 0; depth <= deepest; depth++ {
			if n.load(ctx, tip, path) {
				return n.read[commit], ctx.Err()
			}
			path = path[:3*depth+2] + "/" + path[3*depth+2:]
		}
	}
	n.read[commit] = nil
	return nil, ctx.Err()
}

// load reports whether a note is at a path.
func (n *Notes) load(ctx context.Context, tip, path string) bool {
	commit := strings.ReplaceAll(path, "/", "")
	if _, known := n.read[commit]; known {
		return true
	}
	text, err := n.checkout.Content(ctx, tip, path)
	if errors.Is(err, coderepo.ErrNoFile) {
		return false
	}
	var note *note
	if err == nil {
		note, err = parse(text)
	}
	if err != nil {
		n.complain(commit, err)
	} else {
		maps.Copy(n.authors, note.authors)
	}
	n.read[commit] = note
	return true
}

func (n *Notes) readAll(ctx context.Context) error {
	if err := n.findTips(ctx); err != nil || n.whole {
		return err
	}
	for _, tip := range n.tips {
		paths, err := n.checkout.Files(ctx, tip)
		if err != nil {
			n.problems = append(n.problems, fmt.Sprintf("Cannot list git-ai's notes at %.7s: `git fsck` checks the repository.", tip))
		}
		for _, path := range paths {
			n.load(ctx, tip, path)
		}
	}
	n.whole = true
	return ctx.Err()
}
