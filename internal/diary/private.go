package diary

import (
	"context"
	"encoding/base64"
	"errors"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/orders"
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
func (s *Shelf) envelope(e *entry.Entry, file []byte) (*entry.Entry, error) {
	keys := s.travellingKeys()
	if keys == nil {
		key, err := s.giveTravellingKey()
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	var own []*crypt.Key
	if key, _ := s.keys.get(s.ownFingerprint()); key != nil && key.CheckRecipient() == nil {
		own = append(own, key)
	}
	message, err := keys[0].Encrypt(file, own...)
	return &entry.Entry{
		ID: e.ID, Kind: e.Kind, Time: e.Time, Nonce: e.Nonce, Title: "Private reflection",
		Fields: map[string]any{privateField: true, sealedField: base64.StdEncoding.EncodeToString(message)},
	}, err
}

func (s *Shelf) giveTravellingKey() (*crypt.Key, error) {
	key, err := crypt.Generate("Private reflections", "")
	if err != nil {
		return nil, err
	}
	secret, err := key.Secret()
	if err != nil {
		return nil, err
	}
	return key, s.Give(context.Background(), orders.Order{Kind: orders.Secret, Value: string(secret)})
}

func (s *Shelf) travellingKeys() (keys []*crypt.Key) {
	for _, order := range s.Orders(context.Background()).Of(orders.Secret) {
		if key, err := crypt.Parse([]byte(order.Value)); err == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// privateKeys are those that may open an envelope without asking the user.
func (s *Shelf) privateKeys() []*crypt.Key {
	keys := s.travellingKeys()
	held, _ := s.keys.all() // a damaged one opens nothing
	for _, key := range held {
		if !key.InGnuPG() && !s.keys.needsUser(key) {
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
