package shell

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func describeRewrites(script Script) string {
	var all []string
	for _, r := range script.Rewrites {
		text := strings.TrimPrefix(filepath.ToSlash(r.Path), "/p/") + ":"
		switch {
		case r.Pattern != nil:
			text += " /" + strings.TrimPrefix(r.Pattern.String(), "(?m)") + "/ " + r.New
		case r.Old != "":
			text += " " + r.Old + " → " + r.New
		case r.Whole:
			text += " = " + r.New
		default:
			text += " + " + r.New
		}
		all = append(all, strings.ReplaceAll(text, "\n", "¶"))
	}
	for _, write := range script.Clues.Writes {
		if write.Computed {
			all = append(all, filepath.Base(write.Path)+"?")
		}
	}
	return strings.Join(all, " | ")
}

func heredoc(command, text string) string { return command + " <<'END'\n" + text + "\nEND\n" }

func checkRewrites(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		script := parse(t, c[0])
		assert.Equal(t, c[1], describeRewrites(script), c[0])
		assert.True(t, len(script.Rewrites) == 0 || MayAct(c[0]), "MayAct(%q)", c[0])
	}
}

func TestRewritesOfTheShellAndItsTools(t *testing.T) {
	diff := "--- a/x.go\n+++ b/x.go\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n--- /dev/null\n+++ b/y.go\n@@ -0,0 +1 @@\n+d"
	checkRewrites(t, [][2]string{
		{heredoc("cat > a", "x\ny"), "a: = x¶y¶"},
		{`printf 'x %s\n' 1 2 >> a; echo -e 'y\tz' >> a`, "a: + x 1¶x 2¶ | a: + y\tz¶"},
		{`{ echo x; echo y; } > a`, "a: = x¶y¶"},
		{`echo "$X" > a; date > b`, "a? | b?"},
		{`f=a; v='x y'; echo "$v" > $f; if t; then f=b; fi; echo z >> "$f"`, "a: = x y¶ | : + z¶"},
		{`sed -i 's/f(a)/g\/[b]/; s|x\.y|&$|g' a`, `a: f(a) → g/[b] | a: /x\.y/ ${0}$$`},
		{`sed -Ei.bak -e 's/(a+)\(/\1/' -e '/x/,+2s,[/,],-,' a`, `a: /(a+)\(/ ${1} | a: /[/,]/ -`},
		{`sed -i '' 's/\(a\)\{2\}$/b/' a`, `a: /(a){2}$/ b`},
		{"sed -i -e '3a\\  x; y' -e '/z/i\\\none\\\ntwo' -e '$c last' -e '4s/.*/new/' -e 5d a", "a: +   x; y¶ | a: + one¶two¶ | a: + last¶ | a: + new¶"},
		{`sed -i "s/a/$B/" a; sed -i '2r more' b; sed -n 's/a/b/p' c`, "a? | b?"},
		{"echo x > t; { head a; cat t; } > b; sed -i '2r t' c; sed -i '2r /dev/stdin' d <<< y", "t: = x¶ | b: + x¶ | c: + x¶ | d: + y¶ | b?"},
		{"cat > a <<END\nx\ny = $Y\nEND", "a: = x¶ | a?"},
		{`sed s/a/b/ a > t && mv t a`, "t: a → b | a: a → b | t? | t?"},
		{`sed -i s/a/b/ *.go; grep -l c . | xargs sed -i s/c/d/; find . -exec perl -pi -e 's/e/f/' {} +`, ": a → b | : c → d | : e → f"},
		{`for f in a b; do sed -i s/x/y/ "$f"; done; for f in *; do sed -i s/y/z/ $f; done`, "a: x → y | b: x → y | : y → z"},
		{`perl -0pi -e 's{(a)\n}{$1\nb\n}g; s/\Qf(x)\E/\$y/' a`, `a: /(a)\n/ ${1}¶b¶ | a: + b¶ | a: f(x) → $y`},
		{`O='a(' N='$b' perl -i -pe 's/\Q$ENV{O}\E/$ENV{N}/' a; perl -ne 's/a/b/' b`, "a: a( → $b"},
		{`perl -pi -e 's/(\d)/$1+1/e' a`, "a?"},
		{`ruby -pi -e 'gsub(/a/, "b")' a`, "a: a → b"},
		{heredoc("git apply", diff), "x.go: a¶b¶ → a¶c¶ | y.go: = d¶"},
		{heredoc("cat > /t/p", diff) + "patch -p1 -d src < /t/p", "/t/p: = " + strings.ReplaceAll(diff, "\n", "¶") + "¶ | src/x.go: a¶b¶ → a¶c¶ | src/y.go: = d¶"},
		{heredoc("git apply --check", diff), ""},
		{`ruff check --fix a.py; ruff check b.py; curl -o c x; grep -o d e; pytest f.py`, "check? | a.py? | c?"},
	})
}

