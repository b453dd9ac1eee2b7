package redact

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// labelLists are the names of secrets in other languages than English. A "_" stands for
// any way to join two words. Those that are everyday words too promise less.
var labelLists = map[nameKind]string{
	passwordName: `passwort kennwort wachtwoord contraseña contrasena contrasenya senha palavra_passe mot_de_passe
		hasło hasłem haslo heslo geslo lozinka jelszó lösenord losenord passord adgangskode kodeord salasana slaptažodis
		şifre sifre parolă kata_sandi kata_laluan mật_khẩu пароль паролем пароля парола лозинка κωδικός_πρόσβασης
		كلمة_المرور كلمة_السر كلمة_مرور رمز_عبور گذرواژه סיסמה סיסמא पासवर्ड পাসওয়ার্ড รหัสผ่าน
		비밀번호 비밀_번호 패스워드 비번 암호 密码 密碼 口令 パスワード パスフレーズ 暗証番号`,
	looseName:   "parola clave mdp κωδικός",
	maybeSecret: "schlüssel secreto segredo clé chave токен ключ секрет 토큰 시크릿 密钥 秘钥 密鑰 金鑰 令牌 トークン シークレット apiキー api_키",
}

// labels holds each spelling in lower case.
var labels = sync.OnceValue(func() map[string]nameKind {
	kinds := map[string]nameKind{}
	for kind, list := range labelLists {
		for label := range strings.FieldsSeq(list) {
			for _, joint := range [...]string{" ", "_", "-", ""} {
				kinds[strings.ReplaceAll(label, "_", joint)] = kind
			}
		}
	}
	return kinds
})

// labelKeywords spells out the cases that the index does not fold.
func labelKeywords() []string {
	keywords := []string{"Şİfre"}
	lowerASCII := func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToLower(r)
		}
		return r
	}
	for label := range labels() {
		_, first := utf8.DecodeRuneInString(label)
		title := strings.ToUpper(label[:first]) + label[first:]
		keywords = append(keywords, label, strings.Map(lowerASCII, title), strings.Map(lowerASCII, strings.ToUpper(label)))
	}
	slices.Sort(keywords)
	return slices.Compact(keywords)
}

// classifyLabel judges a name by the label that it ends in.
func classifyLabel(name string) (kind nameKind) {
	name = strings.ToLower(name)
	for i := max(0, len(name)-40); i < len(name); i++ {
		if (&scan{text: name}).startsLabel(i, len(name)) {
			kind = max(kind, labels()[name[i:]])
		}
	}
	return kind
}

// startsLabel lets only a long label end a compound, since "desenha" holds no "senha".
func (t *scan) startsLabel(start, end int) bool {
	isCamelCase := isUpper(t.at(start)) && isLower(t.at(start-1)) && isLower(t.at(start+1))
	return end-start >= 8 || isCamelCase || !isASCII(t.at(start)) || t.startsWord(start)
}

// labelled finds the value that follows a label.
func (t *scan) labelled(start, end int) int {
	b := binding{kind: labels()[strings.ToLower(t.text[start:end])], start: t.skipBack(start, 64, isName), end: end, foreign: true}
	if b.kind == notSecret || !t.startsLabel(start, end) {
		return end
	}
	if last, _ := utf8.DecodeLastRuneInString(t.text[:end]); !isWide(last) && t.skipWideLink(end) == end {
		b.end = t.skipLetters(end)
	}
	switch ending := utf8.RuneCountInString(t.text[end:b.end]); {
	case ending > 3:
		return end
	case ending > 0: // an inflection, or another word
		b.kind = min(b.kind, looseName)
	}
	if t.at(b.end) == '_' || isDigit(t.at(b.end)) && t.operator(b.end+1) != "" {
		b.end = t.skip(b.end, 32, isIdent)
		b.kind = min(b.kind, looseName)
	}
	if isAlnum(t.at(b.end-1)) && isToken(t.at(b.end)) && t.at(b.end) != '=' {
		return end // a part of a longer name, or of a hash
	}
	return t.bound(b)
}
