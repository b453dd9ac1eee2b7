package replay

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// History is a range of commits along their first parents. Its repository is only read.
type History struct {
	source  User
	base    string
	commits []commit
}

type commit struct{ hash, subject string }

// change is what becomes of one file. A new one is from "", and a removed one goes to "".
type change struct {
	from, to      string
	before, after string
}

func (c change) path() string { return cmp.Or(c.to, c.from) }

func (c change) isText() bool {
	both := c.before + c.after
	return utf8.ValidString(both) && !strings.Contains(both, "\x00")
}

// ReadHistory finds a range A..B in the repository of a user's folder.
func ReadHistory(source User, revisions string) (History, error) {
	h := History{source: source}
	listed, err := source.try("", "git", "log", "--first-parent", "--reverse", "--format=%H %s", revisions, "--")
	if err != nil {
		return h, err
	}
	for line := range strings.Lines(listed) {
		hash, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		h.commits = append(h.commits, commit{hash, cmp.Or(subject, "Go on")})
	}
	if len(h.commits) == 0 {
		return h, fmt.Errorf("%s holds no commit", revisions)
	}
	parent, err := source.try("", "git", "rev-parse", "--verify", h.commits[0].hash+"^")
	if err != nil {
		return h, fmt.Errorf("the first commit of %s has no parent to start from", revisions)
	}
	h.base = strings.TrimSpace(parent)
	return h, nil
}

func (h History) emptyTree() string { return h.source.git("hash-object", "-t", "tree", "--stdin") }

// changes compares the regular files of two commits. Modes, links and submodules are left out.
func (h History) changes(parent, hash string) []change {
	var changes []change
	fields := strings.Split(h.source.git("diff-tree", "-r", "-z", "-M", parent, hash), "\x00")
	for len(fields) > 2 {
		// :MODE MODE BLOB BLOB STATUS, a path, and for a rename another
		head, paths := strings.Fields(fields[0][1:]), 1
		if head[4][0] == 'R' {
			paths = 2
		}
		var c change
		if strings.HasPrefix(head[0], "100") {
			c.from, c.before = fields[1], head[2]
		}
		if strings.HasPrefix(head[1], "100") {
			c.to, c.after = fields[paths], head[3]
		}
		if c.from != c.to || c.before != c.after {
			changes = append(changes, c)
		}
		fields = fields[1+paths:]
	}
	h.loadBlobs(changes)
	return changes
}

// loadBlobs replaces the hashes that stand for the changes' texts.
func (h History) loadBlobs(changes []change) {
	var texts []*string
	var hashes strings.Builder
	for i := range changes {
		for _, text := range []*string{&changes[i].before, &changes[i].after} {
			if *text != "" {
				texts = append(texts, text)
				hashes.WriteString(*text + "\n")
			}
		}
	}
	output := must(h.source.try(hashes.String(), "git", "cat-file", "--batch=%(objectsize)"))
	for _, text := range texts {
		head, rest, _ := strings.Cut(output, "\n")
		size := must(strconv.Atoi(head))
		*text, output = rest[:size], rest[size+1:]
	}
}
