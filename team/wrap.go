package team

import (
	"fmt"
	"slices"
	"sync"
)

// files returns what the edit changes besides roster.json. nil removes a file.
func (e *Edit) files() (files map[string][]byte, err error) {
	if files, err = e.mergedFiles(); err != nil {
		return nil, err
	}
	for fingerprint, key := range e.added {
		if files[keyFile(fingerprint, publicKeyFile)], err = key.Public(); err != nil {
			return nil, err
		}
	}
	if e.diaryKey != nil {
		if files[diaryKeyFile(e.diaryKey.Fingerprint())], err = e.diaryKey.Public(); err != nil {
			return nil, err
		}
	}
	if e.rules != nil && !e.Encrypted {
		if files[plainRulesFile], err = e.rulesText(); err != nil {
			return nil, err
		}
	}
	return files, e.wrap(files)
}

// sealedFile is something of which each key has an encrypted copy.
type sealedFile struct {
	name    string
	changed bool
	content func() ([]byte, error)
}

func (e *Edit) sealedFiles() (sealed []sealedFile) {
	if e.Encrypted {
		sealed = []sealedFile{
			{wrappedKeysFile, e.diaryKey != nil, sync.OnceValues(e.secretDiaryKeys)},
			{sealedRulesFile, e.rules != nil, sync.OnceValues(e.rulesText)},
		}
	}
	if e.Team && e.Format > 1 {
		sealed = append(sealed, sealedFile{scrubsFile, e.scrubs != nil, sync.OnceValues(e.scrubsText)})
	}
	return sealed
}

// wrap encrypts the diary keys, rules and scrubs to each key that lacks them. A
// key that cannot take them fails the edit, so nobody is left out silently.
func (e *Edit) wrap(files map[string][]byte) error {
	for _, sealed := range e.sealedFiles() {
		forReaders := sealed.name == wrappedKeysFile
		for _, member := range e.Members {
			for _, key := range member.Keys {
				path, valid := keyFile(key.Fingerprint, sealed.name), e.Owner(key.Fingerprint) != nil
				if !valid && !forReaders && e.before.Owner(key.Fingerprint) != nil {
					files[path] = nil
				}
				due := sealed.changed || e.added[key.Fingerprint] != nil
				if !valid || !due || forReaders && !key.Reads {
					continue
				}
				data, err := sealed.content()
				if err != nil {
					return err
				}
				if files[path], err = e.seal(data, key.Fingerprint); err != nil {
					return fmt.Errorf("%s would be locked out: %w; renew or remove that key first", member.ID, err)
				}
			}
		}
	}
	return nil
}

func (e *Edit) seal(data []byte, fingerprint string) (sealed []byte, err error) {
	key := e.added[fingerprint]
	if key == nil {
		if key, err = e.PublicKey(fingerprint); err != nil {
			return nil, err
		}
	}
	if data == nil && !e.Encrypted {
		return nil, nil
	}
	if err := key.CheckRecipient(); err != nil || data == nil {
		return nil, err
	}
	return key.Encrypt(data)
}

func (e *Edit) secretDiaryKeys() ([]byte, error) {
	keys, err := e.editor.DiaryKeys()
	if err != nil {
		return nil, err
	}
	if e.diaryKey != nil {
		keys = append(slices.Clone(keys), e.diaryKey)
	}
	if len(keys) != len(e.DiaryKeys) {
		return nil, fmt.Errorf("this machine holds %d of the diary's %d keys", len(keys), len(e.DiaryKeys))
	}
	var ring []byte
	for _, key := range keys {
		secret, err := key.Secret()
		if err != nil {
			return nil, err
		}
		ring = append(ring, secret...)
	}
	return ring, nil
}

// rulesText returns the rules as of the edit, or nil if there are none.
func (e *Edit) rulesText() (text []byte, err error) {
	var rules Rules
	if e.rules != nil {
		rules = *e.rules
	} else if e.before != nil {
		rules, err = e.before.Rules(e.editor.Key)
	}
	if err != nil || rules.Empty() {
		return nil, err
	}
	return indented(rules)
}

// scrubsText returns the scrubs as of the edit, or nil if there are none.
func (e *Edit) scrubsText() (text []byte, err error) {
	scrubs := e.scrubs
	if scrubs == nil {
		scrubs, err = e.before.Scrubs(e.editor.Key)
	}
	for _, scrub := range scrubs {
		text = fmt.Appendln(text, scrub)
	}
	return text, err
}
