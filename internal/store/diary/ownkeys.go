package diary

import (
	"context"
	"slices"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// ownKeys returns the valid keys in the user's name: those known to be theirs,
// and the others. An admin can add a key to anyone's name, and must not thereby
// read that member's orders, or give orders for their personal diary.
func (d *Diary) ownKeys(ctx context.Context, roster *team.Roster) (own, others []*crypt.Key, err error) {
	writer, err := d.writer(roster)
	if err != nil {
		return nil, nil, err
	}
	keys, err := roster.Signers(writer.Member)
	if err != nil || !roster.Team {
		return keys, nil, err
	}
	known := d.shelf.Keys.confirmedKeys(ctx)
	isKnown := func(key *crypt.Key) bool { return known[key.Fingerprint()] || d.shelf.Keys.has(key.Fingerprint()) }
	if slices.ContainsFunc(keys, func(key *crypt.Key) bool { return !isKnown(key) }) {
		err = d.traceKeys(ctx, roster, writer.Member, known)
	}
	for _, key := range keys {
		if isKnown(key) {
			own = append(own, key)
		} else {
			others = append(others, key)
		}
	}
	return own, others, err
}

// confirmedKeys are those of the personal diary, and those that the user has called their own.
func (k *Keys) confirmedKeys(ctx context.Context) map[string]bool {
	known := map[string]bool{}
	for _, order := range k.shelf.Rules.Orders(ctx).Of(orders.Key) {
		known[order.Value] = true
	}
	if roster := k.shelf.personalRoster(ctx); roster != nil {
		for _, key := range roster.Members[0].ValidKeys() {
			known[key.Fingerprint] = true
		}
	}
	return known
}

// traceKeys adds the keys that a member had when this machine was let in, and those that a known key has admitted since.
func (d *Diary) traceKeys(ctx context.Context, roster *team.Roster, id string, known map[string]bool) error {
	listed, arrived := map[string]bool{}, false
	for version, err := range audit.Changes(ctx, d.repo, repo.Hash{}, roster.Commit) {
		if err != nil {
			return err
		}
		member := version.Roster.Member(id)
		if member == nil {
			continue
		}
		vouched := !arrived || known[version.Signer] || d.shelf.Keys.has(version.Signer)
		for _, key := range member.Keys {
			known[key.Fingerprint] = known[key.Fingerprint] || vouched && !listed[key.Fingerprint]
			listed[key.Fingerprint] = true
			arrived = arrived || d.shelf.Keys.has(key.Fingerprint)
		}
	}
	return nil
}

// Confirm calls a key the user's own, which someone else has admitted in their name.
func (k *Keys) Confirm(ctx context.Context, fingerprint string) error {
	if k.confirmedKeys(ctx)[fingerprint] {
		return nil
	}
	return k.shelf.Rules.Give(ctx, orders.Order{Kind: orders.Key, Value: fingerprint})
}
