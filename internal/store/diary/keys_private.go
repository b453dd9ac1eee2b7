package diary

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/orders"
)

// In a plain diary, a private reflection is stored in an envelope: an entry
// that has the real one in a field, as an OpenPGP message.
const (
	privateField = "private"
	sealedField  = "sealed"
)

func isEnvelope(e *entry.Entry) bool {
	_, sealed := e.Fields[sealedField].(string)
	return sealed && e.Fields[privateField] == true
}

func isOpenPrivate(e *entry.Entry) bool {
	return e.Fields[privateField] == true && !isEnvelope(e)
}

// envelope encrypts an entry's file to a key that travels with the orders, for
// machines yet to come, and to this machine's own, so that its backup is enough.
func (k *Keys) envelope(e *entry.Entry, file []byte) (*entry.Entry, error) {
	key, err := k.todaysKey()
	if err != nil {
		return nil, err
	}
	var own []*crypt.Key
	if key, _ := k.get(k.ownFingerprint()); key != nil && key.CheckRecipient() == nil {
		own = append(own, key)
	}
	message, err := key.Encrypt(file, own...)
	return &entry.Entry{
		ID: e.ID, Kind: e.Kind, Time: e.Time, Nonce: e.Nonce, Title: "Private reflection",
		Fields: map[string]any{privateField: true, sealedField: base64.StdEncoding.EncodeToString(message)},
	}, err
}

// isSealedForToday reports whether a stored entry is an envelope that no removed machine can open.
func (k *Keys) isSealedForToday(stored *entry.Entry) bool {
	if !isEnvelope(stored) {
		return false
	}
	message, _ := base64.StdEncoding.DecodeString(stored.Fields[sealedField].(string)) // a damaged one is for nobody
	return slices.ContainsFunc(k.travellingKeys(k.removals()), func(key *crypt.Key) bool { return key.Receives(message) })
}

// removals is a digest of the user's keys that were removed.
func (k *Keys) removals() string {
	var removed []string
	if roster := k.shelf.personalRoster(context.Background()); roster != nil {
		for _, key := range roster.Members[0].Keys {
			if key.Removed != nil {
				removed = append(removed, key.Fingerprint)
			}
		}
	}
	return entry.DeriveID("removals", strings.Join(removed, " "))
}

// todaysKey returns a travelling key that was made after the last removal.
func (k *Keys) todaysKey() (*crypt.Key, error) {
	removals := k.removals()
	if keys := k.travellingKeys(removals); keys != nil {
		return keys[0], nil
	}
	key, err := crypt.Generate("Private reflections", "")
	if err != nil {
		return nil, err
	}
	secret, err := key.Secret()
	if err != nil {
		return nil, err
	}
	return key, k.shelf.Rules.Give(context.Background(), orders.Order{Kind: orders.Secret, Value: string(secret), After: removals})
}

// travellingKeys returns those that were made after some removals; for "", all.
func (k *Keys) travellingKeys(after string) (keys []*crypt.Key) {
	for _, order := range k.shelf.Rules.Orders(context.Background()).Of(orders.Secret) {
		if key, err := crypt.Parse([]byte(order.Value)); err == nil && (after == "" || after == order.After) {
			keys = append(keys, key)
		}
	}
	return keys
}

// privateKeys are those that may open an envelope without asking the user.
func (k *Keys) privateKeys() []*crypt.Key {
	keys := k.travellingKeys("")
	held, _ := k.all() // a damaged one opens nothing
	for _, key := range held {
		if !key.InGnuPG() && !k.needsUser(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// unwrap leaves an envelope as it is, if no key here opens it.
func (o opener) unwrap(e *entry.Entry) *entry.Entry {
	if !isEnvelope(e) {
		return e
	}
	message, damaged := base64.StdEncoding.DecodeString(e.Fields[sealedField].(string))
	file, locked := crypt.Decrypt(message, o.privateKeys()...)
	if inner, err := entry.Parse(file); errors.Join(damaged, locked, err) == nil {
		return inner
	}
	return e
}
