package redact

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	digits  = "0123456789"
	hex     = digits + "abcdef"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnum   = letters + digits
)

var alphabets = map[byte]string{
	'a': alnum, 'b': alnum + "+/", 'd': digits, 'h': hex, 'l': letters, 'u': "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 'w': alnum + "-_",
}

func seeded() *rand.Rand { return seededBy(1) }

func seededBy(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 2)) }

func draw(rng *rand.Rand, alphabet string, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(out)
}

// fill turns a shape into a text and its masked form. In a shape, «…» is what
// must be masked and ‹a20› is 20 random characters of alphabet a. A "¦" is
// dropped: it keeps scanners from taking this source for a leak.
func fill(rng *rand.Rand, shape string) (text, masked string) {
	shape = strings.ReplaceAll(shape, "¦", "")
	for {
		before, rest, ok := strings.Cut(shape, "‹")
		if !ok {
			break
		}
		slot, after, _ := strings.Cut(rest, "›")
		n := 0
		for _, c := range slot[1:] {
			n = 10*n + int(c-'0')
		}
		shape = before + draw(rng, alphabets[slot[0]], n) + after
	}
	for {
		before, rest, ok := strings.Cut(shape, "«")
		if text, masked = text+before, masked+before; !ok {
			return text, masked
		}
		secret, after, _ := strings.Cut(rest, "»")
		text, masked, shape = text+secret, masked+Mask, after
	}
}

func newRedactor(t testing.TB, rules Rules) *Redactor {
	t.Helper()
	r, err := New(rules)
	require.NoError(t, err)
	return r
}

// checkShapes tries each shape with many draws, in each of the frames.
func checkShapes(t *testing.T, shapes []string, frames ...string) {
	t.Helper()
	r := newRedactor(t, Rules{})
	for _, shape := range shapes {
		rng := seeded()
		for i := range 200 {
			text, want := fill(rng, strings.Replace(frames[i%len(frames)], "…", shape, 1))
			got, count := r.Text(text)
			if !assert.Equal(t, want, got, "masking %q", text) {
				break
			}
			again, recount := r.Text(got)
			if !assert.Equal(t, strings.Count(shape, "«"), count, text) || !assert.Equal(t, got, again) || !assert.Zero(t, recount) {
				break
			}
		}
	}
}

func lines(list string) []string {
	return strings.Split(strings.NewReplacer("´", "`").Replace(strings.TrimSpace(list)), "\n")
}

var tokenShapes = lines(`
«AK¦IA‹u16›»
«gh¦p_‹a36›»
«gh¦o_‹a40›»
«github¦_pat_‹a22›_‹a59›»
«gl¦pat-‹a20›»
«sk¦-‹a48›»
«sk¦-‹a20›»
«sk¦-‹h32›»
«sk¦-ant-api03-‹w93›AA»
«sk¦-ant-oat01-‹w40›»
«sk¦-proj-‹w100›»
«sk¦_live_‹a24›»
«wh¦sec_‹a32›»
«xo¦xb-‹d10›-‹d13›-‹a24›»
«AI¦za‹w35›»
«nt¦n_‹d11›‹a35›»
«np¦m_‹a36›»
«h¦f_‹l34›»
«gs¦k_‹a52›»
«S¦G.‹w22›.‹w43›»
«ya¦29.‹w120›»
«da¦pi‹h32›»
«do¦p_v1_‹h64›»
«pu¦l-‹h40›»
«‹d10›:A¦A‹w33›»
«ey¦JhbGciOiJIUzI1NiJ9.ey¦JzdWIiOiIxMjM0NTY3ODkwIn0.‹w43›»
postgres:¦//app:«‹a16›»@db.example.com/app
redis:¦//:«‹a12›»@cache:6379
mongodb+srv:¦//u:«p@ss‹a6›»@cluster0.example.net/db
https:¦//«‹h40›»@github.com/a/b.git
root:«‹a12›»@tcp(db:3306)/app
Authorization: Bearer «‹h40›»
Authorization: Basic «‹a22›==»
Bearer «‹a32›»
DB_PASS¦WORD=«‹a14›»
pass¦word=«‹a14›»
AWS_SECRET_ACCESS_KEY=«‹b40›»
aws_secret_access_key = «‹b40›»
--pass¦word «‹a14›»
--token=«‹a20›»
"api_key": "«‹h32›»"
X-Api-Key: «‹h32›»
curl -u ad¦min:«‹a16›» example.com
`)

