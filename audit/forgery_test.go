package audit_test

import (
	"crypto/sha1"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/repo"
)

// forged describes a commit to make with stock git, from an honest one.
type forged struct {
	like          string            // gives the tree and message
	parent        string            // "" for none
	signer        string            // "" for none
	files         map[string]string // written over the tree; "" removes
	message, tree string
}

func (s *scene) forge(f forged) string {
	if f.tree == "" {
		f.tree = f.like + "^{tree}"
	}
	if f.message == "" {
		f.message = s.Git("log", "-1", "--format=%B", f.like)
	}
	if f.files != nil {
		staging := s.With("GIT_INDEX_FILE=" + filepath.Join(s.Home, "index"))
		staging.Git("read-tree", f.tree)
		for path, text := range f.files {
			mode := "100644"
			if text == "" {
				mode = "0"
			}
			staging.Stdin(mode+" "+s.Stdin(text).Git("hash-object", "-w", "--stdin")+"\t"+path+"\n").Git("update-index", "--index-info")
		}
		f.tree = staging.Git("write-tree")
	}
	args := []string{"commit-tree", f.tree}
	if f.parent != "" {
		args = append(args, "-p", f.parent)
	}
	if f.signer != "" {
		args = append(args, "-S"+s.keys[f.signer].Fingerprint())
	}
	return s.Stdin(f.message).Git(args...)
}

// publish moves Alice's log, and the mark too, as a careful forger would.
func (s *scene) publish(commit string) string {
	s.Git("update-ref", aliceLog, commit)
	s.Git("update-ref", repo.MarkRef(aliceLog), commit)
	return commit
}

// tamper edits the bytes of a commit, and leaves its signature as it was.
func (s *scene) tamper(commit, old, replacement string) string {
	raw := s.Git("cat-file", "commit", commit) + "\n"
	require.Contains(s.t, raw, old)
	return s.Stdin(strings.Replace(raw, old, replacement, 1)).Git("hash-object", "-t", "commit", "-w", "--stdin")
}

func (s *scene) objectFile(object string) string {
	hash := s.Git("rev-parse", object)
	return filepath.Join(s.Dir, "objects", hash[:2], hash[2:])
}

func (s *scene) overwrite(path string, data []byte) {
	require.NoError(s.t, os.Remove(path))
	require.NoError(s.t, os.WriteFile(path, data, 0o600))
}

// flipInPack packs the diary and flips a bit in one of its objects. With mend, the pack gets a fitting checksum.
func (s *scene) flipInPack(object string, mend bool) (pack string) {
	hash := s.Git("rev-parse", object)
	s.Git("repack", "-adq", "--window=0")
	packs, _ := filepath.Glob(filepath.Join(s.Dir, "objects/pack/*.pack"))
	_, line, _ := strings.Cut(s.Git("verify-pack", "-v", packs[0]), hash)
	offset, err := strconv.Atoi(strings.Fields(line)[3])
	require.NoError(s.t, err)
	data := []byte(s.Read(packs[0]))
	if data[offset+10] ^= 1; mend {
		sum := sha1.Sum(data[:len(data)-sha1.Size])
		copy(data[len(data)-sha1.Size:], sum[:])
	}
	s.overwrite(packs[0], data)
	return "objects/pack/" + filepath.Base(packs[0])
}

func problem(commit string, entry int, what string) audit.Problem {
	p := audit.Problem{Commit: commit, What: what}
	if entry > 0 {
		p.Entry = id(entry)
	}
	return p
}