func TestRewritesOfPython(t *testing.T) {
	var cases [][2]string
	for _, c := range [][2]string{
		{"from pathlib import Path\np = Path('a')\np.write_text(p.read_text().replace('1', \"2\"))", "a: 1 → 2"},
		{"s = open('a').read()\nold = '''x\n'y'\n'''\nassert old in s, 'gone'\ns = s.replace(old, old + r'\\d' '\\u00e9', 1)\nopen('a', 'w').write(s)", "a: x¶'y'¶ → x¶'y'¶\\dé"},
		{"def ed(f, *pairs):\n    s = open(f).read()\n\n    for a, b in pairs:\n        if a not in s: raise SystemExit(a)\n        s = s.replace(a, b)\n" +
			"    with open(f, mode='w') as out:\n        out.write(s)\ned('a', ('1', '2'),\n  ('3', '4'))\ned('b', ['5', '6'])", "a: 1 → 2 | a: 3 → 4 | b: 5 → 6"},
		{"for name, pairs in {'a': {'1': '2'}}.items():\n  p = pathlib.Path('src') / name\n  t = p.read_text()\n  for k, v in pairs.items(): t = t.replace(k, v)\n  p.write_text(t)", "src/a: 1 → 2"},
		{"for e in json.loads(r'''[{\"f\": \"a\", \"o\": \"x\\n\", \"n\": \"y\"}]'''):\n  Path(e['f']).write_text(Path(e['f']).read_text().replace(e['o'], e['n']))", "a: x¶ → y"},
		{"L = open('a').readlines()\nL[2:4] = ['x\\n', 'y\\n']\nL.insert(0, 'z\\n')\nopen('a', 'w').writelines(L)", "a: + x¶y | a: + z"},
		{"s = open('a').read()\ni = s.index('anchor')\ns = s[:i] + 'x\\n' + s[i:]\nopen('a', 'w').write(s)\nprint('done')", "a: + x¶"},
		{"out = []\nfor l in open('a'):\n    if 'k' in l:\n        l = 'x\\n'\n    out.append(l)\nopen('a', 'w').write(''.join(out))", "a: + x¶"},
		{"n = 'q'\nwith open('a', 'a') as f:\n    f.write(f'{{{n}}}\\n')\n    print('z', file=f)", "a: + {q}¶z¶"},
		{"Path('a').write_text(textwrap.dedent('''\\\n    x\n      y\n'''))", "a: = x¶  y¶"},
		{"Path('a').write_bytes(base64.b64decode('eAo='))", "a: = x¶"},
		{"for p in Path('.').rglob('*.py'):\n    p.write_text(re.sub(r'(\\w)x', r'\\1y', p.read_text()))", `: /(\w)x/ ${1}y`},
		{"for l in fileinput.input('a', inplace=True):\n    print(l.replace('1', '2'), end='')", "a: 1 → 2"},
		{"d = json.load(open('a'))\nd['k'] = 1\njson.dump(d, open('a', 'w'))", "a?"},
		{"open('b', 'w').write(open('a').read())", "b?"},
		{"open('t', 'w').write('x')\nos.replace('t', 'a')", "a: = x"},
		{"begin, new = '1', '2'\nvar = 'a'\nopen(var, 'w').write(open(var).read().replace(begin, new))", "a: 1 → 2"},
		{"class E:\n  def __init__(s, p): s.p = p; s.t = open(p).read()\n  def sub(s, a, b): s.t = s.t.replace(a, b)\n" +
			"  def save(s): open(s.p, 'w').write(s.t)\ne = E('a')\ne.sub('1', '2')\ne.save()", "a: 1 → 2"},
		{"def unused():\n    open('a', 'w').write('x')\nprint(open('b').read().replace('1', '2'))\nsys.stdout.write('x')", ""},
	} {
		cases = append(cases, [2]string{heredoc("python3 -", c[0]), c[1]})
	}
	checkRewrites(t, append(cases, [][2]string{
		{`uv run --with x python3.12 -c "import sys; open(sys.argv[1], 'w').write(sys.argv[2])" a x`, "a: = x"},
		{heredoc("cd d && poetry run python", "open('a', 'w').write('x')"), "d/a: = x"},
		{"python - <<END\nopen('a', 'w').write('$X')\nEND", "a?"},
		{"echo 'open(\"a\", \"w\").write(\"x\")' > /t/e.py; python /t/e.py", `/t/e.py: = open("a", "w").write("x")¶ | a: = x`},
	}...))
}

