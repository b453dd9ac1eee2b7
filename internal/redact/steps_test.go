package redact

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
)

// applied masks an entry in the project ~/app, and checks that a second time changes nothing.
func applied(t *testing.T, rules Rules, e entry.Entry) *entry.Entry {
	t.Helper()
	rules.Home, rules.Own = "/home/dev", append(rules.Own, "/srv/diary")
	if e.Cwd == "" {
		e.Project, e.Cwd = "app", "~/app"
	}
	r, once := newRedactor(t, rules), e.Clone()
	require.True(t, r.Entry(once))
	twice := once.Clone()
	r.Entry(twice)
	assert.Equal(t, once, twice)
	return once
}

func appliedTo(t *testing.T, rules Rules, step entry.Step) entry.Step {
	t.Helper()
	return applied(t, rules, entry.Entry{Steps: []entry.Step{step}}).Steps[0]
}

func ran(command, output string) entry.Step {
	return entry.Step{Type: entry.StepCommand, Command: command, Output: output}
}

func edited(path, diff string) entry.Step {
	return entry.Step{Type: entry.StepEdit, Path: path, Diff: diff}
}

var diffShapes = blocks(`
@@ -0,0 +1,4 @@⏎+-----BEGIN RSA PRIV¦ATE KEY-----⏎+«‹b64›»⏎+«‹b64›»⏎+-----END RSA PRIV¦ATE KEY-----
@@ -1,4 +1,4 @@⏎ -----BEGIN PRIV¦ATE KEY-----⏎-«‹b64›»⏎+«‹b64›»⏎ «‹b64›»⏎ -----END PRIV¦ATE KEY-----
@@ -20,3 +20,3 @@⏎ «‹a64›»⏎-«‹a64›»⏎+«‹a64›»⏎ -----END PRIV¦ATE KEY-----
@@ -20,3 +20,4 @@⏎     "«‹a64›\n" +»⏎     «"‹a64›»\n" +⏎     "-----END PRIV¦ATE KEY-----\n"⏎+next()
@@ -1,2 +1,2 @@⏎ [db]⏎-pass¦word = «swordfish»⏎+pass¦word = «barracuda»
@@ -1,2 +1,4 @@⏎ db:⏎+  pass¦word: |⏎+    «swordfish»⏎   host: db
@@ -0,0 +1,4 @@⏎+kind: Sec¦ret⏎+data:⏎+  url: «YWRtaW4=»⏎+type: Opaque
@@ -1 +1 @@⏎-token: «‹a24›1»⏎\ No newline at end of file⏎+token: «‹a24›2»⏎\ No newline at end of file
@@ -3,2 +3,2 @@ API_KEY=«‹a24›»⏎-a⏎+b
@@ -1,2 +1,2 @@⏎ - name: DB_PASS¦WORD⏎-  value: «swordfish»⏎+  value: «barracuda»
`)

func TestADiffIsMaskedAsItsTwoSides(t *testing.T) {
	for _, shape := range diffShapes {
		diff, want := fill(seeded(), shape+"\n")
		step := appliedTo(t, Rules{}, edited("a.txt", diff))
		assert.Equal(t, want, step.Diff)
		assert.Equal(t, entry.Masked, step.Flaw, want)

		const heading = "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n"
		assert.Equal(t, heading+want+"done", appliedTo(t, Rules{}, ran("git diff", heading+diff+"done")).Output)
	}
}

func TestYourOwnRulesLeaveADiffItsSigns(t *testing.T) {
	const diff = "@@ -1,3 +1,3 @@\n first line\n-old line\n+new line\n last\n"
	for want, rules := range map[string]Rules{
		"@@ -1,3 +1,3 @@\n ****\n-old line\n+****\n last\n":               {Scrubbed: []Fingerprint{NewFingerprint("first line\nnew line")}},
		"@@ -1,3 +1,3 @@\n first line\n-****\n+new line\n ****\n":         {Scrubbed: []Fingerprint{NewFingerprint("old line\nlast")}},
		"@@ -1,3 +1,3 @@\n first line\n-****\n+****\n last\n":             {Scrubbed: []Fingerprint{NewFingerprint("-old line\n+new line")}},
		"@@ -1,3 +1,3 @@\n first line\n-old line\n+**** line\n last\n":    {Patterns: []string{`\S*new`}},
		"@@ -1,3 +1,3 @@\n first line\n-[REDACTED]\n+new line\n last\n":   {Words: []string{"old"}},
		"@@ -1,3 +1,3 @@\n [REDACTED]\n-old line\n+[REDACTED]\n last\n":   {Words: []string{"line new"}},
		"@@ -1,3 +1,3 @@\n first line\n-old line\n+new line\n [MASKED]\n": {Paths: []string{"last"}},
	} {
		nested := entry.Entry{Steps: []entry.Step{{Type: entry.StepAgent, Steps: []entry.Step{edited("a.txt", diff)}}}}
		r, e := newRedactor(t, rules), applied(t, rules, nested)
		assert.Equal(t, len(rules.Scrubbed) > 0, r.HoldsScrubbed(&nested), want)
		assert.False(t, r.HoldsScrubbed(e))
		assert.Equal(t, want, e.Steps[0].Steps[0].Diff)
		assert.Equal(t, entry.Masked, e.Steps[0].Steps[0].Flaw)
	}
}

