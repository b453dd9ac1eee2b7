package repo

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A diary holds plain files and folders, and nothing else.
const (
	fileMode = "100644 "
	dirMode  = "40000 "
)

// Node is a file or folder in a tree.
type Node struct {
	Name string
	Hash Hash
	Dir  bool
}

// compareNodes is git's order, in which a folder's name ends with a slash.
func compareNodes(a, b Node) int {
	shared := min(len(a.Name), len(b.Name))
	if order := strings.Compare(a.Name[:shared], b.Name[:shared]); order != 0 {
		return order
	}
	rest := func(node Node) string {
		if node.Dir {
			return node.Name[shared:] + "/"
		}
		return node.Name[shared:]
	}
	return strings.Compare(rest(a), rest(b))
}

// parseTree fills an empty slice. It is strict where go-git forgives: odd modes and disorder are errors.
func parseTree(nodes []Node, hash Hash, data []byte) ([]Node, error) {
	for text := string(data); text != ""; {
		var node Node
		rest, known := strings.CutPrefix(text, fileMode)
		if !known {
			rest, known = strings.CutPrefix(text, dirMode)
			node.Dir = true
		}
		node.Name, rest, _ = strings.Cut(rest, "\x00")
		ordered := len(nodes) == 0 || compareNodes(nodes[len(nodes)-1], node) < 0
		plainName := strings.Trim(node.Name, ".") != "" && !strings.Contains(node.Name, "/")
		if !known || !ordered || !plainName || len(rest) < len(node.Hash) {
			return nil, fmt.Errorf("tree %s holds something other than files and folders in order", hash)
		}
		// The zero Hash would pass for a file that is not there.
		text = rest[copy(node.Hash[:], rest):]
		if node.Hash.IsZero() {
			return nil, fmt.Errorf("tree %s names no object for %q", hash, node.Name)
		}
		nodes = append(nodes, node)
	}
	return nodes, nil
}

func encodeTree(nodes []Node) []byte {
	size := 0
	for _, node := range nodes {
		size += len(fileMode) + len(node.Name) + 1 + len(node.Hash)
	}
	data := bytes.NewBuffer(make([]byte, 0, size))
	for _, node := range nodes {
		mode := fileMode
		if node.Dir {
			mode = dirMode
		}
		data.WriteString(mode)
		data.WriteString(node.Name)
		data.WriteByte(0)
		data.Write(node.Hash[:])
	}
	return data.Bytes()
}

// Tree is a folder that is read as far as needed, and edited in memory.
type Tree struct {
	batch   *Batch
	hash    Hash
	loaded  bool
	changed bool
	nodes   []Node
	dirs    map[string]*Tree
}

// Tree opens a tree for reading. The zero Hash gives an empty one.
func (r *Repo) Tree(hash Hash) *Tree {
	return r.NewBatch().Tree(hash)
}

// Tree opens a tree whose edits go into the batch. The zero Hash gives an empty one.
func (b *Batch) Tree(hash Hash) *Tree {
	return &Tree{batch: b, hash: hash, loaded: hash.IsZero(), changed: hash.IsZero(), dirs: map[string]*Tree{}}
}

func (t *Tree) load() error {
	if t.loaded {
		return nil
	}
	data, err := t.batch.read(plumbing.TreeObject, t.hash)
	if err == nil {
		t.nodes, err = parseTree(nil, t.hash, data)
	}
	t.loaded = err == nil
	return err
}

// dir returns a folder of a loaded tree; an empty one if there is none.
func (t *Tree) dir(name string) *Tree {
	if t.dirs[name] == nil {
		var hash Hash
		if i, found := slices.BinarySearchFunc(t.nodes, Node{Name: name, Dir: true}, compareNodes); found {
			hash = t.nodes[i].Hash
		}
		t.dirs[name] = t.batch.Tree(hash)
	}
	return t.dirs[name]
}

// List returns what the folder at path holds; "" is the tree itself. The result
// is valid until the next edit.
func (t *Tree) List(path string) ([]Node, error) {
	if err := t.load(); err != nil || path == "" {
		return t.nodes, err
	}
	name, rest, _ := strings.Cut(path, "/")
	return t.dir(name).List(rest)
}

// Put sets a file or, with dir, a whole folder. The zero Hash removes it, along
// with the folders that this leaves empty.
func (t *Tree) Put(path string, hash Hash, dir bool) error {
	if err := t.load(); err != nil {
		return err
	}
	t.changed = true
	name, rest, nested := strings.Cut(path, "/")
	if nested {
		return t.dir(name).Put(rest, hash, dir)
	}
	delete(t.dirs, name)
	t.set(Node{Name: name, Hash: hash, Dir: dir})
	return nil
}

func (t *Tree) set(node Node) {
	switch i, found := slices.BinarySearchFunc(t.nodes, node, compareNodes); {
	case found && node.Hash.IsZero():
		t.nodes = slices.Delete(t.nodes, i, i+1)
	case found:
		t.nodes[i] = node
	case !node.Hash.IsZero():
		t.nodes = slices.Insert(t.nodes, i, node)
	}
}

// Write adds the edited folders to the batch, and returns the tree's hash.
func (t *Tree) Write() Hash {
	t.settle()
	if t.changed {
		t.hash, t.changed = t.batch.add(plumbing.TreeObject, encodeTree(t.nodes), t.hash), false
	}
	return t.hash
}

// settle brings the nodes up to date with the edits in the folders below.
func (t *Tree) settle() {
	if !t.changed {
		return
	}
	for name, dir := range t.dirs {
		if !dir.changed {
			continue
		}
		node := Node{Name: name, Dir: true}
		dir.settle()
		if len(dir.nodes) > 0 {
			node.Hash = dir.Write()
		} else {
			delete(t.dirs, name)
		}
		t.set(node)
	}
}