// Most of these forgers hold Alice's own key, so that the signature check hides no other.
var forgeries = map[string]func(s *scene, c []string) audit.Problem{
	"a changed blob": func(s *scene, c []string) audit.Problem {
		bad := s.forge(forged{like: c[4], parent: c[3], signer: "alice", files: map[string]string{name(4).String(): "lies"}})
		return problem(s.publish(bad), 4, "content was changed")
	},
	"a changed blob under the old signature": func(s *scene, c []string) audit.Problem {
		bad := s.forge(forged{like: c[4], files: map[string]string{name(4).String(): "lies"}})
		bad = s.tamper(c[4], s.Git("rev-parse", c[4]+"^{tree}"), s.Git("rev-parse", bad+"^{tree}"))
		return problem(s.publish(bad), 4, "signature does not match")
	},
	"a changed blob with its digest": func(s *scene, c []string) audit.Problem {
		message := strings.Replace(s.Git("log", "-1", "--format=%B", c[4]), repo.Digest(add(4).Data), repo.Digest([]byte("lies")), 1)
		bad := s.forge(forged{like: c[4], parent: c[3], signer: "alice", message: message, files: map[string]string{name(4).String(): "lies"}})
		return problem(s.publish(bad), 4, "chain digest is wrong")
	},
	"an object file swapped for another": func(s *scene, c []string) audit.Problem {
		s.overwrite(s.objectFile(c[2]+":"+name(2).String()), []byte(s.Read(s.objectFile(c[1]+":"+name(1).String()))))
		return problem(c[2], 2, "is damaged")
	},
	"a missing blob": func(s *scene, c []string) audit.Problem {
		require.NoError(s.t, os.Remove(s.objectFile(c[2]+":"+name(2).String())))
		return problem(c[2], 2, "is missing")
	},
	"a missing tree": func(s *scene, c []string) audit.Problem {
		require.NoError(s.t, os.Remove(s.objectFile(c[2]+":2026/07")))
		return problem(c[2], 2, "is missing")
	},
	"a missing commit": func(s *scene, c []string) audit.Problem {
		require.NoError(s.t, os.Remove(s.objectFile(c[2])))
		return problem(c[2], 0, "is missing")
	},
	"a changed subject": func(s *scene, c []string) audit.Problem {
		return problem(s.publish(s.tamper(c[4], "add: entry", "Add: entry")), 4, "signature does not match")
	},
	"a header slipped in after the signature": func(s *scene, c []string) audit.Problem {
		return problem(s.publish(s.tamper(c[4], "-----\n\n", "-----\nencoding latin1\n\n")), 4, "signature does not match")
	},
	"a dropped commit": func(s *scene, c []string) audit.Problem {
		bad := s.forge(forged{like: c[4], parent: c[2], signer: "alice", files: map[string]string{name(3).String(): ""}})
		return problem(s.publish(bad), 4, "dropped, inserted or reordered")
	},
	"the first commits dropped": func(s *scene, c []string) audit.Problem {
		bad := s.forge(forged{like: c[2], signer: "alice", files: map[string]string{name(1).String(): ""}})
		return problem(s.publish(bad), 2, "dropped, inserted or reordered")
	},
	"reordered commits": func(s *scene, c []string) audit.Problem {
		early := s.forge(forged{like: c[4], parent: c[2], signer: "alice", files: map[string]string{name(3).String(): ""}})
		late := s.forge(forged{like: c[3], tree: c[4] + "^{tree}", parent: early, signer: "alice"})
		return problem(s.publish(late), 3, "dropped, inserted or reordered")
	},
	"an inserted commit": func(s *scene, c []string) audit.Problem {
		s.publish(c[3])
		s.write("alice", "alice", add(9))
		bad := s.forge(forged{like: c[4], parent: aliceLog, signer: "alice", files: map[string]string{name(9).String(): string(add(9).Data)}})
		return problem(s.publish(bad), 4, "dropped, inserted or reordered")
	},
	"a commit made by hand": func(s *scene, c []string) audit.Problem {
		bad := s.forge(forged{like: c[4], parent: c[4], signer: "alice", message: "Fix a typo", files: map[string]string{name(1).String(): "lies"}})
		return problem(s.publish(bad), 1, "lacks the trailers")
	},
	"a merge": func(s *scene, c []string) audit.Problem {
		bad := s.tamper(c[4], "\nauthor", "\nparent "+c[1]+"\nauthor")
		return problem(s.publish(bad), 4, "is a merge")
	},
	"an unsigned commit": func(s *scene, c []string) audit.Problem {
		return problem(s.publish(s.forge(forged{like: c[4], parent: c[3]})), 4, "not signed")
	},
	"an outside key": func(s *scene, c []string) audit.Problem {
		return problem(s.publish(s.forge(forged{like: c[4], parent: c[3], signer: "outsider"})), 4, s.keys["outsider"].Fingerprint())
	},
	"a teammate's key": func(s *scene, c []string) audit.Problem {
		return problem(s.publish(s.forge(forged{like: c[4], parent: c[3], signer: "bob"})), 4, "not a key of alice")
	},
	"an outside key, under a roster of its own": func(s *scene, c []string) audit.Problem {
		roster := s.forge(forged{like: repo.RosterRef, parent: repo.RosterRef, signer: "outsider"})
		message := strings.Replace(s.Git("log", "-1", "--format=%B", c[4]), s.roster.Commit.String(), roster, 1)
		return problem(s.publish(s.forge(forged{like: c[4], parent: c[3], signer: "outsider", message: message})), 4, "not in the accepted roster")
	},
	"a second entry changed": func(s *scene, c []string) audit.Problem {
		bad := s.forge(forged{like: c[4], parent: c[3], signer: "alice", files: map[string]string{name(1).String(): "lies"}})
		return problem(s.publish(bad), 4, name(1).String())
	},
	"a second entry removed": func(s *scene, c []string) audit.Problem {
		bad := s.forge(forged{like: c[4], parent: c[3], signer: "alice", files: map[string]string{name(1).String(): ""}})
		return problem(s.publish(bad), 4, name(1).String())
	},
	"a log cut short": func(s *scene, c []string) audit.Problem {
		s.Git("update-ref", aliceLog, c[2])
		return problem(c[4], 4, "cut short")
	},
	"a log cut short and written on": func(s *scene, c []string) audit.Problem {
		s.Git("update-ref", aliceLog, c[3])
		s.write("alice", "alice", add(8))
		return problem(s.ref(aliceLog).String(), 8, "rewritten")
	},
	"a log deleted": func(s *scene, c []string) audit.Problem {
		s.Git("update-ref", "-d", aliceLog)
		return problem(c[4], 4, "cut short")
	},
	"a log of a stranger": func(s *scene, c []string) audit.Problem {
		s.Git("update-ref", repo.LogRefs+"mallory", c[4])
		return problem(c[4], 0, "no such member")
	},
	"a log passed off as a teammate's": func(s *scene, c []string) audit.Problem {
		bad := s.forge(forged{like: c[1], signer: "bob"})
		s.Git("update-ref", repo.LogRefs+"bob", bad)
		return problem(bad, 1, "chain digest is wrong")
	},
	"a stub that no purge names": func(s *scene, c []string) audit.Problem {
		message := s.Git("log", "-1", "--format=%B", c[4]) + "Diary-Stub: true\n"
		return problem(s.publish(s.forge(forged{like: c[3], parent: c[3], signer: "alice", message: message})), 4, "no purge or scrub names")
	},
	"a stub behind the purge of another entry": func(s *scene, _ []string) audit.Problem {
		s.erase("alice", 2, revise(repo.OpPurge, 9))
		return problem(s.Git("rev-parse", aliceLog+"~3"), 2, "no purge or scrub names")
	},
	"a roster edit by a member": func(s *scene, _ []string) audit.Problem {
		return s.forgeRoster("bob", "bob is not an admin")
	},
	"a newer format declared by a member": func(s *scene, _ []string) audit.Problem {
		bad := s.forge(forged{like: repo.RosterRef, parent: repo.RosterRef, signer: "bob", files: map[string]string{"roster.json": `{"format": 3}`}})
		s.Git("update-ref", repo.RosterRef, bad)
		return problem(bad, 0, "bob is not an admin")
	},
	"a roster edit by an outsider": func(s *scene, _ []string) audit.Problem {
		return s.forgeRoster("outsider", "unknown key")
	},
	"an unsigned roster edit": func(s *scene, _ []string) audit.Problem {
		return s.forgeRoster("", "not signed")
	},
	"a roster cut short": func(s *scene, _ []string) audit.Problem {
		s.Git("update-ref", repo.RosterRef, repo.RosterRef+"^")
		return problem(s.roster.Commit.String(), 0, "roster was cut short")
	},
	"a roster deleted": func(s *scene, _ []string) audit.Problem {
		s.Git("update-ref", "-d", repo.RosterRef)
		return problem("", 0, "roster branch is missing")
	},
	"a flipped bit in a pack": func(s *scene, c []string) audit.Problem {
		pack := s.flipInPack(c[3]+":"+name(3).String(), false)
		finds(s.t, s.verify().Problems, problem("", 0, pack))
		return problem(c[3], 3, "blob")
	},
	"a flipped bit in a packed commit": func(s *scene, c []string) audit.Problem {
		s.flipInPack(c[3], false)
		return problem(c[3], 0, "commit "+c[3])
	},
	"a flipped bit under a mended checksum": func(s *scene, c []string) audit.Problem {
		s.flipInPack(c[3]+":"+name(3).String(), true)
		return problem(s.roster.Commit.String(), 0, "is missing") // git drops a pack that its index disowns
	},
	"a replace ref that hides a forgery": func(s *scene, c []string) audit.Problem {
		bad := s.publish(s.forge(forged{like: c[4], parent: c[3], signer: "alice", files: map[string]string{name(4).String(): "lies"}}))
		s.Git("replace", bad, c[4])
		require.NotEqual(s.t, "lies", s.Git("show", aliceLog+":"+name(4).String()))
		finds(s.t, s.verify().Problems, problem(bad, 0, "replace ref"))
		return problem(bad, 4, "content was changed")
	},
	"a replace ref that is the forgery": func(s *scene, c []string) audit.Problem {
		blob := s.Git("rev-parse", c[4]+":"+name(4).String())
		s.Git("replace", blob, s.Stdin("lies").Git("hash-object", "-w", "--stdin"))
		s.Git("pack-refs", "--all")
		return problem(blob, 0, "replace ref")
	},
	"a graft that hides a forgery": func(s *scene, c []string) audit.Problem {
		bad := s.forge(forged{like: c[3], parent: c[2]})
		tip := s.publish(s.forge(forged{like: c[4], parent: bad, signer: "alice"}))
		s.Write("info/grafts", tip+" "+c[3]+"\n")
		require.NotContains(s.t, s.Git("rev-list", aliceLog), bad)
		finds(s.t, s.verify().Problems, problem("", 0, "graft"))
		return problem(bad, 3, "not signed")
	},
	"a shallow boundary that hides a forgery": func(s *scene, c []string) audit.Problem {
		bad := s.forge(forged{like: c[3], parent: c[2]})
		s.Write("shallow", s.publish(s.forge(forged{like: c[4], parent: bad, signer: "alice"}))+"\n")
		return problem(bad, 3, "not signed")
	},
}

