package describe

import (
	"cmp"
	"strings"
)

// item is one of the things that a reply lists.
type item struct {
	label       int // its number or letter as a place, or 0 for a bullet
	text        string
	recommended bool
}

// form is how a list marks its items. Where a reply has several, the higher is the one to choose from.
type form int

const (
	bulleted form = iota
	numbered
	headed // numbered, as headings
	lettered
	named // "Option 1"
	forms
)

// menu returns the items that a reply gives to choose from: its last list of the likeliest form.
func menu(reply string, byLetter bool) []item {
	var found [forms][]item
	bulleting := false
	for line := range proseLines(reply) {
		if hasPrefix(line, "  ", "\t") {
			continue
		}
		next, form, ok := readItem(line)
		startsList := next.label == 1 || form == bulleted && !bulleting
		bulleting = ok && form == bulleted
		switch {
		case !ok:
		case startsList:
			found[form] = []item{next}
		case form == bulleted || next.label == len(found[form])+1:
			found[form] = append(found[form], next)
		}
	}
	order := []form{named, headed, numbered, lettered, bulleted}
	if byLetter {
		order = []form{named, lettered}
	}
	for _, form := range order {
		if len(found[form]) > 1 {
			return found[form]
		}
	}
	return found[numbered]
}

func readItem(line string) (it item, f form, ok bool) {
	line = strings.TrimSpace(line)
	text, isBullet := cutAny(line, "- ", "* ", "• ")
	bare := strings.TrimLeft(text, "#*|( ")
	bare, isNamed := cutAny(bare, "Option ", "Approach ", "옵션 ", "방법 ", "방안 ")
	end := strings.IndexFunc(bare+" ", func(r rune) bool { return !isWordRune(r) })
	label, rest := strings.ToLower(bare[:end]), bare[end:]
	isLabel := label != "" && len(label) <= 2 && placeOf(label) > 0 && (isNamed || hasPrefix(rest, ". ", ".*", ")", ":", "**", " |"))
	switch {
	case isLabel && isNamed:
		f = named
	case isLabel && label[0] >= 'a':
		f = lettered
	case isLabel && hasPrefix(line, "#", "**"):
		f = headed
	case isLabel:
		f = numbered
	case !isBullet:
		return item{}, bulleted, false
	}
	if isLabel {
		it.label, text = placeOf(label), rest
	}
	it.text, it.recommended = itemText(text), strings.Contains(strings.ToLower(line), "(recommended") || strings.Contains(line, "(추천")
	return it, f, true
}

// itemText is an item's name without its explanation, unless the name is too short to stand alone.
func itemText(text string) string {
	for _, remark := range []string{"(recommended)", "(Recommended)", "(추천)"} {
		text = strings.Replace(text, remark, "", 1)
	}
	text, _, _ = strings.Cut(strings.TrimLeft(text, ".):*|-—– "), "|")
	if !strings.Contains(text, "***") {
		text = strings.Replace(text, "**", "", 1)
	}
	text = plain(text)
	for _, joint := range []string{" — ", " – ", " - ", ": "} {
		if name, _, found := strings.Cut(text, joint); found && len(name) >= shortestSentence {
			text = name
		}
	}
	return capital(cmp.Or(strings.TrimSuffix(firstSentence(text), "?"), text))
}
