package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/assist/remember"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/memory"
)

// A user's two documents.
const (
	preferencesDoc   = "preferences"
	conversationsDoc = "conversations"
	metaKey          = "_meta"
)

func (r *run) readMemories(ctx context.Context) error {
	users := map[string]*memory.Memory{}
	for _, file := range r.Files {
		text, ok := r.text(file)
		user := userOf(file)
		if err := memory.CheckUser(user); err != nil {
			r.damageIn(file)(0, err)
		} else if ok {
			if users[user] == nil {
				users[user] = new(memory.Memory)
			}
			parseMemory(users[user], text, r.Tool == Tomldiary, r.damageIn(file))
		}
	}
	for _, user := range slices.Sorted(maps.Keys(users)) {
		if err := r.remember(ctx, user, *users[user]); err != nil {
			return err
		}
		r.note("`git diary memory list --user %s` shows these memories; `git diary config memory.user %[1]s` makes them your own.", user)
	}
	if store := r.config.Get(config.MemoryStore); store != config.MemoryStore.Default {
		r.note("They are in the diary, which `git diary memory` does not read while memory.store is %s.", store)
	}
	return nil
}

// userOf names the user whose document a file is. An id may hold underscores.
func userOf(file string) string {
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	for _, kind := range []string{preferencesDoc, conversationsDoc} {
		if name == kind {
			return filepath.Base(filepath.Dir(file))
		}
		if i := strings.LastIndex(name, "_"+kind); i >= 0 {
			return name[:i]
		}
	}
	return name
}

func (r *run) remember(ctx context.Context, user string, m memory.Memory) error {
	if !r.hasDiary {
		return r.add(ctx, remember.FreshDrafts(r.Tool, user, m)...)
	}
	x, err := r.openIndex(ctx)
	if err != nil {
		return err
	}
	store := remember.NewStore(r.config, r.shelf, r.recorder, x)
	if r.DryRun {
		drafts, err := store.Drafts(ctx, r.Tool, user, m)
		return errors.Join(err, r.add(ctx, drafts...))
	}
	outcomes, err := store.Import(ctx, r.Tool, user, m)
	r.count(outcomes...)
	return err
}

// memoryRecord is a preference, a conversation or a document's _meta.
type memoryRecord struct {
	line       int
	parent, id string // the parent of a preference is its category
	raw        string // JSON
}

// parseMemory adds the sound records of a document to m.
func parseMemory(m *memory.Memory, text string, isTOML bool, left damage) {
	split := splitJSONMemory
	if isTOML {
		split = splitTOMLMemory
	}
	records := split(text, left)
	isMeta := func(r memoryRecord) bool { return r.id == metaKey }
	if i := slices.IndexFunc(records, isMeta); i >= 0 {
		head, err := decodeMemory(records[i].raw, preferencesDoc, struct{}{})
		if err != nil { // as with a later format, whose records may mean something else
			left(records[i].line, err)
			return
		}
		m.Schema = cmp.Or(m.Schema, head.Schema)
	}
	for _, record := range slices.DeleteFunc(records, isMeta) {
		items := map[string]any{record.id: json.RawMessage(record.raw)}
		kind := conversationsDoc
		if !record.isConversation() {
			kind, items = preferencesDoc, map[string]any{record.parent: items}
		}
		one, err := decodeMemory("{}", kind, items)
		if !utf8.ValidString(record.raw) {
			err = errNotUTF8
		}
		if err != nil {
			left(record.line, err)
			continue
		}
		m.Preferences, m.Conversations = append(m.Preferences, one.Preferences...), append(m.Conversations, one.Conversations...)
	}
}

// isConversation also holds for format 0.2, whose sessions have no parent.
func (r memoryRecord) isConversation() bool {
	return (r.parent == "" || r.parent == conversationsDoc) && !gjson.Get(r.raw, "text").Exists()
}

