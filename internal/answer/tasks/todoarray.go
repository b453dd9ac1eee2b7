package tasks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/git-diary/git-diary/internal/system/safefile"
)

// writeArray keeps todo-log's elements in their order, with any keys that they have, and puts ours between them by time.
func writeArray(path string, events []Event) error {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	theirs, elements, err := foreignElements(old)
	if err != nil {
		return fmt.Errorf("it is not an array of todo-log's records (%w); mend it or move it away", err)
	}
	all := []any{}
	for _, ours := range missing(events, theirs) {
		for len(theirs) > 0 && !theirs[0].time().After(ours.time()) {
			all, theirs, elements = append(all, elements[0]), theirs[1:], elements[1:]
		}
		all = append(all, ours)
	}
	for _, element := range elements {
		all = append(all, element)
	}
	data, err := json.MarshalIndent(all, "", "  ")
	data = append(data, '\n')
	if err != nil || bytes.Equal(data, old) {
		return err
	}
	return safefile.Write(path, data, 0o600)
}

// foreignElements returns the elements that git-diary did not write, read and as they are.
func foreignElements(data []byte) (records []record, elements []json.RawMessage, err error) {
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return nil, nil, err
	}
	var all []json.RawMessage
	if err := json.Unmarshal(data, &all); err != nil {
		if _, wrongShape := errors.AsType[*json.UnmarshalTypeError](err); wrongShape {
			err = errors.New("it holds other JSON")
		}
		return nil, nil, err
	}
	for _, element := range all {
		var r struct {
			record
			List []any `json:"todos"` // before todo-log 3.0
		}
		_ = json.Unmarshal(element, &r) // an element of another shape is kept all the same
		if r.List != nil {
			r.Tool = listTool
		}
		if r.Entry == "" {
			records, elements = append(records, r.record), append(elements, element)
		}
	}
	return records, elements, nil
}
