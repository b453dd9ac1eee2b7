package redact

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// Fingerprint recognises a text without holding it. A short or predictable
// text can still be guessed from it, so it belongs with the user's private files.
type Fingerprint struct {
	length int
	filter uint16 // a rolling hash, which spares nearly all places the digest
	salt   [16]byte
	digest [sha256.Size]byte
}

const fingerprintFormat = "v1:%d:%04x:%x:%x"

// NewFingerprint returns a fingerprint of secret. It has the salt of the last
// earlier one, so that one pass finds all texts of a length; or else a new salt.
func NewFingerprint(secret string, earlier ...Fingerprint) Fingerprint {
	f := Fingerprint{length: len(secret)}
	if len(earlier) > 0 {
		f.salt = earlier[len(earlier)-1].salt
	} else {
		rand.Read(f.salt[:])
	}
	f.filter, f.digest = filterOf(rollingHash(secret, f.base())), f.sum(secret)
	return f
}

// MarshalText returns the fingerprint as one word of ASCII.
func (f Fingerprint) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, fingerprintFormat, f.length, f.filter, f.salt, f.digest), nil
}

// UnmarshalText reads what MarshalText wrote. Space around it is ignored.
func (f *Fingerprint) UnmarshalText(text []byte) error {
	var read Fingerprint
	var salt, digest []byte
	_, err := fmt.Sscanf(strings.TrimSpace(string(text)), fingerprintFormat, &read.length, &read.filter, &salt, &digest)
	if err != nil || read.length < 0 || len(salt) != len(read.salt) || len(digest) != len(read.digest) {
		return fmt.Errorf("the fingerprint of a scrubbed text is damaged: %.24q is not v1:LENGTH:FILTER:SALT:DIGEST", text)
	}
	copy(read.salt[:], salt)
	copy(read.digest[:], digest)
	*f = read
	return nil
}

// base is that of the rolling hash. It comes from the salt, so that no text
// passes the filter of every fingerprint more often than by chance.
func (f Fingerprint) base() uint64 {
	return binary.BigEndian.Uint64(f.salt[:]) | 1
}

func rollingHash(s string, base uint64) (hash uint64) {
	for i := range len(s) {
		hash = (hash + uint64(s[i])) * base
	}
	return hash
}

func filterOf(hash uint64) uint16 { return uint16(hash >> 48) }

func (f Fingerprint) sum(s string) [sha256.Size]byte {
	return sha256.Sum256(append(f.salt[:], s...))
}

// sieve is the fingerprints that share a length and a salt.
type sieve struct {
	Fingerprint // any of them
	filters     [1 << 16 / 64]uint64
	digests     map[[sha256.Size]byte]bool
}

func newSieves(fingerprints []Fingerprint) (sieves []*sieve) {
	known := map[Fingerprint]*sieve{}
	for _, f := range fingerprints {
		shape := Fingerprint{length: f.length, salt: f.salt}
		if known[shape] == nil {
			known[shape] = &sieve{Fingerprint: f, digests: map[[sha256.Size]byte]bool{}}
			sieves = append(sieves, known[shape])
		}
		known[shape].filters[f.filter/64] |= 1 << (f.filter % 64)
		known[shape].digests[f.digest] = true
	}
	return sieves
}

func (v *sieve) find(s string) []span {
	if v.length == 0 || v.length > len(s) {
		return nil
	}
	base, oldest := v.base(), uint64(1)
	for range v.length {
		oldest *= base
	}
	var spans []span
	masked := 0
	hash := rollingHash(s[:v.length], base)
	for start, end := 0, v.length; ; start, end = start+1, end+1 {
		filter := filterOf(hash)
		passes := v.filters[filter/64]&(1<<(filter%64)) != 0
		if passes && start >= masked && v.digests[v.sum(s[start:end])] {
			spans, masked = append(spans, span{start, end, Mask}), end
		}
		if end == len(s) {
			return spans
		}
		hash = (hash - uint64(s[start])*oldest + uint64(s[end])) * base
	}
}

// HoldsScrubbed reports whether a scrubbed text is anywhere in an entry.
func (r *Redactor) HoldsScrubbed(e *entry.Entry) bool {
	return anyString(e, r.findsScrubbed)
}

func (r *Redactor) findsScrubbed(text string) bool {
	if len(r.scrubbed) == 0 {
		return false
	}
	for _, text := range everyReading(text) {
		for _, sieve := range r.scrubbed {
			if slices.ContainsFunc(sieve.find(text), func(sp span) bool { return !withinMask(text, sp) }) {
				return true
			}
		}
	}
	return false
}
