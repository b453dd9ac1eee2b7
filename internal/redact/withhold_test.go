package redact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

var privateRules = Rules{Paths: []string{"hr/pay.csv", "clients"}, Own: []string{"/home/dev", "/home/dev/notes/[0-9][0-9][0-9][0-9]-*.md"}}

func TestAPrivateFileHasNoDiff(t *testing.T) {
	const diff = "@@ -0,0 +1 @@\n+plain\n"
	for _, path := range strings.Fields(`.env api/.env.production .env.local.bak prod.env .envrc ~/.netrc .npmrc ~/.pypirc ~/.pgpass certs/tls.key
		example.com.key key.pem ~/.ssh/deploy id_ed25519 ~/.aws/credentials ~/.kube/config ~/.config/gcloud/a/b.json ~/.docker/config.json
		terraform.tfstate terraform.tfstate.backup prod.auto.tfvars service-account.json /srv/diary/config C:/Users/a/.ENV .diary-notion-a1.json`) {
		assert.Equal(t, entry.Step{Type: entry.StepEdit, Path: path, Flaw: entry.Withheld}, appliedTo(t, privateRules, edited(path, diff)))
	}
	for _, path := range strings.Fields(`.env.example .env.local.sample example.env env.go .env.d.ts .venv/a.py .env/bin/a.py id_rsa.pub ~/.ssh/config
		fullchain.pem key.go credentials.go secrets.py main.tf terraform.tfvars.example config.json ~/git-diary/main.go ~/notes/todo.md`) {
		assert.Equal(t, edited(path, diff), appliedTo(t, privateRules, edited(path, diff)))
	}
	moved := edited("pay.csv", diff)
	moved.From = "hr/pay.csv"
	assert.Equal(t, entry.Step{Type: entry.StepEdit, Path: "pay.csv", From: maskedPath, Flaw: entry.Withheld}, appliedTo(t, privateRules, moved))

	failed := entry.Step{Type: entry.StepEdit, Path: "clients/a b.txt", Failed: true, Output: "not found: plain"}
	assert.Equal(t, entry.Step{Type: entry.StepEdit, Path: maskedPath, Failed: true, Flaw: entry.Withheld}, appliedTo(t, privateRules, failed))
}

var printingCommands = blocks(`
cat .env
/bin/cat -n ./api/.env.local 2>/dev/null || echo none
head -n 5 ~/.aws/credentials
sed -n 1,5p "$HOME/.netrc"
grep -i key .env | cut -d= -f2
grep -h KEY .env a.go
grep -A 3 KEY .env
grep -rh --include=.env KEY .
awk -F= '{print $2}' .env
jq . terraform.tfstate
base64 < id_rsa
dd if=.env
openssl rsa -in tls.key
while read l; do echo $l; done < .env
sudo -u root cat /etc/shadow
ssh -i k -p 22 host 'cd /app && cat .env'
ssh host sudo printenv
ssh host <<EOF⏎env⏎EOF
bash -lc "sh -c 'cat .env'"
cat .env*
cat .e*
cat .{env,other}
cat ~/.ssh/*
cat ~/.aws/*
cat keys/*.pem
cat hr/*.csv
cat *
cat hr/pay.csv
cat clients/a/b.txt
cd ~/.aws && cat credentials
cd hr; sort pay.csv
cp .env /tmp/x && cat /tmp/x
env > out.txt; cat out.txt
f=.env; cat $f
for f in .env*; do cat "$f"; done
find . -name '.env*' -exec cat {} \;
find . -name .env | xargs cat
cat $(find . -name .env)
echo "$(cat .env)"
diff <(sort .env) other
git show HEAD:.env
git -C api diff -- .env
git diff .env main.go | tail -3
set -x; source .env
python3 -c "print(open('.env').read())"
python - <<'EOF'⏎import os⏎print(os.environ)⏎EOF
node -e 'console.log(process.env.API_KEY)'
node -p process.env
env
env -0 | sort | grep AWS
env FOO=1
FOO=1 env -u BAR
(env) | tee x.log
make && printenv
printenv GITHUB_TOKEN
set
set | grep A
export -p
export
declare -x
cat /proc/1/environ | tr '\0' '\n'
strings /proc/*/environ
xargs -0 -n1 < /proc/$PID/environ
ps eww 1
Get-ChildItem env:
gci Env:* | Format-Table
$env:API_TOKEN
type C:\Users\dev\.aws\credentials
powershell -Command "Get-Content .env"
echo %API_TOKEN%
docker exec -it -u root web env
docker compose -f a.yml exec web sh -c 'printenv'
docker run --rm -e A=1 img cat /run/secrets/db
docker inspect web
docker inspect -f '{{.Config.Env}}' web
docker compose config
kubectl -n a exec pod -c app -- env
kubectl get secret db -o yaml
echo $SOME_TOKEN
echo "key: ${STRIPE_KEY:0:12}"
printf '%s\n' "$DB_PASSWORD" | base64
cat <<EOF⏎$API_TOKEN⏎EOF
t=$(gh auth token); echo $t
gh auth token
gh auth token >&2
aws --region x secretsmanager get-secret-value --secret-id a
aws configure get aws_secret_access_key
gcloud secrets versions access latest --secret=a
az keyvault secret show --name a
vault kv get secret/a
op read op://a/b/c
pass work/db
security find-generic-password -s a -w
cat /srv/diary/diaries/a
ls ~/.local/share/git-diary/diaries
cd /srv/diary/diaries/personal && git log
sqlite3 "${XDG_CACHE_HOME:-~/.cache}/git-diary/index.db" .dump
cat ~/notes/2026-07-01.md
cat ~/notes/*.md
echo "cut short; cat .env" ; cat .env "never closed
`)

