package audit_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/repo"
)

func open(t *testing.T, path string) *audit.Diary {
	t.Helper()
	diary, err := audit.Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(diary.Close)
	return diary
}

// titles gives each entry as "member: title", or as its error.
func titles(diary *audit.Diary, keys ...*crypt.Key) (all []string) {
	for e, err := range diary.Entries(keys...) {
		if err != nil {
			all = append(all, err.Error())
		} else {
			all = append(all, e.Member+": "+e.Title)
		}
	}
	return all
}

func (s *scene) note(op repo.Op, n int, title string) repo.Revision {
	data, err := entry.Render(&entry.Entry{ID: id(n), Kind: entry.KindNote, Time: name(n).Time, Title: title})
	require.NoError(s.t, err)
	return repo.Revision{Op: op, Name: name(n), Data: data}
}

// newNotes is a scene whose files are real entries.
func newNotes(t *testing.T) *scene {
	s := newScene(t, newKeys(t))
	s.write("alice", "alice", s.note(repo.OpAmend, 1, "one"), revise(repo.OpDelete, 2), s.note(repo.OpAmend, 3, "draft"), s.note(repo.OpAmend, 3, "three"))
	s.erase("alice", 4, revise(repo.OpPurge, 4))
	s.write("bob", "bob", s.note(repo.OpAdd, 6, "six"), s.note(repo.OpAdd, 1, "his one"))
	return s
}

func TestEntriesAreThoseThatWereVerified(t *testing.T) {
	t.Parallel()
	s := newNotes(t)
	diary := open(t, s.Dir)
	s.write("bob", "outsider", s.note(repo.OpAdd, 7, "forged"))
	assert.Equal(t, []string{"alice: one", "bob: his one", "alice: three", "bob: six"}, titles(diary))
	assert.True(t, diary.Signed)
	for range diary.Entries() {
		break // going on would panic
	}

	_, err := audit.Open(t.Context(), s.Dir)
	var problem audit.Problem
	require.ErrorAs(t, err, &problem)
	assert.Equal(t, id(7), problem.Entry)
}

func TestAnUnreadableEntryHidesNoOther(t *testing.T) {
	t.Parallel()
	s := newNotes(t)
	posing := s.note(repo.OpAdd, 1, "posing")
	posing.Name = name(4)
	s.write("bob", "bob", add(3), posing)
	got := titles(open(t, s.Dir))
	require.Len(t, got, 6)
	assert.Contains(t, got[3], "entry "+id(3)+" of bob: not a valid entry")
	assert.Contains(t, got[4], "entry "+id(4)+" of bob: its file holds entry")
}

func TestOpenRefusesARollbackAndAHalfDoneErasure(t *testing.T) {
	t.Parallel()
	s := newScene(t, newKeys(t))
	checkpoint := open(t, s.Dir).Checkpoint
	s.publish(s.commits[3])
	open(t, s.Dir)
	_, err := audit.Open(t.Context(), s.Dir, checkpoint)
	assert.ErrorContains(t, err, "cut short")

	s.Write("diary-pending-moves", "")
	_, err = audit.Open(t.Context(), s.Dir)
	assert.ErrorContains(t, err, "an erasure is under way")
}

// released returns the folder of an archive, with the keys of its machine.
func released(t *testing.T, archive string) (dir string, keys []*crypt.Key) {
	dir = unpack(archive)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	paths, _ := filepath.Glob(dir + "/home/keys/*.asc")
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		key, err := crypt.Parse(data)
		require.NoError(t, err)
		keys = append(keys, key)
	}
	return dir, keys
}

// The archives have amended, deleted, purged, scrubbed and private entries, and a rotated key.
func TestEntriesAreWhatTheReleaseExported(t *testing.T) {
	t.Parallel()
	for _, archive := range []string{"format1-plain", "format1-encrypted", "format1-team", "format2-plain", "format2-encrypted", "format2-team"} {
		t.Run(archive, func(t *testing.T) {
			t.Parallel()
			dir, keys := released(t, archive)
			exported, err := os.ReadFile(dir + "/entries.jsonl")
			require.NoError(t, err)
			var want, got []string
			for line := range strings.Lines(string(exported)) {
				var e entry.Entry
				var place struct{ Diary, Member string }
				require.NoError(t, json.Unmarshal([]byte(line), &e))
				require.NoError(t, json.Unmarshal([]byte(line), &place))
				if e.Fields["private"] != true {
					data, _ := json.Marshal(e)
					want = append(want, place.Diary+".git "+place.Member+" "+string(data))
				}
			}
			require.Contains(t, string(exported), `"private":true`)

			paths, _ := filepath.Glob(dir + "/home/diaries/*.git")
			for _, path := range paths {
				var times []time.Time
				for e, err := range open(t, path).Entries(keys...) {
					require.NoError(t, err)
					times = append(times, e.Time)
					if e.Fields["level"] != "summary" { // the export has the personal copy instead
						data, _ := json.Marshal(e.Entry)
						got = append(got, filepath.Base(path)+" "+e.Member+" "+string(data))
					}
				}
				assert.True(t, slices.IsSortedFunc(times, time.Time.Compare))
			}
			assert.ElementsMatch(t, want, got)
		})
	}
}

func TestAnEncryptedDiaryNeedsAMembersKey(t *testing.T) {
	t.Parallel()
	dir, keys := released(t, "format2-team")
	diary, stranger := open(t, dir+"/remote.git"), newKeys(t)["outsider"]
	for _, got := range [][]string{titles(diary), titles(diary, stranger)} {
		require.Len(t, got, 1)
		assert.Contains(t, got[0], "give the unlocked secret key")
	}
	assert.Contains(t, titles(diary, append(keys, stranger)...), "carol: By carol")
}
