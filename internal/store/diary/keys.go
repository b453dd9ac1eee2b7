package diary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/team"
)

// Keys are the user's OpenPGP keys on this machine.
type Keys struct {
	keyring
	shelf  *Shelf
	config *config.Config
}

// ParseFingerprint reads a fingerprint as gpg or a person writes it.
func ParseFingerprint(text string) (string, error) {
	fingerprint := strings.TrimPrefix(strings.ToUpper(strings.Join(strings.Fields(text), "")), "0X")
	if len(fingerprint) != 40 && len(fingerprint) != 64 || strings.Trim(fingerprint, "0123456789ABCDEF") != "" {
		return "", fmt.Errorf("%q is not a whole fingerprint, as `git diary key` prints it", text)
	}
	return fingerprint, nil
}

// Holds reports whether the secret half of a key is on this machine.
func (k *Keys) Holds(fingerprint string) bool {
	key, _ := k.get(fingerprint) // a damaged key is none
	return key != nil
}

// Import takes keys in. On a machine that has no key yet, one that can sign
// unattended becomes its own, and one that cannot becomes the key that reads.
func (k *Keys) Import(ctx context.Context, keys ...*crypt.Key) error {
	fresh := k.config.Get(config.UserKey) == ""
	for _, key := range keys {
		if !key.HasSecret() && !key.InGnuPG() {
			if err := k.write(key, publicSuffix, key.Public); err != nil {
				return err
			}
			continue
		}
		if err := errors.Join(k.save(key), k.MarkBackedUp(key)); err != nil {
			return err
		}
		setting := config.UserReads
		if !key.Locked() && key.SignsUnattended() {
			setting = config.UserKey
		}
		if fresh && k.config.Get(setting) == "" {
			if err := k.config.Set(ctx, setting, key.Fingerprint()); err != nil {
				return err
			}
		}
	}
	return nil
}

// Find returns a key that was imported, or whose secret half GnuPG has.
func (k *Keys) Find(fingerprint string) (*crypt.Key, error) {
	if key, err := k.get(fingerprint); key != nil || err != nil {
		return key, err
	}
	if data, err := os.ReadFile(filepath.Join(k.dir, fingerprint+publicSuffix)); err == nil {
		return crypt.Parse(data)
	}
	if key, err := crypt.FromGnuPG(fingerprint); err == nil {
		return key, nil
	}
	return nil, fmt.Errorf("key %s has not asked to join, and is not on this machine: "+
		"check the fingerprint, or bring the key in with `git diary key import FILE`", fingerprint)
}

// Own returns the key that signs on this machine and, if it is another, the one that reads.
func (k *Keys) Own(ctx context.Context) ([]*crypt.Key, error) {
	if k.config.Get(config.UserKey) == "" && !k.shelf.Exists(Personal) {
		return nil, ErrNoDiary
	}
	credentials, err := k.credentials(ctx)
	keys := lists.Map(credentials, func(credential team.Credential) *crypt.Key { return credential.Key })
	return keys, err
}

// credentials returns this machine's signing key, made now if there is none,
// and after it the key that reads, if that is another.
func (k *Keys) credentials(ctx context.Context) ([]team.Credential, error) {
	if k.config.Get(config.UserKey) == "" {
		k.restoreKeySetting(ctx, k.config)
	}
	if k.config.Get(config.UserKey) == "" {
		key, err := k.generateKey()
		if err != nil {
			return nil, err
		}
		if err := k.config.Set(ctx, config.UserKey, key.Fingerprint()); err != nil {
			return nil, err
		}
	}
	if err := k.retireKeys(ctx); err != nil {
		return nil, err
	}
	var keys []team.Credential
	for _, setting := range []config.Setting{config.UserKey, config.UserReads} {
		if fingerprint := k.config.Get(setting); fingerprint != "" {
			key, err := k.get(fingerprint)
			if key == nil {
				return nil, cmp.Or(err, fmt.Errorf("key %s is missing from %s: restore it with `git diary key import FILE`", fingerprint, k.dir))
			}
			keys = append(keys, team.Credential{Key: key})
		}
	}
	keys[len(keys)-1].Reads = true
	return keys, nil
}

