package redact

import (
	"strings"
	"testing"
)

// In these shapes, "⏎" is a line break.
func blocks(list string) []string {
	shapes := lines(list)
	for i := range shapes {
		shapes[i] = strings.ReplaceAll(shapes[i], "⏎", "\n")
	}
	return shapes
}

var outputShapes = blocks(`
"Env": [⏎  "POSTGRES_PASS¦WORD=«swordfish»",⏎  "PATH=/usr/bin"⏎]
declare -x DB_PASS¦WORD="«swordfish»"
DB_PASS¦WORD=«two plain words»⏎HOME=/root
REDISCLI_AUTH=«hunter2»
SSHPASS=«swordfish»
machine example.com login bob pass¦word «swordfish»
machine example.com⏎  login bob⏎  pass¦word «swordfish»
db.example.com:5432:app:bob:«swordfish»
*:*:*:postgres:«sword\:fish»
//npm.example.com/:_pass¦word=«‹a22›==»
_auth=«Ym9iOmh1bnRlcg==»
root:«$6$‹a16›$‹a86›»:19000:0:99999:7:::
bob:«$2y$10$‹a53›»
bob:«$apr1$‹a8›$‹a22›»
requirepass «swordfish»
masterauth «hunter2»
PresharedKey = «‹b43›=»
psk=«swordfish»
"SecretAccessKey": "«‹b40›»",
"SecretString": "«swordfish»",
"Name": "/app/db",⏎"Type": "SecureString",⏎"Value": "«swordfish»",
"keyName": "key1",⏎"permissions": "FULL",⏎"value": "«‹b86›==»"
"primaryKey": "«‹b43›=»",
{⏎  "data": {⏎    "url": "«‹a30›==»",⏎    "user": "«YWRtaW4=»"⏎  },⏎  "kind": "Sec¦ret",⏎  "metadata": {"name": "db"}⏎}
{"data":{"url":"«‹a30›==»"},"kind":"Sec¦ret"}
Unseal Key 1: «‹b44›»
Key         Value⏎---         -----⏎pass¦word    «swordfish»⏎username    bob
secret_id             «3f2b8c1e-7a4d-4e9b-b6c2-‹h12›»
│ DB_PASS¦WORD │ «swordfish» │
pass¦word | «hunter2»
 name | pass¦word | role⏎------+----------+-----⏎ bob  | «hunter»   | admin⏎ amy  | «Xk9#mP2q» | user⏎(2 rows)
+------+---------+⏎| user | api_key |⏎+------+---------+⏎| bob  | «7‹a20›» |⏎+------+---------+
USER   PASS¦WORD   ROLE⏎bob    «hunter2»    admin⏎amy    «Xk9#mP2q»   user
user,pass¦word,role⏎bob,«hunter2»,admin⏎amy,«Xk9#mP2q»,user
GENERATED ROOT PASS¦WORD: «‹a32›»
Using generated security pass¦word: «3f2b8c1e-7a4d-4e9b-b6c2-‹h12›»
A temporary pass¦word is generated for root@localhost: «q;Xk9(mP2<q»
Please use the following pass¦word to proceed to installation:⏎⏎«‹h32›»⏎⏎This may also be found at: /var/a
Pass¦word for the elastic user (reset with ´bin/reset -u elastic´):⏎  «‹a10›7*‹a9›»
The generated pass¦word for the elastic built-in superuser is : «7‹a19›»
Pass¦word for 'https://bob@example.com': «hunter2»
Your new API key:⏎⏎    «7‹a31›»
Admin pass¦word (save it): «hunter2»
pass¦word -> «hunter2»
pass¦word ........ «hunter2»
`)

var harmlessOutput = blocks(`
main.go:12:5:error:undefined
12:30:45:123:started
fe80:1234:0:0:1
2001:4860:abcd:ef01:beef
root:x:0:0:root:/root:/bin/bash
NAME   TYPE     DATA   AGE⏎db     Opaque   2      5d12h
NAME   SECRET       AGE⏎web    web-tls-v2   5d
| Field | Password | Notes |⏎|---|---|---|⏎| login | required | none |
| password | varchar(255) | NO |
 password | character varying(255) | not null
| Token | Meaning |⏎|---|---|⏎| utf8mb4 | a charset |
  'password',⏎  'decode_base64',
lib/token,size⏎a.py,7‹a20›
chdir($pwd) || die
Cryptography_HAS_PSK_TLSv1_3: cryptography_has_psk_tlsv13,
zstyle ':completion:*:complete:ssh:*:hosts' hosts
syn keyword  service  kpasswd⏎syn keyword  service  krb524
STATUS_ENCLAVE_FAILURE Status = 0xC000048F
die "cannot enter $pwd: $!\n";
sha256=‹a9›-mDPTT7‹a20›
name,password,role⏎that is the header
Enter password:⏎ERROR 1045 (28000): Access denied
[sudo] password for bob:⏎Sorry, try again.
password:⏎  minLength: 12
Changed the password check in:⏎internal/auth2/check.go
Fixed the token refresh in commit:⏎‹h40›
password:  12 bytes
password    required    pam_unix.so
password authentication failed for user "bob"
the password reset fails with: ECONNRESET2
DB_PASSWORD=$NEW make test
"primaryKey": "user_id",
"Type": "String",⏎"Value": "eu-west-1",
{"data":{"url":"example"},"kind":"ConfigMap"}
`)

func TestSecretsInCommandOutputAreMasked(t *testing.T) {
	checkShapes(t, outputShapes, "…", "first line\n…\n\nlast line")
}

func TestHarmlessOutputSurvives(t *testing.T) {
	checkShapes(t, harmlessOutput, "…", "first line\n…\nlast line")
}
