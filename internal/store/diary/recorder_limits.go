package diary

import (
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/text/clip"
)

// The limits of an entry, in bytes. docs/format.md states them.
const (
	maxText    = 256 << 10 // a prompt, a reply, a note, or any other text
	maxCommand = 16 << 10
	maxError   = 1 << 10
	maxName    = 512 // a title, project or branch

	maxHashedLines = 5000 // of one file
)

// cut holds each text to its limit.
func cut(e *entry.Entry) {
	for i := range e.Commands {
		e.Commands[i].Command = cutText(e.Commands[i].Command, maxCommand)
	}
	for i := range e.Errors {
		e.Errors[i] = cutText(e.Errors[i], maxError)
	}
	for _, name := range []*string{&e.Title, &e.Project, &e.Branch} {
		*name = cutText(*name, maxName)
	}
	redact.Strings(e, func(text string) string { return cutText(strings.ToValidUTF8(text, "\uFFFD"), maxText) })
}

// cutText leaves a notice, which fits within the limit.
func cutText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const noticeRoom = 40
	kept := strings.ToValidUTF8(clip.Bytes(text, limit-noticeRoom), "")
	return fmt.Sprintf("%s… [cut: %d more bytes]", kept, len(text)-len(kept))
}

// renderWithin cuts an entry further until it fits: first its long texts, then its long lists.
func renderWithin(e *entry.Entry) ([]byte, error) {
	data, err := entry.Render(e)
	for limit := maxText / 2; (err != nil || len(data) > entry.MaxSize) && limit > 0; limit /= 2 {
		if limit >= maxError {
			redact.Strings(e, func(text string) string { return cutText(text, limit) })
		} else {
			cutLists(e, 8*limit)
		}
		data, err = entry.Render(e)
	}
	return data, err
}

func cutLists(e *entry.Entry, limit int) {
	for i := range e.Files {
		e.Files[i].LineHashes = nil
	}
	dropped := keep(&e.Prompts, limit) + keep(&e.Replies, limit) + keep(&e.Summary, limit) + keep(&e.Files, limit) +
		keep(&e.Commands, limit) + keep(&e.Errors, limit) + keep(&e.Commits, limit) + keep(&e.Tasks, limit)
	if dropped > 0 {
		e.Errors = append([]string{fmt.Sprintf("[cut: %d more items did not fit in this entry]", dropped)}, e.Errors...)
	}
}

func keep[T any](list *[]T, limit int) (dropped int) {
	dropped = max(len(*list)-limit, 0)
	*list = (*list)[:len(*list)-dropped]
	return dropped
}