// New makes a key in the user's name, and keeps it nowhere.
func (k *Keys) New(comment string) (*crypt.Key, error) {
	member := k.shelf.member("")
	return crypt.Generate(member.Name+comment, member.Email)
}

func (k *Keys) generateKey() (*crypt.Key, error) {
	key, err := k.New("")
	if err != nil {
		return nil, err
	}
	return key, k.save(key)
}

// ownFingerprint names the key that signs on this machine; "" if there is none.
func (k *Keys) ownFingerprint() string {
	if fingerprint := k.config.Get(config.UserKey); fingerprint != "" {
		return fingerprint
	}
	if held, _ := k.all(); len(held) > 0 {
		return held[0].Fingerprint()
	}
	return ""
}

// restoreKeySetting keeps a config file that was lost from leading to a new key, which no diary lists.
func (k *Keys) restoreKeySetting(ctx context.Context, cfg *config.Config) {
	if roster := k.shelf.personalRoster(ctx); roster != nil {
		if key, _ := k.signer(roster, ""); key != nil {
			_ = cfg.Set(ctx, config.UserKey, key.Fingerprint()) // without it, signing finds the key in the same way
		}
	}
}

// InUse is [Keys.Own], and any other key here that some diary still relies on.
func (k *Keys) InUse(ctx context.Context) ([]*crypt.Key, error) {
	keys, err := k.Own(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := k.List(ctx)
	for _, use := range listed {
		if key, _ := k.get(use.Fingerprint); key != nil && !use.Removed && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys, err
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

// Confirm calls a key the user's own, which someone else has admitted in their name.
func (k *Keys) Confirm(ctx context.Context, fingerprint string) error {
	if k.confirmedKeys(ctx)[fingerprint] {
		return nil
	}
	return k.shelf.Rules.Give(ctx, orders.Order{Kind: orders.Key, Value: fingerprint})
}

// MarkBackedUp notes that a key's secret half has a copy elsewhere.
func (k *Keys) MarkBackedUp(key *crypt.Key) error {
	return safefile.Write(k.file(key.Fingerprint(), backupSuffix), nil, 0o600)
}

// Unsaved names the encrypted diaries that would be lost with this machine's keys.
func (k *Keys) Unsaved(ctx context.Context) (names []string, err error) {
	diaries, err := k.shelf.Diaries(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range diaries {
		roster, err := d.Roster()
		if err != nil {
			return nil, err
		}
		safe := slices.ContainsFunc(roster.Members, func(m team.Member) bool {
			return slices.ContainsFunc(m.ValidKeys(), func(listed team.Key) bool {
				key, _ := k.get(listed.Fingerprint) // a damaged key is Probe's to report
				return listed.Reads && (key == nil || safefile.Exists(k.file(listed.Fingerprint, backupSuffix)))
			})
		})
		if roster.Encrypted && !safe {
			names = append(names, d.Name)
		}
	}
	return names, nil
}

// KeyUse is one of the user's keys in one diary.
type KeyUse struct {
	Fingerprint string `json:"fingerprint"`
	Diary       string `json:"diary"`
	UserID      string `json:"user_id"`
	Here        bool   `json:"here"` // its secret half
	Reads       bool   `json:"reads"`
	Removed     bool   `json:"removed"`
}

// List lists the user's keys, diary by diary.
func (k *Keys) List(ctx context.Context) (uses []KeyUse, err error) {
	diaries, err := k.shelf.Diaries(ctx)
	if err != nil {
		return nil, err
	}
	logs, err := ownLogs(diaries)
	if err != nil {
		return nil, err
	}
	for _, log := range logs {
		member := log.roster.Member(log.writer.Member)
		if member == nil {
			continue
		}
		for _, listed := range member.Keys {
			key, err := log.roster.PublicKey(listed.Fingerprint)
			if err != nil {
				return nil, err
			}
			uses = append(uses, KeyUse{
				Fingerprint: listed.Fingerprint, Diary: log.Name, UserID: key.UserID(), Here: k.Holds(listed.Fingerprint),
				Reads: listed.Reads, Removed: log.roster.Owner(listed.Fingerprint) == nil,
			})
		}
	}
	return uses, nil
}
