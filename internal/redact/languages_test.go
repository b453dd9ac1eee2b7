package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/entry"
)

var foreignShapes = lines(`
Passwort: «hunter2»
Kennwort: «Sonnenblume»
Datenbankpasswort = "«zwei Worte»"
DB_PASSWORT=«geheim»
SENHA_BANCO=«hunter2»
{"contraseña": "«girasol»"}
CONTRASEÑA=«añejo»
<wachtwoord>«zonnebloem»</wachtwoord>
app --senha «girassol»
**Hasło:** «zażółć»
Mot de passe : «été2024!»
Şifre: «güneş123»
ŞİFRE: «123456»
Пароль: «солнышко»
ПАРОЛЬ=«Солнце»
логин: bob, пароль: «солнце77», порт: 22
Das Passwort für die Datenbank lautet «Größe99».
la contraseña del servidor es "«girasol»"
le mot de passe est «hunter2», merci
a senha é «123456»
пароль от базы — «Привет2024»
войди с паролем «hunter2»
moje hasło to «hunter2»
şifrem «hunter2»
كلمة المرور هي «hunter2»
كلمة السر: «مرحبا123»
mật khẩu là «hunter2»
Passwort für admin: «hunter2»
Passwort (Test): «hunter2»
Пароль для входа «Zr4kWq8nTb»
Пароль к базе: «солнышко»
пароль - «qwerty»
hasłem jest «hunter2»
Passwort: „«zwei Worte»“
รหัสผ่านคือ «hunter2»
비밀번호(임시): «hunter2»
密码（测试）：«hunter2»
密码：«abc123»回头再改
パスワードは、«hunter2» です
パスワード【«hunter2»】
DB_PASS¦WORD=«hunter✨22»
hasło: «„hunter2»”
DB_PASS¦WORD=«abc가나다12»
密码：«芝麻开门»
密码是«hunter2»，请登录
数据库密码改成«hunter2»然后重启
密码为«芝麻123»。
密码«123456»
パスワードは«さくら2024»です
パスワードは「«ひみつ»」です
パスワード＝«ｈｕｎｔｅｒ２»
비밀번호: «사랑해»
비밀번호는 «사랑해1234»입니다
비번은 «ab한글12»이고 포트는 22
password는 «hunter2»입니다
password 是 «hunter2»
das password ist «hunter2»
密钥：«7‹a24›»
токен: «7‹a24›»
pass¦word: «пароль123» for now
pass¦word = «пароль»
pass¦word: «abc한글»
DB_PASS¦WORD=«ab€cd密码12»
DB_PASS¦WORD=«我的密码»
client_secret: «тайна»
the pass¦word is «Привет2024»
app --pass¦word «пароль»
mysql -p«비밀123» app
curl -u bob:«密码123» example.com
echo «密码» | sudo -S ls
`)

var foreignProse = lines(`
Das Passwort ist falsch.
Passwort: ungültig
Passwort: mindestens acht Zeichen
Das Passwort ist 12-stellig und steht in config2.yaml
Das Passwort ist SHA-256-gehasht
Passwort vergessen? Siehe Ticket ABC-1234
Passwortfeld: input2name
La contraseña es obligatoria
Contraseña: requerida
palabra clave: girasol
Le mot de passe est stocké dans bcrypt2
Mot de passe : obligatoire
ele desenha: figura12
senha = input("Senha: ")
senha: string;
SENHA=$SENHA
senha_min=8
Пароль: неверный
пароль должен содержать 8 символов
Смена пароля: готово
şifreleme: AES256GCM
Hasło jest za krótkie
كلمة المرور غير صحيحة
пароль 2024 года
Passwort ändern: Einstellungen
密码：至少8位
Anmeldung mit Passwort fehlgeschlagen.
パスワードのMD5計算
  -W, --password    αίτηση κωδικού
  -p, --password ПАРОЛЬ
密码：不能为空
密码是8位以上的数字
密码是用sha256加密的
密码错误返回401
密码是否正确返回401
密码学：椭圆曲线
パスワードは8文字以上です
パスワードは最低12文字です
パスワード：必須
パスワードを入力してください
비밀번호는 8자리이상이어야 합니다
비밀번호: 필수입니다
비밀번호를 bcrypt로 해시합니다
암호화 AES256GCM
password: 비밀번호를 입력하세요
password: string类型
password 3次错误后锁定
token은 2024년에 만료
токен: идентификатор
`)

func TestPasswordsInOtherLanguagesAreMasked(t *testing.T) {
	checkShapes(t, foreignShapes, "…", "first line\n…\nlast line", "first\r\n…\r\nlast")
	checkShapes(t, []string{"mot de passe\u00a0:\u00a0«hunter2»", "パスワード：\u3000«hunter2»\u3000次"}, "…")

	e := entry.Entry{Fields: map[string]any{"Passwort": "geheim", "DB 비밀번호": "사랑해", "Passwortfeld": "oben"}}
	newRedactor(t, Rules{}).Entry(&e)
	assert.Equal(t, map[string]any{"Passwort": Mask, "DB 비밀번호": Mask, "Passwortfeld": "oben"}, e.Fields)
}

func TestProseInOtherLanguagesSurvives(t *testing.T) {
	checkShapes(t, foreignProse, "…", "first line\n…\nlast line")
}
