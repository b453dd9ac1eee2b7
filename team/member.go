package team

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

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