func TestTokensAreMaskedWhereverTheyStand(t *testing.T) {
	checkShapes(t, tokenShapes, "…", "use … for now", "it is (…).", "`…`", "a\r\n…\r\nb", "키는 … 입니다", "go test ./... …")
}

var lineShapes = lines(`
{"pass¦word": "«hunter2»"}
{"user":"bob","pass¦word":"«swordfish»","port":5432}
{\"pass¦word\":\"«hunter2»\",\"a\":1}
{'client_secret': '«‹a24›»'}
pass¦word="«two words»" next
pass¦word='«it is a long one»'
pass¦word = "«say \"hi\" now»"
pass¦word: «hunter2»
pass¦word: «swordfish»
pass¦word: «correct horse battery staple»
  db_pass¦word: «S3cr3t!x» # rotate
pass¦wd=«abc»
p¦wd=«hunter2»
secret=«shh»
token=«abc123»
token: «abc123def»
apikey: «‹a20›»
API key: «‹a20›»
**Pass¦word:** «Tr0ub4dor&3»
export GITHUB_TOKEN=«‹h40›» && make
export API_KEY="«‹a20›»"
PGPASS¦WORD=«postgres» psql -h db
MYSQL_ROOT_PASS¦WORD: «root»
SECRET_KEY = '«django-insecure-‹a20›#@!(x»'
ENV API_TOKEN «‹a24›»
TOKEN=${TOKEN:-«‹a20›»}
const apiKey = "«‹a20›»";
token := "«‹a20›»"
pass¦word: str = "«hunter2»"
config["pass¦word"] = "«hunter2»"
:pass¦word => "«hunter2»",
os.getenv("DB_PASS¦WORD", "«hunter2»")
user.setPass¦word("«hunter2»")
<pass¦word>«hunter2»</pass¦word>
<add key="ApiKey" value="«‹a20›»" />
Server=db;User Id=sa;Pass¦word=«Pa55w0rd!»;Database=app
AccountName=x;Account¦Key=«‹b86›==»;EndpointSuffix=core.windows.net
//registry.example.com/:_auth¦Token=«‹a36›»
https://example.com/cb?access_token=«‹a30›»&state=1
https://example.com/v1?key=«‹a32›»&q=go
https://b.example.com/o?X-Amz-Signature=«‹h64›»&x=1
https://x.example.net/a?sv=2020&sig=«‹a40›%3D»
postgres:¦//u:«pw»@db
https:¦//oauth2:«‹a20›»@gitlab.com/a/b
https://hooks.sl¦ack.com/services/«T01234567/B0123456789/‹a24›»
https://disc¦ord.com/api/webhooks/«‹d18›/‹w68›»
curl -H "Authorization: token «‹h40›»" https://example.com
curl -H 'x-api-key: «‹a32›»' https://example.com
curl -sS --user "bob:«two words»" https://example.com
curl -fsSLu bob:«hunter2» https://example.com
Cookie: session=«‹a24›»; csrf=«‹h16›»
mysql -u root -p«hunter2» app
sshpass -p «hunter2» ssh -p 22 host
docker login -u bob -p «hunter2» registry.example.com
redis-cli -a «hunter2» ping
app --pass¦word «x»
app --pass¦word "«two words»" --verbose
app --api-key «‹h32›»
echo «hunter2» | sudo -S ls
echo -n "«two words»"|docker login --pass¦word-stdin
aws configure set aws_secret_access_key «‹b40›»
CREATE USER bob IDENTIFIED BY '«hunter»';
ALTER ROLE bob WITH PASS¦WORD '«hunter»';
machine example.com login bob pass¦word «hunter2»
my pass¦word is «hunter2», thanks
the pass¦word for the staging db is «Xk9#mP2q»
here is the api key «‹a12›7‹a20›»
비밀번호는 «hunter2!»입니다
log in with user: bob pass¦word: «swordfish» please
pass¦word = «swordfish»
pass¦word = «hunter2»
PASS¦WORD = «hunter2»
pass¦word : «hunter2»
secret: «mysecretvalue»
secret = «‹a20›»
api_key = «‹a20›»
api-key: «abcdef»
set api_key=«abc» in it
use token: «‹a20›» for it
use api_key: «‹h32›» for it
access_token: «3f2b8c1e-7a4d-4e9b-b6c2-‹h12›»
pass¦word=«blue.horse»
DB_PASS=«hunter2»
DB_PASS¦WORD=«p@$$w0rd!#»
DB_PASS¦WORD=«‹a6›(‹a6›7»
DB_PASS¦WORD=«‹a6›.‹a6›»
DB_PASS¦WORD=«비밀번호123»
DB_PASS¦WORD='«$ecr3t!»'
DB_PASS¦WORD=«123»
PASS¦WORD=«secret»
pass¦word=«secret»
pass¦word: «secret»
{"pass¦word": "«secret»"}
{"pass¦word": «123456»}
ENCRYPTION_KEY=«‹h64›»
STRIPE_KEY=«‹a24›»
PRIVATE_KEY=«0x‹h64›»
SENTRY_DSN=https:¦//«‹h32›»@o1.ingest.sentry.io/42
spring.datasource.pass¦word=«hunter2»
java -Ddb.pass¦word=«hunter2» -jar app.jar
docker run -e POSTGRES_PASS¦WORD=«hunter2» postgres
kubectl create secret generic db --from-literal=pass¦word=«hunter2»
$env:API_KEY = "«‹a20›»"
$pass¦word = '«hunter2»';
define('DB_PASS¦WORD', '«hunter2»');
#define API_KEY "«‹a20›»"
["app", "--pass¦word", "«hunter2»"]
{"auths":{"r":{"auth":"«‹a30›==»"}}}
client-key-data: «‹b200›»
PRIVATE-TOKEN: «‹a20›»
curl -d 'user=bob&pass¦word=«hunter2»&next=1' example.com
jdbc:mysql://db/app?user=root&pass¦word=«hunter2»
amqp:¦//guest:«guest»@mq:5672/
postgres:¦//app:«p#s/s?w»@db/app
postgres:¦//app:«12345»@db/app
smtp:¦//me@example.com:«hunter2»@mail.example.com
openssl enc -aes-256-cbc -k «hunter2» -in a
openssl rsa -passin pass:«hunter2» -in a
htpasswd -b .htpasswd bob «hunter2»
requests.get(url, auth=("bob", "«hunter2»"))
| pass¦word | «Xk9#mP2q» |
Authorization: Bearer «abcdef»
authorization: bearer «‹a20›»
«sk¦-abcdefghijklmnopqrstuvwxyz»
«gh¦p_abcdefghijklmnopqrstuvwxyz0123456789»
«AK¦IAIOSFODNN7EXAMPLE»
«AI¦zaSy‹l33›»
**** **** **** and pass¦word=«hunter2»
pass¦word=«****hunter2»
\n«gh¦p_‹a36›»\n
GH_«gh¦p_‹a36›»
키는«gh¦p_‹a36›»입니다
`)

