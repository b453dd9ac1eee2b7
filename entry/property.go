package entry

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	// fieldPrefix marks a key of Fields that would be taken for a known key.
	fieldPrefix = "fields."
	// maxFrontFields keeps the table that hosts make of front matter narrow.
	maxFrontFields = 4
	maxFrontLength = 80
)

// A property is a "key: value" line in the front matter or the details.
type property[T any] struct {
	key   string
	front bool         // shown in the front matter, if its value is plain
	field func(*T) any // a pointer to the value
}

var entryProperties = []property[Entry]{
	{"id", true, func(e *Entry) any { return &e.ID }},
	{"kind", true, func(e *Entry) any { return (*string)(&e.Kind) }},
	{"time", true, func(e *Entry) any { return &e.Time }},
	{"agent", true, func(e *Entry) any { return &e.Agent }},
	{"project", true, func(e *Entry) any { return &e.Project }},
	{"branch", true, func(e *Entry) any { return &e.Branch }},
	{"categories", true, func(e *Entry) any { return &e.Categories }},
	{"masked", true, func(e *Entry) any { return &e.Masked }},
	{"end", false, func(e *Entry) any { return &e.End }},
	{"idle", false, func(e *Entry) any { return &e.Idle }},
	{"session", false, func(e *Entry) any { return &e.Session }},
	{"origin", false, func(e *Entry) any { return &e.Origin }},
	{"cwd", false, func(e *Entry) any { return &e.Cwd }},
	{"source", false, func(e *Entry) any { return &e.Source }},
	{"continues", false, func(e *Entry) any { return &e.Continues }},
	{"began", false, func(e *Entry) any { return &e.Began }},
	{"cwd_origin", false, func(e *Entry) any { return &e.CwdOrigin }},
	{"root_commit", false, func(e *Entry) any { return &e.RootCommit }},
	{"clone_id", false, func(e *Entry) any { return &e.CloneID }},
	{"pushed", false, func(e *Entry) any { return &e.Pushed }},
	{"pulls", false, func(e *Entry) any { return &e.Pulls }},
	{"nonce", false, func(e *Entry) any { return &e.Nonce }},
}

var fileProperties = []property[File]{
	{key: "origin", field: func(f *File) any { return &f.Origin }},
	{key: "repo_path", field: func(f *File) any { return &f.RepoPath }},
	{key: "line_hashes", field: func(f *File) any { return (*words)(&f.LineHashes) }},
}

var commitProperties = []property[Commit]{
	{key: "hash", field: func(c *Commit) any { return (*fullHash)(&c.Hash) }},
	{key: "patch_id", field: func(c *Commit) any { return &c.PatchID }},
	{key: "origin", field: func(c *Commit) any { return &c.Origin }},
}

var taskProperties = []property[Task]{
	{key: "id", field: func(t *Task) any { return &t.ID }},
	{key: "time", field: func(t *Task) any { return &t.Time }},
	{key: "tool", field: func(t *Task) any { return &t.Tool }},
	{key: "description", field: func(t *Task) any { return &t.Description }},
	{key: "active_form", field: func(t *Task) any { return &t.ActiveForm }},
	{key: "owner", field: func(t *Task) any { return &t.Owner }},
	{key: "blocks", field: func(t *Task) any { return &t.Blocks }},
	{key: "blocked_by", field: func(t *Task) any { return &t.BlockedBy }},
	{key: "metadata", field: func(t *Task) any { return &t.Metadata }},
}

// fullHash is a commit's hash, of which its row shows only the start.
type fullHash string

func abbreviate(hash string) string {
	const shown = 7
	if len(hash) > shown && strings.Trim(hash[:shown], "0123456789abcdef") == "" {
		return hash[:shown]
	}
	return hash
}

// appendField writes the value that field points to; nothing, if it is empty.
func appendField(b []byte, field any) ([]byte, error) {
	switch field := field.(type) {
	case *string:
		if *field != "" {
			return appendString(b, *field), nil
		}
	case *fullHash:
		if hash := string(*field); hash != abbreviate(hash) {
			return appendString(b, hash), nil
		}
	case *int:
		if *field != 0 {
			return strconv.AppendInt(b, int64(*field), 10), nil
		}
	case *time.Time:
		if _, offset := field.Zone(); !field.IsZero() || offset != 0 {
			return appendTime(b, *field)
		}
	case *[]Span:
		if len(*field) > 0 {
			return appendSpans(b, *field)
		}
	case *[]string:
		if len(*field) > 0 {
			return appendList(b, *field, 0)
		}
	case *words:
		if len(*field) > 0 {
			return appendWords(b, *field)
		}
	case *map[string]any:
		if len(*field) > 0 {
			return appendMap(b, *field, 0)
		}
	}
	return b, nil
}

// parseField undoes appendField.
func parseField(field any, value string) (err error) {
	switch field := field.(type) {
	case *string:
		*field, err = parseString(value)
	case *fullHash:
		hash, err := parseString(value)
		if err != nil || abbreviate(hash) != string(*field) {
			return errors.New("expected the full form of the hash that the commit's row shows")
		}
		*field = fullHash(hash)
	case *int:
		if *field, err = strconv.Atoi(value); err != nil {
			return errors.New("expected a whole number")
		}
	case *time.Time:
		*field, err = parseTime(value)
	case *[]Span:
		*field, err = parseSpans(value)
	case *[]string:
		*field, err = parseStrings(value)
	case *words:
		*field, err = parseWords(value)
	case *map[string]any:
		if json.Unmarshal([]byte(value), field) != nil {
			return errors.New("expected a JSON object")
		}
	}
	return err
}