var quietCommands = blocks(`
env FOO=1 make
env -u FOO go test ./...
go env GOPATH
printenv HOME
command -v env
python -m venv env
set -euo pipefail; make
export A=1; declare -a list; make
cat .env.example
grep -n a *
cat src/*.json
cat .gitignore
cat ~/.ssh/id_rsa.pub
ls -la .env ~/.ssh
cp .env.example .env && make
cp .env .env.bak; make
test -f .env && echo yes
wc -l .env
cat .env | wc -l
grep -q KEY .env && make
grep -rn .env src
grep -rn "process.env" src --exclude=.env
jq .env package.json
sed -i s/a/b/ .env && make
echo .env >> .gitignore; cat .gitignore
git add .env; git check-ignore .env; git log --oneline -- .env
git commit -m "Do not cat .env; print env"
cat > notes.md <<'EOF'⏎cat .env⏎echo $API_TOKEN⏎EOF
source .env && npm test
export $(grep -v '^#' .env | xargs) && npm test
docker compose --env-file .env up
node --env-file=.env app.js
ssh -i ~/.ssh/id_rsa host uptime
terraform plan -var-file=prod.tfvars
docker exec web ls
docker inspect -f '{{.State.Status}}' web
kubectl get secrets
curl -H "Authorization: Bearer $API_TOKEN" example.com
GH_TOKEN=$(gh auth token) make release
echo $API_TOKEN | docker login --password-stdin
echo '$API_TOKEN' ${#API_TOKEN} ${API_TOKEN:+set} $PWD $HOME
for key in a b; do echo $key; done
gh auth status
(cd ~/.aws && ls); cat config
make # cat .env
cd ~/src/git-diary && go build -o /tmp/git-diary ./cmd/git-diary && cat ~/src/git-diary/README.md
git -C git-diary log; git commit -m "git diary write x"; grep "git diary" README.md; which git-diary
ls ~/.cache/git-diary-tools
cat ~/notes/todo.md
`)

func TestACommandThatPrintsWhatIsPrivateHasNoOutput(t *testing.T) {
	for _, command := range printingCommands {
		step := appliedTo(t, privateRules, ran(command, "plain"))
		assert.Empty(t, step.Output, command)
		assert.Equal(t, entry.Withheld, step.Flaw, command)
	}
	for _, command := range quietCommands {
		assert.Equal(t, ran(command, "plain"), appliedTo(t, privateRules, ran(command, "plain")))
	}
}

func TestAShellKeepsItsFolderAndCopiesBetweenCommands(t *testing.T) {
	e := applied(t, Rules{}, entry.Entry{Steps: []entry.Step{
		ran("cp .env /tmp/x", ""), ran("cat /tmp/x", "plain"), ran("cd ~/.kube", ""), ran("cat config", "plain"),
	}})
	assert.Empty(t, e.Steps[1].Output+e.Steps[3].Output)
}