func TestSecretsAreMaskedAndTheirSurroundingsKept(t *testing.T) {
	checkShapes(t, lineShapes, "…", "first line\n…\nlast line", "first\r\n…\r\nlast")
}

const begin, end = "-----BEGIN RSA PRIV¦ATE KEY-----", "-----END RSA PRIV¦ATE KEY-----"

var blockShapes = []string{
	begin + "\n«‹b64›\n‹b64›\n‹a10›==»\n" + end,
	begin + "\r\n«Proc-Type: 4,ENCRYPTED\r\n\r\n‹b64›»\r\n" + end,
	begin + "\n«‹b64›\n‹b64›»\n\nwhy does it fail?",
	"the tail:\n«‹b64›\n‹b64›»\n" + end,
	`"private_key": "` + begin + `«\n‹b64›\n‹b64›\n»` + end + `\n"`,
	"-----BEGIN PGP PRIV¦ATE KEY BLOCK-----\n\n«‹b64›\n=‹a4›»\n-----END PGP PRIV¦ATE KEY BLOCK-----",
	"pass¦word: |\n  «first line\n  second line»\nport: 1",
	"- name: DB_PASS¦WORD\n  value: «hunter2»",
	"kind: Sec¦ret\nmetadata:\n  name: db\ndata:\n  url: «‹a30›==»\n  user: «YWRtaW4=»",
	"curl https://example.com \\\n  -u bob:«hunter2» \\\n  -v",
}

