package coderepo

import (
	"context"
)

// Versions returns the commits that changed a path, newest first: from a revision back to the path's creation, or to
// another revision if one is given. The Parents of each are the versions before it. No setting of the user's changes that.
func (c *Checkout) Versions(ctx context.Context, revision, since, path string) ([]Logged, error) {
	args := []string{"rev-list", "--parents", "--remove-empty", "--ignore-missing", loggedFormat, "--end-of-options", revision}
	if since != "" {
		args = append(args, "^"+since)
	}
	output, err := c.git.Output(ctx, append(args, "--", path)...)
	return parseLogged(output), err
}

// ReadAhead returns [Checkout.Content] for one path. It reads the path's versions
// a few ahead of the caller, until the context ends.
func (c *Checkout) ReadAhead(ctx context.Context, path string, versions []Logged) func(hash string) (string, error) {
	type content struct {
		hash, text string
		err        error
	}
	const ahead = 16
	coming, waiting := make(chan content, ahead), map[string]content{}
	due := map[string]bool{}
	for _, version := range versions {
		due[version.Hash] = true
	}
	go func() {
		defer close(coming)
		for _, version := range versions {
			text, err := c.Content(ctx, version.Hash, path)
			select {
			case coming <- content{version.Hash, text, err}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return func(hash string) (string, error) {
		for due[hash] {
			next, more := <-coming
			if !more {
				return "", ctx.Err()
			}
			waiting[next.hash], due[next.hash] = next, false
		}
		found, isWaiting := waiting[hash]
		if !isWaiting {
			return c.Content(ctx, hash, path)
		}
		delete(waiting, hash)
		return found.text, found.err
	}
}
