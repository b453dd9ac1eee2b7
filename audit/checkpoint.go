package audit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// Checkpoint is how far a diary had come. Kept somewhere else, it later shows
// whether the diary was rolled back or rewritten. Purges do not disturb it.
type Checkpoint struct {
	Diary  repo.Hash
	Logs   map[string]repo.Position
	roster repo.Hash
}

// String gives DIARY:ROSTER,MEMBER:SEQ:CHAIN,… with the members in order.
func (c Checkpoint) String() string {
	parts := []string{c.Diary.String() + ":" + c.roster.String()}
	for _, member := range slices.Sorted(maps.Keys(c.Logs)) {
		parts = append(parts, fmt.Sprintf("%s:%d:%s", member, c.Logs[member].Seq, c.Logs[member].Chain))
	}
	return strings.Join(parts, ",")
}

// ParseCheckpoint reads what [Checkpoint.String] wrote.
func ParseCheckpoint(text string) (Checkpoint, error) {
	malformed := errors.New("not a checkpoint: give the whole text that `git diary audit --verify` printed")
	parts := strings.Split(text, ",")
	diary, roster, _ := strings.Cut(parts[0], ":")
	checkpoint := Checkpoint{Diary: repo.ParseHash(diary), roster: repo.ParseHash(roster), Logs: map[string]repo.Position{}}
	if checkpoint.Diary.IsZero() || checkpoint.roster.IsZero() {
		return Checkpoint{}, malformed
	}
	for _, part := range parts[1:] {
		field := strings.Split(part, ":")
		if len(field) != 3 || team.CheckID(field[0]) != nil || len(field[2]) != len(repo.Digest(nil)) {
			return Checkpoint{}, malformed
		}
		seq, err := strconv.Atoi(field[1])
		if err != nil || seq < 1 {
			return Checkpoint{}, malformed
		}
		checkpoint.Logs[field[0]] = repo.Position{Seq: seq, Chain: field[2]}
	}
	return checkpoint, nil
}
