package redact

import (
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// maxKnownLen is as much of a secret as is looked for. The rest of its word goes with it.
const maxKnownLen = 64

// knownSecrets are those that one text of an entry has given away by a name or
// a form. In another they may stand bare.
type knownSecrets struct {
	literals
	public string // a password that is also the project's name would take the entry's sense with it
}

func newKnownSecrets(e *entry.Entry) *knownSecrets {
	return &knownSecrets{public: strings.Join([]string{e.Project, e.Origin, e.Cwd, e.Branch}, "\n")}
}

// learn notes each line of a secret that is unlike a word, and so means nothing else elsewhere.
func (k *knownSecrets) learn(secret string) {
	for line := range strings.Lines(secret) {
		line = strings.Trim(line, " \t\r\n\"',")
		line = line[:min(len(line), maxKnownLen)]
		isPhrase := len(line) >= 20 && strings.Count(line, "-") >= 2 && !some(line, isBlank)
		isTelling := isPasswordLike(line) && !isExpression(line) || isPhrase && !pointsElsewhere(line)
		if isTelling && !k.has(line) && !strings.Contains(line, Mask) && !strings.Contains(k.public, line) {
			k.add(line)
		}
	}
}

func (k *knownSecrets) find(t *scan) (spans []span) {
	if k == nil {
		return nil
	}
	const distinct = 12 // a shorter one may be a part of a word by chance
	masked := 0
	for start, end := range k.in(t.text) {
		if end <= masked {
			continue
		}
		if end-start == maxKnownLen {
			end = t.tokenEnd(end)
		}
		if end-start >= distinct || t.startsWord(start) && !isAlnum(t.at(end)) {
			spans, masked = append(spans, span{start, end, Mask}), end
		}
	}
	return spans
}

func (k *knownSecrets) mayBeIn(s string) bool {
	for range k.in(s) {
		return true
	}
	return false
}

// learnFrom notes the secrets of a text that is withheld. There a value needs no telling name.
func (m *masking) learnFrom(text string) {
	m.find(text, place{})
	if word := strings.TrimSpace(text); !some(word, isSpace) && !strings.ContainsAny(word, "=:") && !isID(word) {
		m.known.learn(word)
	}
	for line := range strings.Lines(text) {
		value := strings.TrimLeft(line, "+- \t")
		if i := strings.IndexAny(strings.TrimRight(value, "=\"',\r\n"), "=:"); i >= 0 {
			value = value[i+1:]
		}
		value = strings.Trim(value, " \t\r\n\"',")
		if isRandom(value, 16) && !isID(value) && !isLocation(value) && !strings.Contains(value, ".") {
			m.known.learn(value)
		}
	}
}
