package team

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/repo"
)

// Role says which parts of the roster a member may change.
type Role string

// The roles. Each may do all that the one before it may.
const (
	RoleMember Role = "member" // their own keys
	RoleLead   Role = "lead"   // the team's rules
	RoleAdmin  Role = "admin"  // members, roles, anyone's keys and the diary key
)

func (r Role) rank() int {
	return slices.Index([]Role{RoleMember, RoleLead, RoleAdmin}, r)
}

// ParseRole reads the name of a role.
func ParseRole(name string) (Role, error) {
	if role := Role(name); role.rank() >= 0 {
		return role, nil
	}
	return "", fmt.Errorf("%q is not a role: use member, lead or admin", name)
}

// Member is a person with a log.
type Member struct {
	ID    string `json:"id"`
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
	Role  Role   `json:"role"`
	Keys  []Key  `json:"keys,omitempty"`

	// Removed pins the last accepted position of a former member's log.
	Removed *repo.Position `json:"removed,omitempty"`
	// Dropped is set if none of a former member's log is kept.
	Dropped bool `json:"dropped,omitempty"`
}

// Key is a key that signs for a member.
type Key struct {
	Fingerprint string `json:"fingerprint"`
	// Reads is set if the diary keys of an encrypted diary are wrapped for it.
	Reads bool `json:"reads,omitempty"`
	// Removed pins the last position at which a former key's signature counts.
	Removed *repo.Position `json:"removed,omitempty"`
}

// Key returns a present or removed key of the member, or nil.
func (m *Member) Key(fingerprint string) *Key {
	if i := slices.IndexFunc(m.Keys, func(k Key) bool { return k.Fingerprint == fingerprint }); i >= 0 {
		return &m.Keys[i]
	}
	return nil
}

// ValidKeys returns the keys that sign for the member now.
func (m *Member) ValidKeys() []Key {
	return slices.DeleteFunc(slices.Clone(m.Keys), func(k Key) bool { return k.Removed != nil || m.Removed != nil })
}

// Pins returns the positions through which the member's log must pass.
func (m *Member) Pins() []repo.Position {
	var pins []repo.Position
	for _, key := range m.Keys {
		if key.Removed != nil {
			pins = append(pins, *key.Removed)
		}
	}
	if m.Removed != nil {
		pins = append(pins, *m.Removed)
	}
	return pins
}

// Accepts reports whether a commit that the key signed counts at a sequence number.
func (m *Member) Accepts(fingerprint string, seq int) bool {
	key := m.Key(fingerprint)
	within := func(pin *repo.Position) bool { return pin == nil || seq <= pin.Seq }
	return !m.Dropped && within(m.Removed) && (key == nil || within(key.Removed))
}

const maxIDLength = 39

// CheckID says why a text cannot be a member's id. An id is safe as a ref, a
// folder and an argument.
func CheckID(id string) error {
	if id == "" || len(id) > maxIDLength || id[0] == '-' || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return fmt.Errorf("%q is not a valid name: use up to %d lower-case letters, digits and hyphens, such as %q",
			id, maxIDLength, DeriveID(id))
	}
	if isDeviceName(id) {
		return fmt.Errorf("%q is the name of a device on Windows: choose another", id)
	}
	return nil
}

func isDeviceName(id string) bool {
	numbered := len(id) == 4 && (id[:3] == "com" || id[:3] == "lpt") && unicode.IsDigit(rune(id[3]))
	return numbered || slices.Contains([]string{"con", "prn", "aux", "nul"}, id)
}

// DeriveID makes a member's id from the first of the names that has Latin letters or digits.
func DeriveID(names ...string) string {
	for _, name := range names {
		plain := strings.Map(func(r rune) rune {
			switch {
			case unicode.Is(unicode.Mn, r):
				return -1
			case 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
				return r
			}
			return ' '
		}, strings.ToLower(norm.NFKD.String(name)))
		id := strings.Join(strings.Fields(plain), "-")
		if isDeviceName(id) {
			id += "-1"
		}
		if id != "" {
			return strings.TrimSuffix(id[:min(len(id), maxIDLength)], "-")
		}
	}
	return "user-" + repo.Digest([]byte(strings.Join(names, "\n")))[:6]
}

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