// forgeRoster makes Bob an admin.
func (s *scene) forgeRoster(signer, what string) audit.Problem {
	promoted := strings.Replace(s.Git("show", repo.RosterRef+":roster.json"), `"role": "member"`, `"role": "admin"`, 1)
	bad := s.forge(forged{like: repo.RosterRef, parent: repo.RosterRef, signer: signer, files: map[string]string{"roster.json": promoted}})
	s.Git("update-ref", repo.RosterRef, bad)
	return problem(bad, 0, what)
}

func TestForgeriesAreCaughtAndNamed(t *testing.T) {
	t.Parallel()
	keys, signing := newKeys(t), sandbox.New(t, "Forger").WithGnuPG()
	for _, key := range keys {
		secret, err := key.Secret()
		require.NoError(t, err)
		signing.Stdin(string(secret)).Run("gpg", "--batch", "--import")
	}
	gnupg := "GNUPGHOME=" + signing.Run("gpgconf", "--list-dirs", "homedir")

	t.Run("the forger's tools alone are no fault", func(t *testing.T) {
		s := newScene(t, keys, gnupg)
		s.Git("verify-commit", aliceLog, repo.RosterRef)
		s.publish(s.forge(forged{like: s.commits[4], parent: s.commits[3], signer: "alice", files: map[string]string{}}))
		require.Empty(t, s.verify().Problems)
	})
	for title, forge := range forgeries {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, keys, gnupg)
			want := forge(s, s.commits)
			finds(t, s.verify().Problems, want)
		})
	}
}