// properties collects the lines of the front matter and of the details.
type properties struct {
	front, details []byte
	value          []byte // scratch space
}

func renderProperties(e *Entry) (*properties, error) {
	p := &properties{front: make([]byte, 0, 256), details: make([]byte, 0, 1024), value: make([]byte, 0, 256)}
	return p, errors.Join(
		addProperties(p, "", e, entryProperties),
		p.addFields(e.Fields),
		addRows(p, "files", e.Files, fileProperties),
		addRows(p, "commits", e.Commits, commitProperties),
		addRows(p, "tasks", e.Tasks, taskProperties),
		p.addUsage(e.Usage),
	)
}

func addProperties[T any](p *properties, prefix string, owner *T, table []property[T]) (err error) {
	for _, property := range table {
		if p.value, err = appendField(p.value[:0], property.field(owner)); err != nil {
			return fmt.Errorf("%s%s: %w", prefix, property.key, err)
		}
		if len(p.value) > 0 {
			p.add(prefix+property.key, property.front && plain(p.value))
		}
	}
	return nil
}

func addRows[T any](p *properties, list string, rows []T, table []property[T]) error {
	for i := range rows {
		if err := addProperties(p, list+"."+strconv.Itoa(i+1)+".", &rows[i], table); err != nil {
			return err
		}
	}
	return nil
}

func (p *properties) addFields(fields map[string]any) (err error) {
	shown := 0
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if text, ok := fields[key].(string); ok {
			p.value = appendString(p.value[:0], text)
		} else if p.value, err = appendValue(p.value[:0], fields[key], 0); err != nil {
			return fmt.Errorf("field %q: %w", key, err)
		}
		if _, known := findField(new(Entry), key); known || strings.HasPrefix(key, fieldPrefix) {
			key = fieldPrefix + key
		}
		simpleKey := isWord(key) && !strings.Contains(key, ".") && len(key) <= maxFrontLength
		front := shown < maxFrontFields && simpleKey && plain(p.value)
		if front {
			shown++
		}
		p.add(key, front)
	}
	return nil
}

func (p *properties) add(key string, front bool) {
	to := &p.details
	if front {
		to = &p.front
	}
	*to = append(append(append(appendString(*to, key), ": "...), p.value...), '\n')
}

// plain reports whether a written value is short and free of markup. Hosts
// differ in what they make of the front matter, so it holds nothing else.
func plain(value []byte) bool {
	if len(value) > maxFrontLength {
		return false
	}
	text := string(value)
	if strings.HasPrefix(text, "[") {
		text = text[1 : len(text)-1]
	}
	return inert(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`" ,.:/_+-`, r)
	})
}

// findField returns a pointer to the value that key names in e. The pointer is
// nil if the key is of a known form but e has no such row.
func findField(e *Entry, key string) (field any, known bool) {
	list, rest, isRow := strings.Cut(key, ".")
	if !isRow {
		return findIn(e, entryProperties, key)
	}
	switch list {
	case "files":
		return findInRows(e.Files, fileProperties, rest)
	case "commits":
		return findInRows(e.Commits, commitProperties, rest)
	case "tasks":
		return findInRows(e.Tasks, taskProperties, rest)
	}
	return nil, false
}

func findInRows[T any](rows []T, table []property[T], key string) (field any, known bool) {
	number, key, _ := strings.Cut(key, ".")
	n, err := strconv.Atoi(number)
	if err != nil || number[0] < '1' {
		return nil, false
	}
	if n > len(rows) {
		_, known = findIn(new(T), table, key)
		return nil, known
	}
	return findIn(&rows[n-1], table, key)
}

func findIn[T any](owner *T, table []property[T], key string) (field any, known bool) {
	for _, property := range table {
		if property.key == key {
			return property.field(owner), true
		}
	}
	return nil, false
}

// cutProperty splits a "key: value" line.
func cutProperty(line string) (key, value string, err error) {
	end := strings.IndexByte(line, ':')
	if strings.HasPrefix(line, `"`) {
		for end = 1; end < len(line) && line[end] != '"'; end++ {
			if line[end] == '\\' {
				end++
			}
		}
		end++
	}
	if end > 0 && end < len(line) && strings.HasPrefix(line[end:], ": ") {
		key, err = parseString(line[:end])
		if err == nil {
			return key, strings.TrimSpace(line[end+1:]), nil
		}
	}
	return "", "", errors.New(`expected "key: value" on one line`)
}

// laterKeys may also be the names of fields in entries that were written without them.
var laterKeys = []string{"began", "cwd_origin", "root_commit", "clone_id", "pushed", "pulls", "continues"}

func fits(key, value string) bool {
	field, _ := findField(new(Entry), key)
	return parseField(field, value) == nil
}

// setProperty stores a value under a known key, or else in Fields.
func setProperty(e *Entry, key, value string) error {
	field, known := findField(e, key)
	switch {
	case slices.Contains(laterKeys, key) && !fits(key, value):
	case field != nil:
		return parseField(field, value)
	case known:
		return errors.New("there is no such row")
	}
	parsed, err := parseValue(value)
	if err != nil {
		return err
	}
	return addField(e, strings.TrimPrefix(key, fieldPrefix), parsed)
}

var errRepeated = errors.New("it is given twice")

func addField(e *Entry, key string, value any) error {
	if _, exists := e.Fields[key]; exists {
		return errRepeated
	}
	if e.Fields == nil {
		e.Fields = map[string]any{}
	}
	e.Fields[key] = value
	return nil
}