func TestAnEnvironmentIsKnownByItsLook(t *testing.T) {
	assert.Empty(t, appliedTo(t, Rules{}, ran("./debug.sh", "SHELL=/bin/sh\nPWD=/app\nHOME=/root\nSIGNER=plain\nPATH=/bin")).Output)
	crontab := ran("crontab -l", "SHELL=/bin/sh\nHOME=/root\nPATH=/bin\n@daily make")
	assert.Equal(t, crontab, appliedTo(t, Rules{}, crontab))
}

// sectionShapes each start with their command.
var sectionShapes = blocks(`
git diff⏎diff --git a/.env b/.env⏎«index 1..2 100644⏎--- a/.env⏎+++ b/.env⏎@@ -1 +1 @@ A=plain⏎-B=1⏎+B=2»⏎diff --git a/a.go b/a.go⏎@@ -1 +1 @@⏎-a⏎+b
git log -p⏎commit 1⏎⏎diff --git a/x y/.env b/x y/.env⏎«new file mode 100644⏎@@ -0,0 +1 @@⏎+B=2»⏎commit 2⏎⏎    Add a
git diff --word-diff; make⏎diff --git a/.env b/.env⏎«@@ -1,2 +1,2 @@⏎A=plain⏎[-B=1-]{+B=2+}»⏎built
git diff .env a.go⏎diff --git a/.env b/.env⏎«@@ -1 +1 @@⏎+B=2»⏎diff --git a/a.go b/a.go⏎@@ -1 +1 @@⏎+b
diff -ru a b⏎--- a/.npmrc	2026⏎«+++ b/.npmrc	2026⏎@@ -1 +1 @@⏎+B=2»⏎--- a/a.go⏎+++ b/a.go⏎@@ -1 +1 @@⏎+b
grep -rn B .⏎./a.go:1:B⏎./.env:«2:B=plain»⏎./.env.example:2:B=
grep -r -C1 B .⏎my-api/.env-«A=plain»⏎my-api/.env:«B=plain»⏎--⏎a.go:B
git grep B HEAD⏎HEAD:.env:«B=plain»⏎HEAD:a.go:B
grep B .env a.go | head⏎.env:«B=plain»⏎a.go:B
rg B⏎.env⏎«2:B=plain⏎3-C=plain»⏎⏎a.go⏎1:B
head .env a.go⏎==> .env <==⏎«B=plain⏎»⏎==> a.go <==⏎package a
./show-all⏎=== a.go ===⏎package a⏎=== .env ===⏎«B=plain»
source .env⏎.env:« line 2: plain: command not found»
cat a.yml⏎app.env: production⏎tls.key: plain
`)

func TestThePartOfAPrivateFileGoes(t *testing.T) {
	for _, shape := range sectionShapes {
		command, rest, _ := strings.Cut(shape, "\n")
		output, want := fill(seeded(), rest)
		assert.Equal(t, strings.ReplaceAll(want, Mask, maskedPath), appliedTo(t, Rules{}, ran(command, output)).Output)
	}
	step := appliedTo(t, privateRules, ran("git show", "diff --git a/hr/pay.csv b/hr/pay.csv\n@@ -1 +1 @@\n+plain\ndiff --git a/a b/a\n+b"))
	assert.Equal(t, "diff --git [MASKED] [MASKED]\n[MASKED]\ndiff --git a/a b/a\n+b", step.Output)
	assert.Equal(t, entry.Masked, step.Flaw)

	cut := ran("head -n 9999 .npmrc a.go .env", "==> .npmrc <==\na\n==> a.go <==\n[… 900 bytes cut …]\nB=plain")
	cut.Flaw = entry.Cut
	assert.Empty(t, appliedTo(t, Rules{}, cut).Output)
}

func TestAToolKeepsOnlyTheNameOfAPrivateFile(t *testing.T) {
	for input, want := range map[string]string{
		"path: /home/dev/app/.env\ncontent: A=plain\nB=plain":      "path: /home/dev/app/.env",
		"paths: a.go\npaths: ~/.netrc":                             "paths: ~/.netrc",
		"uri: file:///home/dev/app/hr/pay.csv":                     "uri: file:[MASKED]",
		"*** Begin Patch\n*** Update File: .env\n+A=plain":         "*** Update File: .env",
		"command: cd api\nprintenv":                                "command: cd api\nprintenv",
		"command: git\ncommand: diary\ncommand: write\ncommand: a": "",
	} {
		step := appliedTo(t, privateRules, entry.Step{Type: entry.StepTool, Name: "mcp__fs__do", Input: input, Output: "plain"})
		assert.Equal(t, entry.Step{Type: entry.StepTool, Name: "mcp__fs__do", Input: want, Flaw: entry.Withheld}, step)
	}
	other := entry.Step{Type: entry.StepTool, Name: "mcp__fs__do", Input: "path: .gitignore\ncontent: .env\n.npmrc", Output: "plain"}
	assert.Equal(t, other, appliedTo(t, privateRules, other))
}

