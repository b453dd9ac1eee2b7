package api

import (
	"strings"

	"github.com/git-diary/git-diary/internal/text/clip"
)

// Notion's limits. Text is counted in UTF-16 units.
const (
	MaxText         = 2000
	MaxRequestBytes = 500_000
	maxOptionName   = 100
)

// Cut shortens text to a number of UTF-16 units, of which the last is then an ellipsis.
func Cut(text string, units int) string {
	if clip.UTF16(text, units) == text {
		return text
	}
	return clip.UTF16(text, units-1) + "…"
}

// RichText is plain text, in as many pieces as Notion needs. Nothing in it
// becomes a link or a mention.
func RichText(text string) []Object {
	pieces := []Object{}
	for text != "" {
		piece := clip.UTF16(text, MaxText)
		text = text[len(piece):]
		pieces = append(pieces, Object{"type": "text", "text": Object{"content": piece}})
	}
	return pieces
}

// OptionName makes text fit to be an option of a select, which is short and has no comma.
func OptionName(text string) string {
	name := clip.UTF16(strings.Join(strings.Fields(strings.ReplaceAll(text, ",", "-")), " "), maxOptionName)
	return strings.TrimSpace(name)
}