func TestSecretsOnSeveralLinesAreMasked(t *testing.T) {
	checkShapes(t, blockShapes, "…", "first line\n…\nThat is all")
}

var lookAlikes = lines(`
commit ‹h40›
sha256:‹h64›
sha512-‹a86›==
"integrity": "sha512-‹b86›=="
golang.org/x/oauth2 v0.1.0 h1:‹b43›=
id 3f2b8c1e-7a4d-4e9b-b6c2-‹h12›
toolu_01‹a22›
src/components/UserProfile/Avatar_‹h8›.tsx
task-‹h24›
token = lexer.next_‹h8›()
token = lexer.next()
token := p.peek()
API_KEY=$KEY_‹u8›
API_KEY=$VAR
API_KEY="${API_KEY}"
PASSWORD=$(cat /run/secrets/db)
token: ${{ secrets.GITHUB_TOKEN }}
password: {{ vault_password }}
the bearer of_‹h8› news
the bearer of bad news
Bearer authentication is used
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
"Authorization": "Bearer " + token
max_token: 500
max_tokens=4096
input_tokens: 123456
API_KEY=your-api-key-here
API_KEY=<your key>
OPENAI_API_KEY=sk-...
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
password = os.environ["DB_PASSWORD"]
apiKey: process.env.API_KEY,
password: string;
connect(password=password, user=user)
self.token = token
secret = None
password = input("Password: ")
if password == "" {
Password: cfg.Password,
the password is incorrect
reset the password and try again
fix the token refresh in ‹h7›
fix auth: ‹h40›
docker login --password-stdin
use the --password flag
docker run -p 8080:80 -u 1000:1000 app
mkdir -p internal/auth
mysql -u root -p app
git@github.com:acme/app.git
ssh://git@example.com:22/acme/app.git
http://localhost:3000/@vite/client
postgres://user:${DB_PASSWORD}@db/app
password_file: /run/secrets/db
PWD=/home/dev/app
cache_key = "user:42:profile"
sk-learn-compatible-estimators
npm_config_registry
--- PASS: TestLogin (0.01s)
/etc/passwd: permission denied
-----BEGIN PUBLIC KEY-----
id-token: write
the password "" is empty
curl -u bob: example.com
password=cfg.password
DB_PASSWORD=changeme
{"token": "if"}
connect(password=secret)
| password | string | required |
htpasswd -c .htpasswd bob
openssl req -new -key server.key -out a.csr
sign --private-key rsa.pem
passwd = HTTPPasswordMgr()
SET_PASSWORD = 0xf1
func logon(password *uint16, kind uint32)
:param password: Unicode text.
function login(user: string, password: Secret) {
const token = await getToken();
const password = req.body.password;
token = tokens[i]
token: Optional[str] = None
api_key=api_key,
api_key = settings.API_KEY
secretName: tls-cert
"token_type": "Bearer"
"js-tokens": "^4.0.0",
"csrf-token": "1.2.3",
<input type="password" name="password">
fix(auth): refresh the token
feat(token): add rotation
password: too short
the secret: nobody reads docs
git checkout feature/api-key-rotation-2024
cache key: ‹h64›
idempotency_key: "3f2b8c1e-7a4d-4e9b-b6c2-‹h12›"
pytest tests/test_auth.py::test_token_refresh
internal/auth/token.go:42: undefined: Parse
grep -rn "password=" .
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5‹b48› dev@laptop
image: ghcr.io/acme/api@sha256:‹h64›
https://github.com/acme/api/commit/‹h40›
https://example.com:8443/users/@me
msg_01‹a22›

`)

func TestASecretAtTheEndOfAHugeTextIsMasked(t *testing.T) {
	const sentence = "the token parser reads a key from https://example.com/api, "
	filler := strings.Repeat(sentence, 50<<20/len(sentence))
	secret, _ := fill(seeded(), "gh¦p_‹a36›")
	masked, count := newRedactor(t, Rules{}).Text(filler + secret)
	assert.Equal(t, 1, count)
	assert.Equal(t, Mask, masked[len(filler):])
}

func TestLookAlikesSurvive(t *testing.T) {
	checkShapes(t, lookAlikes, "…", "first line\n…\nlast line", "… and then some words")
}