func TestCodeInADiffSurvives(t *testing.T) {
	for _, line := range append(lines(`
password := r.FormValue("password")
token = lexer.next()
password string
	Password string ´json:"password"´
password: string;
token Token2
password = form.password
secret bytes32
RESET_PASSWORD = "reset_password"
accessToken: "accessToken",
PrivateKey: testRSA2048PrivateKey,
config.PrivateKey = testEd25519PrivateKey
url: https://x-access-token:${{ secrets.DEPLOY_TOKEN }}@github.com/${{ vars.REPO }}.git
const NO_ACCEPTABLE_AUTH = 0xff;
    "integrity": "sha512-‹b86›==",
golang.org/x/oauth2 v0.21.0 h1:‹b43›=
checksum = "‹h64›"
"node_modules/js-tokens": {
func TestPasswordResetToken2FA(t *testing.T) {
id: 3f2b8c1e-7a4d-4e9b-b6c2-‹h12›
`), "") {
		line, _ = fill(seeded(), line)
		step := edited("a.go", "@@ -1,2 +1,2 @@\n "+line+"\n-"+line+"\n+"+line+"\n")
		assert.Equal(t, step, appliedTo(t, Rules{}, step))
	}
}

var listedShapes = blocks(`
config.ini:3:pass¦word = «swordfish»
conf/db.ini:pass¦word = «swordfish»
conf/db.ini-2-pass¦word = «swordfish»
12:pass¦word = «swordfish»
     3	pass¦word = «swordfish»
     3→pass¦word = «swordfish»
db-1  | pass¦word = «swordfish»
     1	pass¦word: |⏎     2	  «swordfish»⏎     3	host: db
     1	kind: Sec¦ret⏎     2	data:⏎     3	  url: «YWRtaW4=»
a.yml:7:  - name: DB_PASS¦WORD⏎a.yml-8-    value: «swordfish»
    26	«‹a64›»⏎    27	«‹a64›»⏎    28	-----END PRIV¦ATE KEY-----
k.txt:1:-----BEGIN PRIV¦ATE KEY-----⏎k.txt-2-«‹a64›»⏎k.txt-3-«‹a64›»
-«‹a64›»⏎-«‹a64›»⏎------END PRIV¦ATE KEY-----
built⏎[… 900 bytes cut …]⏎«‹b64›⏎‹b64›»⏎-----END PRIV¦ATE KEY-----
-----BEGIN PRIV¦ATE KEY-----⏎«‹b64›⏎‹b64›»⏎[… 900 bytes cut …]⏎ok
«MII¦EvQIBADANBgkqhkiG9w0BAQEFAASC‹b32›⏎‹b64›»
«MII¦EowIBAAKCAQEA‹b48›»
«b3Bl¦bnNzaC1rZXktdjEAAAAABG5vbmU‹b40›⏎‹b70›»
client-key-data: «LS0t¦LS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQo‹b60›»
pem: «LS0t¦LS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk‹b60›»
//registry.npmjs.org/:_auth¦Token=«‹a24›»
npmAuth¦Token: «‹a24›»
"auth": "«Ym9iOmh1bnRlcjJodW50ZXIy»"
> Authorization: Bearer «‹a24›»⏎< Set-Cookie: sid=«‹a24›»; Path=/
> Proxy-Authorization: Basic «Ym9iOmh1bnRlcg==»
headers=map[Authorization:[Bearer «‹a24›»] X-Api-Key:[«7‹a24›»] Cookie:[sid=«‹a24›»]]
{"Authorization":["Basic «Ym9iOmh1bnRlcg==»"],"Cookie":["sid=«‹a24›»"]}
{'x-api-key': '«‹a24›»', 'host': 'a'}
{"level":"info","body":"{\"pass¦word\":\"«swordfish»\"}"}
origin	https:¦//bob:«‹a20›»@example.com/a.git (fetch)
spring.datasource.pass¦word=«swordfish»
<add key="Api¦Key" value="«‹a24›»" />
<key>API_KEY</key>⏎<string>«‹a24›»</string>
define('DB_PASS¦WORD', '«swordfish»');
ENV API_TOKEN «‹a24›»
      DB_PASS¦WORD:  «swordfish»
const apiKey =⏎  "«‹a32›»";
{Host:db Pass¦word:«Xk9mP2qz» Port:5432}
{"key": "API_TOKEN", "value": "«‹a24›»"}
{"ParameterKey": "DBPass¦word", "ParameterValue": "«swordfish»"}
variable "db_pass¦word" {⏎  default = "«swordfish»"⏎}
os.getenv("DB_PASS¦WORD", "«Xk9mP2qz»")
`)

