package team

import (
	"errors"
	"fmt"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/repo"
)

// RequestRefs holds the requests to join, each at <member>/<fingerprint>.
const RequestRefs = "refs/heads/join/"

// A request holds the key that signed it and, if another key is to read, that one.
const (
	requestKeyFile    = "key.asc"
	requestReaderFile = "reader.asc"
)

// Request is someone, or a member's further machine, asking to be let in.
// Nothing in it is proven but that they hold the first of the Keys.
type Request struct {
	Member Member
	Keys   []Credential
}

// Fingerprint is that of the key which signed the request.
func (q Request) Fingerprint() string {
	return q.Keys[0].Key.Fingerprint()
}

// Name is the request's place below [RequestRefs].
func (q Request) Name() string {
	return q.Member.ID + "/" + q.Fingerprint()
}

// Write commits the request, signed by its first key. It moves no ref.
func (q Request) Write(r *repo.Repo) (repo.Hash, error) {
	batch := r.NewBatch()
	tree := batch.Tree(repo.Hash{})
	for i, name := range []string{requestKeyFile, requestReaderFile}[:min(len(q.Keys), 2)] {
		public, err := q.Keys[i].Key.Public()
		if err == nil {
			err = tree.Put(name, batch.AddBlob(public), false)
		}
		if err != nil {
			return repo.Hash{}, err
		}
	}
	hash, err := batch.AddCommit(repo.Commit{Tree: tree.Write(), Message: requestMessage(q.Name())},
		repo.Author{Name: q.Member.Name, Email: q.Member.Email, Key: q.Keys[0].Key})
	return hash, errors.Join(err, batch.Flush())
}

func requestMessage(name string) string {
	return "Ask to join as " + name + "\n"
}

// ReadRequest reads and checks the request that a member's id has at a commit.
func ReadRequest(r *repo.Repo, id string, hash repo.Hash) (Request, error) {
	commit, err := r.Commit(hash)
	if err = errors.Join(err, CheckID(id)); err != nil {
		return Request{}, err
	}
	request := Request{Member: Member{ID: id, Name: commit.Name, Email: commit.Email}}
	files := &Roster{repo: r, tree: commit.Tree}
	for _, name := range []string{requestKeyFile, requestReaderFile} {
		data, err := files.file(name)
		if data == nil && err == nil && name == requestReaderFile {
			break
		}
		key, bad := crypt.Parse(data)
		if err = errors.Join(err, bad); err != nil {
			return Request{}, fmt.Errorf("the request of %s: %w", id, err)
		}
		request.Keys = append(request.Keys, Credential{Key: key})
	}
	request.Keys[len(request.Keys)-1].Reads = true
	if _, err := commit.Verify(request.Keys[0].Key); err != nil || commit.Message != requestMessage(request.Name()) {
		return Request{}, fmt.Errorf("the request of %s is not signed by its own key", id)
	}
	return request, nil
}
