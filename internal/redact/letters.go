package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func isWideLetter(r rune) bool { return isWide(r) && unicode.IsLetter(r) }

func isHangul(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return unicode.Is(unicode.Hangul, first)
}

// endsWord reports whether r, which is not ASCII, is a space, punctuation or part of a drawing.
func endsWord(r rune) bool {
	isDrawing := '←' <= r && r <= '⇿' || '─' <= r && r <= '◿'
	isPunctuation := r == '،' || isWide(r) && unicode.IsPunct(r) && !strings.ContainsRune("＠＃％＆＊＿－•…", r)
	return unicode.IsSpace(r) || isPunctuation || isDrawing
}

// skipLetters returns the end of the letters at i, of which it reads a word's worth.
func (t *scan) skipLetters(i int) int {
	rest := t.text[i:min(len(t.text), i+32)]
	return i + len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsLetter(r) && !isWide(r) }))
}

// wideRun returns the CJK letters that s starts with, up to a short sentence of them.
func wideRun(s string) string {
	s = s[:min(len(s), 48)]
	return s[:len(s)-len(strings.TrimLeftFunc(s, isWideLetter))]
}

const (
	// counters follow a number in Chinese, Japanese and Korean.
	counters = "位个個次回文字桁年月日天分秒자글개번회년월일분초"
	// particles are joined to the word before them.
	particles = "은는이가을를로으와과에의도만입인임였예라야はがをにでとのもへだ"
	// sentenceSigns are in most Chinese and Japanese sentences, and in few passwords.
	sentenceSigns = "的了不没未无请是否在用和或与及就也都已要会能可须需应把被从到对然后再吗吧呢错误将至少最加登を必須"
)

var sentenceEndings = strings.Fields("다 요 까 음 함 됨 필수 오류 최소 최대 です ます ません ない さい した する")

// isWideProse reports whether s starts with CJK that reads as a sentence.
func isWideProse(s string) bool {
	run := wideRun(s)
	return strings.ContainsAny(run, sentenceSigns) || utf8.RuneCountInString(run) > 10 || anyOf(strings.HasSuffix, run, sentenceEndings...)
}

// resumesSentence reports whether the CJK at i follows a value, rather than being more of it.
func (t *scan) resumesSentence(start, i int) bool {
	first, _ := utf8.DecodeRuneInString(t.text[i:])
	head := t.text[max(start, i-maxValueLen):i]
	if t.counts(i) || isPlaceholder(head) || isRandom(head, 16) {
		return true
	}
	run := wideRun(t.text[i:])
	isEnclosed := utf8.RuneCountInString(run) <= 4 && isDigit(t.at(i+len(run)))
	return !isEnclosed && (strings.ContainsRune(particles, first) || isWideProse(run))
}

// counts reports whether a number that ends at i counts something, as in "8文字".
func (t *scan) counts(i int) bool {
	next, _ := utf8.DecodeRuneInString(t.text[i:])
	number := t.skipBack(i, 5, isDigit)
	isAmount := number < i && (i-number <= 3 || next == '年' || next == '년') && !isLetter(t.at(number-1))
	return isAmount && strings.ContainsRune(counters, next)
}

// isDescription reports whether s is a compound such as "12-stellig" or "SHA-256-gehasht".
func isDescription(s string) bool {
	hyphen := strings.LastIndexByte(s, '-')
	if hyphen <= 0 || strings.ContainsFunc(s[hyphen+1:], func(r rune) bool { return !unicode.IsLetter(r) }) {
		return false
	}
	return hyphen <= 3 && all(s[:hyphen], isDigit) || isTechnicalTerm(strings.ToLower(s[:hyphen]))
}

// isStatusWord knows what forms and logs say about a password.
var isStatusWord = wordSet(`falsch ungültig gültig erforderlich leer geändert vergessen fehlt keins keines unbekannt abgelaufen pflichtfeld
	richtig korrekt gesetzt ja nein verplicht onjuist ongeldig leeg vergeten geen
	requerida requerido obligatoria obligatorio incorrecta inválida válida correcta vacía ninguna opcional cambiada olvidada sí
	obrigatória obrigatório incorreta correta vazia nenhuma alterada não sim obbligatoria errata
	obligatoire requis incorrect invalide valide vide aucun oublié modifié facultatif expiré oui non
	wymagane nieprawidłowe błędne puste brak zmienione gerekli zorunlu yanlış hatalı geçersiz boş yok
	неверный неверен неправильный обязателен обязательно обязательный пусто пустой нет да изменён изменен готово скрыт ошибка
	невірний مطلوبة مطلوب خاطئة فارغة 空 无 なし 없음`)

// isForeignProse reports whether a value says something about a password.
func isForeignProse(value string) bool {
	return isStatusWord(strings.ToLower(value)) || isWideProse(value) && !some(value, isDigit)
}
