// Package entire reads the checkpoints that Entire CLI keeps in a code repository.
package entire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/text/lists"
)

const metadataFile = "metadata.json"

// Store is the checkpoints of one repository. The caller closes it.
type Store struct {
	git     git.Client
	objects *objects
}

// Open asks git nothing yet.
func Open(checkout *coderepo.Checkout) *Store {
	return &Store{git: checkout.Git(), objects: &objects{git: checkout.Git()}}
}

// Close ends the store's process.
func (s *Store) Close() { s.objects.stop() }

// Snapshot is one session as one checkpoint has it.
type Snapshot struct {
	Name    string // the checkpoint's id, and the folder in it
	Session string
	Agent   string // its title; "" if Entire did not know
	Time    time.Time
	Touched []string // files, from the repository's root
	Author  Author   // zero if the clone's history does not tell

	Subagents map[string]string // the checkpoint's transcripts of subagents: blobs, by file name
	Fault     error             // why it cannot be used

	files  map[string]string // blobs, by name
	chunks []string
}

// Snapshots lists the sessions of all checkpoints, oldest first.
func (s *Store) Snapshots(ctx context.Context) (all []*Snapshot, err error) {
	refs, err := s.refs(ctx)
	if err != nil || len(refs) == 0 {
		return nil, err
	}
	authors, err := s.authors(ctx, refs)
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, r := range refs {
		for _, snapshot := range s.snapshotsBelow(ctx, r.tree, r.checkpoint, known) {
			added := authors[snapshot.Name]
			snapshot.Author, snapshot.Time = added.Author, cmp.Or(snapshot.Time, added.time)
			all = append(all, snapshot)
		}
	}
	slices.SortStableFunc(all, func(a, b *Snapshot) int { return a.Time.Compare(b.Time) })
	return all, ctx.Err()
}

// snapshotsBelow takes the tree of a checkpoint, or for a branch one whose folders spell the rest of their ids.
func (s *Store) snapshotsBelow(ctx context.Context, tree, id string, known map[string]bool) (found []*Snapshot) {
	const shardLength = 2
	if known[id+tree] { // another ref has the same
		return nil
	}
	known[id+tree] = true
	files, folders, err := s.objects.tree(ctx, tree)
	if err != nil {
		return []*Snapshot{{Name: id, Fault: err}}
	}
	if len(id) > shardLength {
		return s.checkpoint(ctx, id, files, folders)
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		found = append(found, s.snapshotsBelow(ctx, folders[name], id+name, known)...)
	}
	return found
}

func (s *Store) checkpoint(ctx context.Context, id string, files, folders map[string]string) (found []*Snapshot) {
	if len(chunksOf(files)) > 0 { // early ones have one session, and no folder for it
		found = append(found, &Snapshot{Name: id, files: files})
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		if _, err := strconv.Atoi(name); err == nil {
			snapshot := &Snapshot{Name: id + "/" + name}
			snapshot.files, _, snapshot.Fault = s.objects.tree(ctx, folders[name])
			found = append(found, snapshot)
		}
	}
	subagents := s.subagents(ctx, folders["tasks"])
	for _, snapshot := range found {
		snapshot.chunks, snapshot.Subagents = chunksOf(snapshot.files), subagents
		if snapshot.Fault == nil {
			snapshot.Fault = s.readMetadata(ctx, snapshot)
		}
	}
	return found
}

// subagents reads tasks/CALL/agent-ID.jsonl. A session does without what cannot be read.
func (s *Store) subagents(ctx context.Context, tasks string) map[string]string {
	if tasks == "" {
		return nil
	}
	blobs := map[string]string{}
	_, calls, _ := s.objects.tree(ctx, tasks)
	for _, call := range calls {
		files, _, _ := s.objects.tree(ctx, call)
		for name, blob := range files {
			if isTranscript, _ := path.Match(`agent-*.jsonl`, name); isTranscript && !strings.ContainsAny(name, `\:`) {
				blobs[name] = blob
			}
		}
	}
	return blobs
}

// chunksOf lists the blobs of a transcript. A large one goes on in NAME.001, NAME.002 and so on.
func chunksOf(files map[string]string) (chunks []string) {
	name := "full.jsonl"
	if files[name] == "" {
		name = "full.log"
	}
	for blob := files[name]; blob != ""; blob = files[fmt.Sprintf("%s.%03d", name, len(chunks))] {
		chunks = append(chunks, blob)
	}
	return chunks
}

func (s *Store) readMetadata(ctx context.Context, snapshot *Snapshot) error {
	if snapshot.files[metadataFile] == "" {
		return errors.New("it has no " + metadataFile)
	}
	data, err := s.Blob(ctx, snapshot.files[metadataFile])
	if err != nil {
		return err
	}
	var metadata struct {
		Session string `json:"session_id"`
		Agent   string
		Created string   `json:"created_at"`
		Touched []string `json:"files_touched"`
	}
	if json.Unmarshal(data, &metadata) != nil || metadata.Session == "" {
		return errors.New("its " + metadataFile + " does not parse")
	}
	snapshot.Session, snapshot.Touched = withoutDay(metadata.Session), metadata.Touched
	snapshot.Time, _ = time.Parse(time.RFC3339, metadata.Created) // its commit has one too
	if !slices.Contains([]string{"Unknown", "Agent"}, metadata.Agent) {
		snapshot.Agent = metadata.Agent
	}
	return nil
}

// withoutDay takes off what early releases put before the agent's own id.
func withoutDay(session string) string {
	const prefix = time.DateOnly + "-"
	if _, err := time.Parse(prefix, session[:min(len(session), len(prefix))]); err == nil {
		return session[len(prefix):]
	}
	return session
}

// HasTranscript is false where Entire kept only the metadata.
func (s *Snapshot) HasTranscript() bool { return len(s.chunks) > 0 }

// Transcript returns the agent's own transcript up to the snapshot, as Entire masked it.
func (s *Store) Transcript(ctx context.Context, snapshot *Snapshot) (text []byte, err error) {
	for _, blob := range snapshot.chunks {
		chunk, err := s.Blob(ctx, blob)
		if err != nil {
			return nil, err
		}
		if text != nil {
			chunk = slices.Concat(text, []byte("\n"), chunk)
		}
		text = chunk
	}
	return text, nil
}

// Blob returns a file's content.
func (s *Store) Blob(ctx context.Context, hash string) ([]byte, error) {
	return s.objects.read(ctx, hash)
}

// ref holds checkpoints: a branch all of them, or else one.
type ref struct {
	name, tree string
	checkpoint string // its id; "" for a branch
}

// refs includes those that track a remote's.
func (s *Store) refs(ctx context.Context) (refs []ref, err error) {
	output, err := s.git.Output(ctx, "for-each-ref", "--format=%(refname) %(tree)", "refs/entire", "refs/heads/entire", "refs/remotes/**/entire/**")
	for _, fields := range lists.Map(strings.Split(output, "\n"), strings.Fields) {
		if len(fields) != 2 {
			continue
		}
		_, rest, _ := strings.Cut(fields[0], "/entire/checkpoints/")
		switch shard, id, _ := strings.Cut(rest, "/"); {
		case strings.HasSuffix(fields[0], "/entire/checkpoints/v1"), strings.HasSuffix(fields[0], "/entire/sessions"):
			refs = append(refs, ref{name: fields[0], tree: fields[1]})
		case len(shard) == 2 && len(id) > 2 && strings.EqualFold(id[len(id)-2:], shard):
			refs = append(refs, ref{name: fields[0], tree: fields[1], checkpoint: id})
		}
	}
	return refs, err
}
