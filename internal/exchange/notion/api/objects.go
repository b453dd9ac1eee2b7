package api

import (
	"net/url"
	"strings"

	"github.com/git-diary/git-diary/internal/text/clip"
)

// Object is a JSON object in a request.
type Object = map[string]any

// Ref names an object.
type Ref struct {
	ID string `json:"id"`
}

// Block is a child of a page. Only those that are pages or databases are read.
type Block struct {
	ID            string
	Type          string
	InTrash       bool                   `json:"in_trash"`
	ChildPage     struct{ Title string } `json:"child_page"`
	ChildDatabase struct{ Title string } `json:"child_database"`
}

// Database is a container of data sources.
type Database struct {
	ID          string
	URL         string
	InTrash     bool  `json:"in_trash"`
	DataSources []Ref `json:"data_sources"`
}

// Property is a column of a data source.
type Property struct {
	ID          string
	Type        string
	Select      struct{ Options []Option }
	MultiSelect struct{ Options []Option } `json:"multi_select"`
	Relation    struct {
		DataSourceID string `json:"data_source_id"`
		Type         string
		Dual         struct {
			SyncedName string `json:"synced_property_name"`
		} `json:"dual_property"`
	}
}

// Option is one choice of a select.
type Option struct {
	Name string `json:"name"`
}

// Page is a page, most often a row.
type Page struct {
	ID          string
	URL         string
	CreatedTime string `json:"created_time"`
	InTrash     bool   `json:"in_trash"`
	IsArchived  bool   `json:"is_archived"`
	Properties  map[string]Value
}

// Title is the text of the page's title column, whatever that is called.
func (p Page) Title() string {
	for _, value := range p.Properties {
		if value.Type == "title" {
			return value.Text()
		}
	}
	return ""
}

// Value is one cell of a row.
type Value struct {
	ID       string
	Type     string
	Title    []span
	RichText []span `json:"rich_text"`
	Select   Option
	Status   Option
	Checkbox bool
	Date     struct{ Start string }
	Relation []Ref
	HasMore  bool `json:"has_more"`
}

type span struct {
	PlainText string `json:"plain_text"`
}

// Text is the value of a title, text, select or status.
func (v Value) Text() string {
	var text strings.Builder
	for _, spans := range [][]span{v.Title, v.RichText} {
		for _, span := range spans {
			text.WriteString(span.PlainText)
		}
	}
	return text.String() + v.Select.Name + v.Status.Name
}

// Day is the first day of a date, as YYYY-MM-DD, or "".
func (v Value) Day() string {
	day, _, _ := strings.Cut(v.Date.Start, "T")
	return day
}

// PlainID undoes the percent-encoding that a schema's property ids have, and those in views lack.
func PlainID(id string) string {
	if plain, err := url.PathUnescape(id); err == nil {
		return plain
	}
	return id
}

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
