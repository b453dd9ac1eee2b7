package team

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/crypt"
)

// Rules are privacy rules that every member applies, on top of their own, to
// what they write into the diary.
type Rules struct {
	Patterns []string `json:"patterns,omitempty"`
	Paths    []string `json:"paths,omitempty"`
	Words    []string `json:"words,omitempty"`
}

// Empty reports whether there is no rule.
func (r Rules) Empty() bool {
	return len(r.Patterns)+len(r.Paths)+len(r.Words) == 0
}

// Rules returns the team's rules. An encrypted diary holds a copy for each
// key, so that a machine which may only write can still obey them.
func (r *Roster) Rules(key *crypt.Key) (rules Rules, err error) {
	name := plainRulesFile
	if r.Encrypted {
		name = keyFile(key.Fingerprint(), sealedRulesFile)
	}
	data, err := r.file(name)
	if data != nil && r.Encrypted {
		data, err = crypt.Decrypt(data, key)
	}
	if data != nil {
		err = json.Unmarshal(data, &rules)
	}
	if err != nil {
		return Rules{}, fmt.Errorf("read the team's rules: %w", err)
	}
	return rules, nil
}

// Scrubs returns what every member masks in their own log, history included, a
// line each. A line could confirm a guess at its text, so even a plain diary
// holds them encrypted, in a copy for each key.
func (r *Roster) Scrubs(key *crypt.Key) ([]string, error) {
	data, err := r.file(keyFile(key.Fingerprint(), scrubsFile))
	if data != nil {
		data, err = crypt.Decrypt(data, key)
	}
	if err != nil {
		return nil, fmt.Errorf("read the team's scrubs: %w", err)
	}
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' }), nil
}

// CheckScrubber says why a member may not add a scrub for the whole team.
func (r *Roster) CheckScrubber(id string) error {
	switch role := r.Member(id).Role; {
	case role == RoleMember:
		return fmt.Errorf("%s is neither a lead nor an admin, and may not change other members' entries: ask one who is", id)
	case role == RoleLead && r.Format < Format:
		return fmt.Errorf("%s is not an admin, and a team's first scrub raises its format, which only an admin may", id)
	}
	return nil
}
