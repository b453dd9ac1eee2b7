package api

import (
	"strings"
	"unicode/utf16"
)

// Notion's limits. Text is counted in UTF-16 units.
const (
	MaxText         = 2000
	MaxRequestBytes = 500_000
	maxOptionName   = 100
)

// Cut shortens text to a number of UTF-16 units, and marks the cut.
func Cut(text string, units int) string {
	if _, rest := split(text, units); rest == "" {
		return text
	}
	head, _ := split(text, units-1)
	return head + "…"
}

func split(text string, units int) (head, rest string) {
	for i, r := range text {
		if units -= utf16.RuneLen(r); units < 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// RichText is plain text, in as many pieces as Notion needs. Nothing in it
// becomes a link or a mention.
func RichText(text string) []Object {
	pieces := []Object{}
	for text != "" {
		var piece string
		piece, text = split(text, MaxText)
		pieces = append(pieces, Object{"type": "text", "text": Object{"content": piece}})
	}
	return pieces
}

// OptionName makes text fit to be an option of a select, which is short and has no comma.
func OptionName(text string) string {
	name, _ := split(strings.Join(strings.Fields(strings.ReplaceAll(text, ",", "-")), " "), maxOptionName)
	return strings.TrimSpace(name)
}