func TestSecretsInOutput(t *testing.T) {
	for _, shape := range listedShapes {
		output, want := fill(seeded(), shape)
		assert.Equal(t, want, appliedTo(t, Rules{}, ran("make", output)).Output)
		assert.Equal(t, want, appliedTo(t, Rules{}, entry.Step{Type: entry.StepTool, Input: output}).Input)
	}
}

func TestASecretThatIsNamedOnceIsMaskedWhereItStandsBare(t *testing.T) {
	secret, _ := fill(seeded(), "7‹a19›")
	for _, source := range []entry.Step{
		ran("cat config.yml", "api_key: "+secret),
		ran("cat .env", "SIGNER="+secret),
		ran("gh auth token", secret),
		ran("grep -r SIGNER .", "./.env:SIGNER="+secret),
		ran("echo SIGNER="+secret+" >> .env", ""),
		edited(".env", "@@ -0,0 +1 @@\n+SIGNER="+secret+"\n"),
	} {
		e := applied(t, Rules{}, entry.Entry{
			Replies: []string{"It is " + secret + "."},
			Steps:   []entry.Step{ran("login "+secret, "sent "+secret), source, edited("a.go", "@@ -0,0 +1 @@\n+use("+secret+")\n")},
		})
		assert.NotContains(t, fmt.Sprint(e), secret, source.Command)
		assert.Equal(t, []string{"It is ****."}, e.Replies)
		assert.Equal(t, entry.Masked, e.Steps[2].Flaw)
	}
}

func TestAWeakPasswordStaysWhereItIsAWord(t *testing.T) {
	const reply = "Started postgres for shop2025, with xhunter22."
	e := applied(t, Rules{}, entry.Entry{
		Project: "shop2025", Cwd: "~/shop2025", Replies: []string{reply, "Try hunter2."},
		Steps: []entry.Step{ran("cat a.yml", "DB_PASSWORD=postgres\nROOT_PASSWORD=shop2025\nMY_PASSWORD=hunter2")},
	})
	assert.Equal(t, []string{reply, "Try ****."}, e.Replies)
}

func TestATextThatAStepRepeatsCountsOnce(t *testing.T) {
	const prompt, command = "ACME-1 please", "run ACME-2"
	e := applied(t, Rules{Patterns: []string{`ACME-\d`}}, entry.Entry{
		Prompts: []string{prompt}, Commands: []entry.Command{{Command: command}},
		Steps: []entry.Step{{Type: entry.StepPrompt, Text: prompt}, {Type: entry.StepQuestion, Answer: prompt}, ran(command, "ACME-3")},
	})
	assert.Equal(t, []string{e.Steps[0].Text, e.Steps[1].Answer}, []string{e.Prompts[0], e.Prompts[0]})
	assert.Equal(t, ran(e.Commands[0].Command, Mask), e.Steps[2])
	assert.Equal(t, 3, e.Masked)
}

func TestSkipModeDropsTheStepsThatAloneHoldAWord(t *testing.T) {
	rules := Rules{Words: []string{"falcon"}, SkipOnWord: true}
	e := entry.Entry{Prompts: []string{"look"}, Steps: []entry.Step{{Type: entry.StepAgent, Steps: []entry.Step{ran("ls", "Falcon.txt")}}}}
	assert.False(t, newRedactor(t, rules).SkipsEntry(&e))
	kept := applied(t, rules, e)
	assert.Equal(t, []string{"look"}, kept.Prompts)
	assert.Empty(t, kept.Steps)
	assert.Positive(t, kept.Masked, "a stored entry is rewritten only if this grows")

	e.Steps[0].Steps[0].Output = "eagle.txt"
	assert.Equal(t, e.Steps, applied(t, rules, e).Steps)
}

func TestSplicedStepsAreMaskedOnce(t *testing.T) {
	rng := seeded()
	splice := func(shapes ...[]string) string {
		var text strings.Builder
		for range 1 + rng.IntN(3) {
			list := shapes[rng.IntN(len(shapes))]
			piece, _ := fill(rng, list[rng.IntN(len(list))])
			cut := rng.IntN(len(piece))
			text.WriteString([]string{piece + "\n", piece + " ", piece[:cut], piece[cut:]}[rng.IntN(4)])
		}
		return text.String()
	}
	for range 3000 {
		command := splice(printingCommands, quietCommands, ownCommands, fedShapes)
		output := splice(diffShapes, listedShapes, sectionShapes)
		applied(t, everyKindOfRule(), entry.Entry{Commands: []entry.Command{{Command: command}}, Steps: []entry.Step{ran(command, output)}})
		if t.Failed() {
			t.Fatalf("%q printed %q", command, output)
		}
	}
}
