package shell

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, text string) Script {
	t.Helper()
	script := Parse(text, "/p", "/home/dev")
	if len(script.Writes)+len(script.Commits)+len(script.Dirs) > 0 {
		assert.True(t, MayAct(text), "MayAct(%q)", text)
	}
	return script
}

func describe(writes []Write) string {
	names := []string{"replace", "append", "edit", "touch", "remove", "clear", "copy", "move"}
	var all []string
	for _, write := range writes {
		text := strings.Join(strings.Fields(names[write.Op]+" "+write.From), " ") + " " + write.Path
		if write.Lines != nil {
			text += fmt.Sprintf(" %q", write.Lines)
		}
		all = append(all, text)
	}
	return filepath.ToSlash(strings.Join(all, "; "))
}

func TestWrites(t *testing.T) {
	for text, want := range map[string]string{
		`echo "- discounts" > NOTES.md`:                  `replace /p/NOTES.md ["- discounts"]`,
		`printf '%s\n' a b >> ~/list`:                    `append /home/dev/list ["a" "b"]`,
		"cat > 'a b.py' <<'EOF'\nx = $y\nEOF":            `replace /p/a b.py ["x = $y"]`,
		"cat <<EOF > a\nx = $y\nEOF":                     `replace /p/a`,
		"cat <<-EOF | tee -a a b\n\tx\n\tEOF":            `append /p/a ["x"]; append /p/b ["x"]`,
		`cd src && sed -i.bak 's/a/b/' x.go y.go`:        `edit /p/src/x.go; edit /p/src/y.go`,
		`sed -i '' -e 's/a/b/' x.go`:                     `edit /p/x.go`,
		`(cd src; touch a); touch b`:                     `touch /p/src/a; touch /p/b`,
		`bash -lc 'rm a && rm -rf b'`:                    `remove /p/a; clear /p/b`,
		`mv a b; cp a c dir`:                             `move /p/a /p/b; copy /p/a /p/dir/a; copy /p/c /p/dir/c`,
		`git -C lib mv a b && git rm c`:                  `move /p/lib/a /p/lib/b; remove /p/c`,
		`sudo env A=1 tee /etc/x <<< hi`:                 `replace /etc/x ["hi"]`,
		`make > out.log 2>&1`:                            `replace /p/out.log`,
		`sed -n 1p a; make >/dev/null 2>&1`:              ``,
		`echo "a > b"; grep 'rm x' f # > c`:              ``,
		`rm *.tmp "$FILE" {a,b}; echo x > $(date)`:       ``,
		`cd "$DIR" && touch a`:                           ``,
		`test -f a || touch a`:                           ``,
		`test -f a && rm a; echo done`:                   ``,
		`if x; then rm a; fi; for f in b; do rm b; done`: ``,
		`git rm --cached a; cp -n a b`:                   ``,
		`x && exit 0; rm a`:                              ``,
	} {
		assert.Equal(t, want, describe(parse(t, text).Writes), text)
	}
}

func TestEarlyWrites(t *testing.T) {
	writes := parse(t, "mkdir -p a && cat > a/t.py <<'EOF'\nx\nEOF\npython a/t.py && echo ok > done").Writes
	require.Len(t, writes, 2)
	assert.True(t, writes[0].Early)
	assert.False(t, writes[1].Early)
}

func TestCommits(t *testing.T) {
	sub := filepath.FromSlash("/p/sub")
	for text, want := range map[string][]Commit{
		`git add -A && git commit -qam "Use 20 percent"`:               {{Dir: "/p", Verb: "commit", Subject: "Use 20 percent", Sure: true}},
		"git commit -m \"$(cat <<'EOF'\nFix it\n\nBecause.\nEOF\n)\"":  {{Dir: "/p", Verb: "commit", Subject: "Fix it", Sure: true}},
		"git commit -F - <<EOF\nOne\ntwo\n\nBody\nEOF":                 {{Dir: "/p", Verb: "commit", Subject: "One two", Sure: true}},
		`git -c user.name=x -C sub commit --amend --no-edit`:           {{Dir: sub, Verb: "commit", Amend: true, Sure: true}},
		`git commit --message=A; git commit -m "$B"`:                   {{Dir: "/p", Verb: "commit", Subject: "A"}, {Dir: "/p", Verb: "commit", Sure: true}},
		`git commit -m A 2>&1 | tail -1`:                               {{Dir: "/p", Verb: "commit", Subject: "A"}},
		`git commit -m A || true`:                                      {{Dir: "/p", Verb: "commit", Subject: "A"}},
		`for d in a b; do git -C $d commit -m A; done`:                 {{Verb: "commit", Subject: "A", Many: true}},
		`git cherry-pick a b`:                                          {{Dir: "/p", Verb: "cherry-pick", Sure: true, Many: true}},
		`git commit --dry-run; git merge --abort; git pull --ff-only`:  nil,
		`echo git commit -m x; git log --grep commit; git show commit`: nil,
	} {
		assert.Equal(t, want, parse(t, text).Commits, text)
	}
}

func TestOpaque(t *testing.T) {
	for text, want := range map[string]bool{
		`./release.sh`:                               true,
		`git ci -m x`:                                true,
		`npm version patch`:                          true,
		`echo "unclosed`:                             true,
		`go test ./... | tail; git diff`:             false,
		strings.Repeat("(", 100_000):                 true,
		strings.Repeat("cd a && ", 9_000) + "ls; ls": true,
		strings.Repeat("ls; ", 100_000):              true,
	} {
		assert.Equal(t, want, parse(t, text).Opaque, "%.40s", text)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "git -C", "git -c", "sed -i", "timeout 5", "env A=1", "cat <<EOF\nEOF", "mv -t", "a=$(cd x)", "time", "> a", "cd ''", "printf"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, write := range Parse(text, t.TempDir(), "").Writes {
			assert.NotContains(t, write.Path, unknown)
		}
	})
}