func decodeMemory(meta, kind string, items any) (memory.Memory, error) {
	document, err := json.Marshal(map[string]any{metaKey: json.RawMessage(meta), kind: items})
	if err != nil {
		return memory.Memory{}, err
	}
	documents := map[string][]byte{kind: document}
	m, err := memory.Decode(documents[preferencesDoc], documents[conversationsDoc])
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return m, fmt.Errorf("%s cannot be a %s", wrong.Field, wrong.Value)
	} else if err != nil {
		return m, errors.New(strings.TrimPrefix(err.Error(), "line 1: "))
	}
	return m, nil
}

var (
	openerPattern    = lazily(`("(?:[^"\\\n]|\\.)*")\s*:\s*\{`)
	containerPattern = lazily(`^\s*(?:\}|"(?:[^"\\\n]|\\.)*"\s*:\s*\{)`)
)

// splitJSONMemory finds records one by one, so that damage costs only the record that it hits.
func splitJSONMemory(text string, left damage) (records []memoryRecord) {
	values, lines := valueReader{text: text}, lineCounter{text: text}
	parent, damaged := "", false
	for at := 0; ; {
		found := openerPattern().FindStringSubmatchIndex(text[at:])
		if found == nil {
			break
		}
		key, line := gjson.Parse(text[at+found[2]:at+found[3]]).Str, lines.at(at+found[0])
		at += found[1]
		if key != metaKey && containerPattern().MatchString(text[at:]) {
			parent = key
			continue
		}
		raw, err := values.at(at - 1)
		if err != nil {
			left(line, fmt.Errorf("%q: %w", key, err))
			if errors.Is(err, errTooBroken) {
				return records
			}
			damaged = true
			continue
		}
		records, at = append(records, memoryRecord{line: line, parent: parent, id: key, raw: raw}), at-1+len(raw)
	}
	if !damaged && utf8.ValidString(text) {
		parseObject(text, left)
	}
	return records
}

var tablePattern = lazily(`(?m)^[ \t]*\[[^\[\n][^\n]*$`)

// splitTOMLMemory reads a document whole or, if it is damaged, a table at a time.
func splitTOMLMemory(text string, left damage) (records []memoryRecord) {
	starts, lineOf, lines := []int{0}, map[string]int{}, lineCounter{text: text}
	for _, found := range tablePattern().FindAllStringIndex(text, -1) {
		name, _, _ := strings.Cut(text[found[0]:found[1]], "]")
		starts, lineOf[tableKey(name)] = append(starts, found[0]), lines.at(found[0])
	}
	var collect func(path []string, table map[string]any)
	collect = func(path []string, table map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(table)) {
			inner, _ := table[key].(map[string]any)
			innerPath := append(slices.Clip(path), key)
			if key != metaKey && !slices.ContainsFunc(slices.Collect(maps.Values(inner)), isNoTable) {
				collect(innerPath, inner)
				continue
			}
			line := lineOf[tableKey(strings.Join(innerPath, "."))]
			if raw, err := json.Marshal(inner); err != nil {
				left(line, err)
			} else {
				records = append(records, memoryRecord{line: line, parent: path[len(path)-1], id: key, raw: string(raw)})
			}
		}
	}
	var whole map[string]any
	if toml.Unmarshal([]byte(text), &whole) == nil {
		collect([]string{""}, whole)
		return records
	}
	lines, starts = lineCounter{text: text}, append(starts, len(text))
	for i, start := range starts[:len(starts)-1] {
		var table map[string]any
		part := text[start:starts[i+1]]
		err := toml.Unmarshal([]byte(part), &table)
		if err == nil {
			collect([]string{""}, table)
			continue
		}
		line := lines.at(start)
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			row, _ := syntax.Position()
			line += row - 1
		}
		if !utf8.ValidString(part) {
			err = errNotUTF8
		}
		left(line, fmt.Errorf("the table cannot be read: %w", err))
	}
	return records
}

func isNoTable(value any) bool {
	_, ok := value.(map[string]any)
	return !ok
}

// tableKey is the same for every spelling of a table's name.
func tableKey(name string) string {
	return strings.TrimLeft(strings.NewReplacer("[", "", `"`, "", "'", "", " ", "", "\t", "").Replace(name), ".")
}