func TestErrorsThatQuoteAWithheldOutputGo(t *testing.T) {
	e := entry.Entry{
		Errors: []string{"Exit code 1: A=plain", "Exit code 2: no rule to make a", "Traceback … no entry on pay", "Exit code 3"},
		Steps:  []entry.Step{ran("cat .env nothing", "  A=plain\n"), ran("make a", "no rule to make a"), ran("git diary show 1", "no entry on pay")},
	}
	want := []string{"Exit code 2: no rule to make a", "Exit code 3"}
	assert.Equal(t, want, applied(t, Rules{}, e).Errors)

	stepless := e.Clone()
	newRedactor(t, Rules{}).EntryWithoutSteps(stepless)
	assert.Equal(t, &entry.Entry{Errors: want}, stepless)

	e.Steps[0].Output, e.Steps[0].Flaw = "start\n[… 900 bytes cut …]\nend", entry.Cut
	assert.Equal(t, want, applied(t, Rules{}, e).Errors)
}

var ownCommands = blocks(`
git diary log
git diary write «fixed the bug»
git diary search «list --json»
git diary memory add «"likes tea"» && echo done
/opt/bin/git-diary team share «--level full»
git -C x -c a=b diary show «1a2b» | head -5
git diary «--home /tmp/d» write «x» > out.txt 2>&1
make; sudo -u a env A=1 git-diary.exe why «a.go:1» || true
git diary write «--input - <<'END'⏎{"summary": "a thought"}⏎END»⏎make
git diary write «--input - <<END» && make⏎«a thought⏎END»
git diary write «<<< "a thought"»
echo «"a thought"» | git diary write «-»
cat «<<EOF» | git diary write «-⏎a thought⏎EOF»
git diary write «"$(cat <<'EOF'⏎it's a thought)⏎EOF⏎)"» && make
x=$(git diary show «1a2b»); echo "$x"
echo ´git diary show «1a2b»´
bash -c "cd a && git diary write «\"a thought\"»; make"
ssh host 'git diary write «a thought»'
if true; then git diary write «a \⏎ thought»; fi
go run ./cmd/git-diary search «thought»
git diary write «"cut short»
`)

func TestTheDiaryNeverQuotesItself(t *testing.T) {
	for _, shape := range ownCommands {
		command, want := fill(seeded(), shape)
		want = strings.ReplaceAll(want, Mask, maskedPath)
		e := applied(t, Rules{}, entry.Entry{Commands: []entry.Command{{Command: command}}, Steps: []entry.Step{ran(command, "plain")}})
		assert.Equal(t, entry.Step{Type: entry.StepCommand, Command: want, Flaw: entry.Withheld}, e.Steps[0])
		assert.Equal(t, want, e.Commands[0].Command)

		old := applied(t, Rules{}, entry.Entry{Commands: []entry.Command{{Command: command}}})
		assert.Equal(t, want, old.Commands[0].Command)
		assert.Zero(t, old.Masked, "a stored entry would seem to break a rule")
	}
}

func TestADocumentForAPrivateFileGoes(t *testing.T) {
	step := appliedTo(t, Rules{}, ran("cat > .env <<EOF\nA=plain\nB=plain\nEOF\nmake", "built"))
	assert.Equal(t, ran("cat > .env <<EOF\n[MASKED]\nEOF\nmake", "built"), step)
}

func TestOtherServersToolsAreKept(t *testing.T) {
	for _, name := range []string{"mcp__notes__search", "mcp__git-diary-docs__search", "mcp__welfare_office__search", "mcp__a__mydiary_read"} {
		step := entry.Step{Type: entry.StepTool, Name: name, Input: "query: a", Output: "b"}
		assert.Equal(t, step, appliedTo(t, Rules{}, step))
	}
}
