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
		hasło haslo heslo geslo lozinka jelszó lösenord losenord passord adgangskode kodeord salasana slaptažodis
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
	return end-start >= 8 || !isLower(t.at(start)) || t.startsWord(start)
}

// labelled finds the value that follows a label.
func (t *scan) labelled(start, end int) int {
	b := binding{kind: labels()[strings.ToLower(t.text[start:end])], start: t.skipBack(start, 64, isName), end: end, foreign: true}
	if b.kind == notSecret || !t.startsLabel(start, end) {
		return end
	}
	if last, _ := utf8.DecodeLastRuneInString(t.text[:end]); !isWide(last) {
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
	return t.bound(b)
}

var isForeignLink = wordSet(`ist lautet war es era sería est c'est é è e este is är er on je jest to brzmi adalah là
	это будет такой теперь це είναι هي هو است היא है คือ - – — → -> => =`)

// wideLinks tie a value to its name where no blank has to stand between words.
var wideLinks = strings.Fields(`는 은 이 가 를 을 도 は が を 就是 是 为 為 设置为 设置成 设为 设成 修改为 改为 改成 重置为 都是 还是 คือ`)

// told masks a secret in a sentence of another language, such as "das Passwort
// für die Datenbank ist x". Only the word before the value has to be known.
func (t *scan) told(b binding, i int) int {
	linked := false
	for words := range 8 {
		i = t.skipBlanks(i)
		if after := t.skipWideLink(i); after > i {
			i, linked = t.skipBlanks(after), true
		}
		if operator := t.operator(i); b.foreign && (operator == ":" || operator == "：") {
			i, linked = t.skipBlanks(i+len(operator)), true
		}
		if linked || words == 0 && b.foreign {
			if end := t.toldValue(b, i, linked); end > 0 {
				return end
			}
		}
		end := t.skip(i, 48, func(c byte) bool { return c > ' ' && !oneOf(c, ":,;?!") })
		word := strings.ToLower(t.text[i:end])
		endsSentence := word == "" || strings.HasSuffix(word, ".") || strings.ContainsFunc(word, isWideLetter)
		// English has its own reader, which knows more of its words.
		linked = isForeignLink(word) && (b.foreign || words == 0 && !slices.Contains([]string{"is", "to", "on", "-"}, word))
		if endsSentence || !linked && !b.foreign {
			break
		}
		i = end
	}
	return b.end
}

func (t *scan) skipWideLink(i int) int {
	if isASCII(t.at(i)) {
		return i
	}
	for _, link := range wideLinks {
		// A Korean particle is joined to the word before it. After a blank, it starts the next.
		if strings.HasPrefix(t.text[i:], link) && (!isBlank(t.at(i-1)) || isASCII(t.at(i+len(link))) || !isHangul(link)) {
			return i + len(link)
		}
	}
	return i
}

// toldValue masks the value at i and returns its end, or else 0.
func (t *scan) toldValue(b binding, i int, linked bool) int {
	if start, end, after, ok := t.quoted(i); ok && !t.closesString(i) {
		value := t.text[start:end]
		isPlainWord := linked && b.kind == passwordName && t.at(i) != '`' && !isForeignProse(value)
		if (isPlainWord || isSpokenSecret(value, b.kind, linked)) && t.literal(start, end, b.kind) {
			return after
		}
		return 0
	}
	value := strings.TrimRight(t.bare(i, maxValueLen), "?")
	if value == "" || isExpression(value) || isWideProse(value) || isDescription(value) {
		return 0
	}
	kind := b.kind
	if kind == looseName && b.foreign {
		kind = passwordName
	}
	isPIN := kind == passwordName && len(value) >= 4 && all(value, isDigit) && !t.counts(i+len(value))
	if isPIN || isSpokenSecret(value, kind, linked) {
		return t.maskBare(i)
	}
	return 0
}