func TestRewritesOfJavaScriptAndRuby(t *testing.T) {
	checkRewrites(t, [][2]string{
		{`node -e "const fs = require('fs'), f = 'a'; fs.writeFileSync(f, fs.readFileSync(f, 'utf8').replace(/(a)\/b/g, '\$1c'))"`, `a: /(a)\/b/ ${1}c`},
		{heredoc("node", "import { readFileSync, writeFileSync } from 'node:fs'\nlet s = readFileSync('a', 'utf8') // it's\nconst n = 'k'\n"+
			"for (const [a, b] of [[\"1\", `x\n${n}`]]) {\n  if (!s.includes(a)) throw new Error(a)\n  s = s\n    .replace(a, () => b)\n}\nwriteFileSync('a', s)"), "a: 1 → x¶k"},
		{heredoc("node -", "const edit = (f, o, n) => { fs.writeFileSync(f, fs.readFileSync(f).toString().split(o).join(n)); };\n"+
			"[{file: 'a', o: '1'}].forEach(({file, o}) => edit(path.join('d', file), o, '2'));"), "d/a: 1 → 2"},
		{heredoc("node", "function f() {\n const l = fs.readFileSync('a', 'utf8').split('\\n'); l.splice(2, 1, 'x', 'y'); fs.writeFileSync('a', l.join('\\n')) }\nf()"), "a: + x¶y"},
		{`node -e "fs.writeFileSync('a', JSON.stringify(x)); console.log(fs.readFileSync('b'))"`, "a?"},
		{`ruby -e 'File.write("a", File.read("a").sub("1") { "2" })'`, "a: 1 → 2"},
		{heredoc("ruby", "s = File.read 'a'\n{'1' => <<~T}.each do |o, n|\n  x\n  #{'y'}\nT\n  s.gsub!(o, n)\nend\nFile.open('a', 'w') { |f| f.write s }"), "a: 1 → x¶y¶"},
	})
}

func TestOnlyWhatIsWrittenIsListed(t *testing.T) {
	for text, want := range map[string]string{
		heredoc("python", "s = open('a').read()\nopen('b').read()\nopen('a', 'w').write(s.replace('1', '2'))"): "edit /p/a",
		`node -e "fs.appendFileSync('a', 'x\n')"`:                                                              `append /p/a ["x"]`,
		`for f in a b; do perl -pi -e s/x/y/ $f; done`:                                                         "edit /p/a; edit /p/b",
		`sed -i s/x/y/ a && sed -i s/x/y/ b; ls`:                                                               "edit /p/a; edit /p/b",
		`test -f a && python -c "open('a', 'w').write('x')"; ls`:                                               "",
		`eslint --fix a.js; python -c "print(open('a', 'rb').read())"`:                                         "",
	} {
		assert.Equal(t, want, describe(parse(t, text).Writes), text)
	}
}

func TestAScriptThatOnlyEditsCannotHaveCommitted(t *testing.T) {
	for text, want := range map[string]bool{
		`python -c "open('a', 'w').write('x')"; perl -pi -e s/a/b/ a; patch -p1 < p`: false,
		`python -c "open('a', 'w').write('x'); subprocess.run(c)"`:                   true,
		`python -c "open('a', 'w').write('x')"; make`:                                true,
	} {
		assert.Equal(t, want, parse(t, text).Opaque, text)
	}
}

func TestProgramsThatGrowAreBounded(t *testing.T) {
	for _, text := range []string{
		heredoc("python", "def f(s):\n    f(s + s); f(s + s)\nf('x')\nopen('a', 'w')"),
		heredoc("python", "s = 'xx'\n"+strings.Repeat("s = s.replace('x', s)\n", 50)+"open('a', 'w').write(s)"),
		heredoc("python", "l = ['x']\nl.append(l)\n"+strings.Repeat("l = l + [l, l]\n", 80)+"open('a', 'w').writelines(l)"),
		heredoc("node", "open("+strings.Repeat("[`${", 2000)),
		"a=xx; " + strings.Repeat(`a="$a$a"; `, 80) + `echo "$a" > f`,
		"echo x > a; " + strings.Repeat("cp a b; cp b a; ", 80),
		"echo 'sh s; sh s; sh s' > s; sh s",
	} {
		assert.Less(t, len(fmt.Sprint(parse(t, text).Rewrites)), 4<<20, "%.40s", text)
	}
}

func FuzzPrograms(f *testing.F) {
	for _, seed := range []string{
		"for a, b in [(1, f'{x}')]:\n  open(a, 'w').write(re.sub('a', lambda m: b, s[1:]))", "const {a} = x; [1].forEach(f => write(`${f}`, /a[/]/g))",
		"def f(a)\n File.write a, <<~X\n x\nX\nend", `2,/a\/b/{s/\(a\)[]x]/\1&/g;a\` + "\nx\n}", "--- a\n+++ b\n@@\n+x", "s{a}{$1}; print 'x'", "f(function a /b/)()",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, command := range []string{"python", "node", "ruby", "git apply", "sed -i -f /dev/stdin a", "sh"} {
			Parse(heredoc(command, text+"\nopen"), "/p", "")
		}
		for _, command := range []string{"sed -i ", "sed -Ei ", "perl -pi -e ", "ruby -pi -e "} {
			for _, rewrite := range Parse(command+Quote(text)+" a", "/p", "").Rewrites {
				assert.NotContains(t, rewrite.Apply("a"), unknown)
			}
		}
	})
}
