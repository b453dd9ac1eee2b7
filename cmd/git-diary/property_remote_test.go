package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// watchedRemote notes every push, and reads what it brought as a member would.
type watchedRemote struct {
	syncHost
	known knowledge
	had   map[string]bool // the words that were ever pushed

	words     map[string][]string // in each object
	diaryKeys []*crypt.Key
	memberKey func() []*crypt.Key

	backup      string
	backupKnown knowledge
}

// A turn's prompt is its word and then a secret. So is a line of its output, and another is only there.
var markedWords = regexp.MustCompile(`Task\d+x(?: Secret\dx| Output)?`)

func newWatchedRemote(t *testing.T, memberKeys func() []*crypt.Key) *watchedRemote {
	r := &watchedRemote{syncHost: newSyncHost(t), known: knowledge{}, had: map[string]bool{}, words: map[string][]string{}, memberKey: memberKeys}
	r.hook("post-receive", "cat >> pushes")
	return r
}

// pushes returns, oldest first, each ref that was pushed since the last call, with its commit.
func (r *watchedRemote) pushes() (pushed [][2]string) {
	log, _ := os.ReadFile(r.Path("pushes"))
	require.NoError(r.t, os.RemoveAll(r.Path("pushes")))
	for line := range strings.Lines(string(log)) {
		if field := strings.Fields(line); strings.Trim(field[1], "0") != "" {
			pushed = append(pushed, [2]string{field[2], field[1]})
		}
	}
	return pushed
}

// reach returns the marked words in all that some commits reach, with encrypted entries decrypted.
func (r *watchedRemote) reach(commits ...string) (words []string) {
	var all, unread []string
	for line := range strings.Lines(r.Git(append([]string{"rev-list", "--objects"}, commits...)...)) {
		hash, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if _, known := r.words[hash]; !known {
			unread = append(unread, strings.TrimSpace(line))
		}
		all = append(all, hash)
	}
	if len(unread) > 0 {
		r.read(unread)
	}
	for _, hash := range all {
		words = append(words, r.words[hash]...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func (r *watchedRemote) read(objects []string) {
	batch := r.Stdin(strings.Join(objects, "\n")+"\n").Try("git", "cat-file", "--batch=%(objectname) %(objectsize) %(rest)").Stdout
	for batch != "" {
		header, rest, _ := strings.Cut(batch, "\n")
		field := strings.Fields(header)
		size, err := strconv.Atoi(field[1])
		require.NoError(r.t, err)
		content := rest[:size]
		if strings.HasSuffix(header, ".md.gpg") {
			content = r.decrypt([]byte(content))
		}
		r.words[field[0]], batch = markedWords.FindAllString(content, -1), rest[size+1:]
	}
}

// decrypt fails the test on an entry that it cannot read, since that could hold anything.
func (r *watchedRemote) decrypt(message []byte) string {
	text, err := crypt.Decrypt(message, r.diaryKeys...)
	if err != nil {
		r.unwrapDiaryKeys()
		text, err = crypt.Decrypt(message, r.diaryKeys...)
	}
	require.NoError(r.t, err)
	return string(text)
}

func (r *watchedRemote) unwrapDiaryKeys() {
	diary, err := repo.Open(r.url)
	require.NoError(r.t, err)
	defer diary.Close()
	roster, err := team.Load(diary, repo.ParseHash(r.Git("rev-parse", "roster")))
	require.NoError(r.t, err)
	for _, key := range r.memberKey() {
		if roster.Owner(key.Fingerprint()) != nil {
			keys, err := roster.OpenDiaryKeys(key)
			require.NoError(r.t, err)
			r.diaryKeys = append(r.diaryKeys, keys...)
			return
		}
	}
}

func (r *watchedRemote) backUp() {
	r.backup, r.backupKnown = r.Git("for-each-ref", "--format=update %(refname) %(objectname)"), union(r.known)
}

func (r *watchedRemote) restore() {
	r.Stdin(r.Git("for-each-ref", "--format=delete %(refname)")+"\n").Git("update-ref", "--stdin")
	r.Stdin(r.backup+"\n").Git("update-ref", "--stdin")
	r.known = union(r.backupKnown)
}

// keysIn returns the secret keys in some of git-diary's folders.
func keysIn(t *testing.T, folders ...string) (keys []*crypt.Key) {
	for _, folder := range folders {
		files, err := filepath.Glob(filepath.Join(folder, "keys", "*.asc"))
		require.NoError(t, err)
		for _, file := range files {
			data, unread := os.ReadFile(file)
			key, err := crypt.Parse(data)
			require.NoError(t, err, fmt.Sprint(unread))
			keys = append(keys, key)
		}
	}
	return keys
}
