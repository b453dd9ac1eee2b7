package coderepo

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// settle finds the turn's own worktree: one of the project in which its session began.
func (s *survey) settle(ctx context.Context) {
	began := cmp.Or(s.turn.SessionCwd, s.turn.Cwd)
	s.own = s.projectOf(ctx, began)
	s.trees = []*worktree{s.own}
	if began == s.turn.Cwd || s.turn.Cwd == "" {
		return
	}
	here := s.visit(ctx, s.turn.Cwd)
	// Of a folder that is gone nothing is known: it may be this very repository, before it was moved.
	lost := s.own.CommonDir == "" && s.folder(began).gone && here != nil && here.CommonDir != ""
	switch {
	case here.sharesRepository(s.own) || lost:
		s.own, s.trees, s.lost = here, []*worktree{here}, lost
	case here != nil:
		s.cwdOrigin = here.Origin
	default:
		s.cwdOrigin = s.project(ctx, s.turn.Cwd, "", "").Origin
	}
}

func (s *survey) projectOf(ctx context.Context, dir string) *worktree {
	tree := s.project(ctx, dir, s.turn.Remote, s.turn.Branch)
	if tree.CommonDir != "" || s.turn.Remote != "" {
		return tree
	}
	adopted, perhaps := s.adopt(ctx, s.folder(dir), s.turn)
	s.perhaps = perhaps
	return cmp.Or(adopted, tree)
}

func (t *worktree) sharesRepository(other *worktree) bool {
	return t != nil && t.Origin == other.Origin && t.CommonDir == other.CommonDir
}

// visit notes that the turn was active in a folder, and returns its project:
// a repository, the turn's own folder, or nil.
func (s *survey) visit(ctx context.Context, dir string) *worktree {
	folder := s.folder(dir)
	for _, known := range s.trees {
		if known.removed && folder.gone && isWithin(known.Root, folder.path) {
			return known
		}
	}
	tree := s.repository(ctx, folder)
	if tree == nil {
		tree = s.removedSibling(ctx, folder)
	}
	if isWithin(s.own.Root, folder.path) && (tree == nil || len(tree.Root) <= len(s.own.Root)) {
		return s.own
	}
	return s.note(tree)
}

// removedSibling recognises a removed worktree of the turn's own project.
func (s *survey) removedSibling(ctx context.Context, folder folder) *worktree {
	if !folder.gone {
		return nil
	}
	if tree := s.removedWorktree(ctx, folder, s.turn.Branch); tree != nil {
		if main := s.Shorten(s.own.Root); tree.Origin == main || tree.sharesRepository(s.own) {
			return s.own.removedAt(tree.Root)
		}
		return nil
	}
	if s.own.gitDir == "" || isWithin(s.own.Root, folder.path) {
		return nil
	}
	if tree, _ := s.adopt(ctx, folder, s.turn, s.own.Root); tree.sharesRepository(s.own) {
		return tree
	}
	return nil
}

// inSibling returns a path from the top of another worktree of the turn's repository,
// unless the turn changed that file in two of them.
func (s *survey) inSibling(path string) (string, bool) {
	nearest, rest := s.own, ""
	for _, tree := range s.trees {
		if below, inside := within(tree.Root, path); inside && (rest == "" || len(below) < len(rest)) {
			nearest, rest = tree, below
		}
	}
	if nearest == s.own || !nearest.sharesRepository(s.own) {
		return "", false
	}
	hasItToo := func(tree *worktree) bool {
		return tree.sharesRepository(s.own) && s.files.byPath[filepath.Join(tree.Root, rest)] != nil
	}
	return rest, !slices.ContainsFunc(s.trees[:slices.Index(s.trees, nearest)], hasItToo)
}

// pushed returns where the turn pushed its own project, if no remote says what that is.
func (s *survey) pushed() (origins []string) {
	if !IsFolder(s.own.Origin) || s.cwdOrigin != "" {
		return nil
	}
	for _, command := range s.commands {
		if strings.Contains(command.Output, "To ") && s.folder(command.Dir).path == s.own.Root && !Leaves(command.Text, command.Dir, s.home) {
			origins = Pushed(origins, command.Text, command.Output)
		}
	}
	return origins
}
