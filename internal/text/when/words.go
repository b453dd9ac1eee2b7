package when

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const digits = "0123456789"

// word is what stands between spaces, less a sentence's punctuation. So v2.10,
// today() and 2025-07-01T10:00 stay whole, and match nothing.
type word struct {
	text       string // in lower case; Korean is put into English
	start, end int
	capital    bool // Like This
	opens      bool // it is the first, or follows punctuation
	korean     bool
}

func split(text string) []word {
	var words []word
	at, opens := 0, true
	for field := range strings.FieldsSeq(text) {
		at += strings.Index(text[at:], field)
		inner := strings.TrimLeft(field, `("'“‘`)
		start := at + len(field) - len(inner)
		at += len(field)
		bare := strings.TrimRight(inner, `)"'”’,.;:?!…`)
		w := word{start: start, end: start + len(bare), opens: opens}
		opens = len(bare) < len(inner)
		if len(bare) > 4 && strings.EqualFold(bare[:4], "mid-") {
			words = append(words, word{text: "mid", start: start, end: start + 3})
			bare, w.start = bare[4:], start+4
		}
		w.text = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(bare), "'s"), "’s")
		w.capital = len(bare) > 1 && unicode.IsUpper(rune(bare[0])) && unicode.IsLower(rune(bare[1]))
		english := fromKorean(w.text)
		if len(english) == 0 {
			words = append(words, w)
		}
		for _, text := range english {
			words = append(words, word{text: text, start: w.start, end: w.end, korean: true})
		}
	}
	return words
}

// korean gives the English for each part of a Korean date, and nothing for a particle.
// Of two parts that begin alike, the longer is first.
var korean = [...][2]string{
	{"오늘", "today"}, {"어제", "yesterday"}, {"어젯밤", "last night"}, {"그저께", "day before yesterday"}, {"그제", "day before yesterday"},
	{"지지난주", "2 week ago"}, {"지난", "last"}, {"저번", "last"}, {"최근", "past"}, {"이번", "this"}, {"작년", "last year"}, {"올해", "this year"},
	{"재작년", "2 year ago"}, {"하루", "1 day"}, {"이틀", "2 day"}, {"사흘", "3 day"}, {"며칠", "few day"}, {"일주일", "1 week"},
	{"한", "1"}, {"두", "2"}, {"세", "3"}, {"몇", "few"},
	{"월요일", "monday"}, {"화요일", "tuesday"}, {"수요일", "wednesday"}, {"목요일", "thursday"}, {"금요일", "friday"},
	{"토요일", "saturday"}, {"일요일", "sunday"}, {"봄", "spring"}, {"여름", "summer"}, {"가을", "autumn"}, {"겨울", "winter"},
	{"주말", "weekend"}, {"주일", "week"}, {"주", "week"}, {"개월", "month"}, {"달", "month"}, {"년", "year"}, {"해", "year"}, {"일", "day"},
	{"시간", "hour"}, {"부터", "부터"}, {"이후", "부터"}, {"까지", "까지"}, {"이전", "전"}, {"전", "전"},
	{"에서"}, {"에"}, {"엔"}, {"의"}, {"은"}, {"는"}, {"도"}, {"쯤"}, {"경"}, {"동안"}, {"간"}, {"로"},
}

func koreanBound(text string) string {
	switch text {
	case "부터":
		return "since"
	case "까지":
		return "until"
	case "전":
		return "before"
	}
	return ""
}

// fromKorean translates a word that is made of nothing but the parts of a date.
func fromKorean(text string) []string {
	last, _ := utf8.DecodeLastRuneInString(text)
	if !unicode.Is(unicode.Hangul, last) || text == "봄" { // alone, that is mostly "saw"
		return nil
	}
	var english []string
	for text != "" {
		part, means := koreanPart(text)
		if part == "" {
			return nil
		}
		english, text = append(english, strings.Fields(means)...), text[len(part):]
	}
	return english
}

func koreanPart(text string) (part, english string) {
	rest := strings.TrimLeft(text, digits)
	if part = text[:len(text)-len(rest)]; part != "" {
		if n := number(part); n >= 1 && n <= 12 && strings.HasPrefix(rest, "월") {
			return part + "월", strings.ToLower(time.Month(n).String())
		}
		return part, part
	}
	for _, pair := range &korean {
		if strings.HasPrefix(text, pair[0]) {
			return pair[0], pair[1]
		}
	}
	return "", ""
}
