// Package prose has a model write up a report or a pull request, from all of its material.
package prose

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/markup"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Document is what is to be written.
type Document struct {
	Kind Kind
	Lang lang.Language

	// Sections are the material, in order. Each stands alone, begins with a line that
	// names it, and holds only what the document's reader may see.
	Sections []string
}

// Sizes, in bytes.
const (
	mostMaterial = 4 << 20
	mostAnswer   = 40 << 10 // with a story's folds, that fits a pull request

	hostedPart = 96 << 10
	localPart  = 24 << 10 // a local server cuts what its context cannot hold, and does not say so
)

const hostedAtOnce = 3

// Write returns the model's prose. It first tells announce in how many parts the model will read the material.
func Write(ctx context.Context, model *llm.Client, doc Document, announce func(parts int)) (markup.Prose, error) {
	if total := size(doc.Sections); total > mostMaterial {
		return nil, fmt.Errorf("there is %.1f MB to read, and the limit is %d MB: choose a shorter period, or one project",
			float64(total)/(1<<20), mostMaterial>>20)
	}
	w := writer{model: model, Document: doc, partSize: hostedPart, atOnce: hostedAtOnce}
	if model.IsLocal() {
		w.partSize, w.atOnce = localPart, 1 // waiting in its queue would use up a request's time
	}
	parts := w.pack(doc.Sections)
	if len(parts) == 0 {
		return nil, errors.New("your privacy rules leave nothing to send")
	}
	announce(len(parts))
	condensed := len(parts) > 1
	for len(parts) > 1 {
		var err error
		if parts, err = w.condense(ctx, parts); err != nil {
			return nil, err
		}
	}
	answer, err := model.Ask(ctx, w.finalRequest(parts[0], condensed))
	if err != nil {
		return nil, err
	}
	return w.read(answer)
}

type writer struct {
	Document
	model            *llm.Client
	partSize, atOnce int
}

// pack masks before it cuts, so that no cut hides a secret from the rules.
func (w writer) pack(sections []string) []string {
	return pack(lists.Map(sections, func(section string) string { return w.model.Mask(term.ForModel(section)) }), w.partSize)
}

// condense has notes taken on each part, and packs them into fewer parts.
func (w writer) condense(ctx context.Context, parts []string) ([]string, error) {
	notes := make([]string, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(w.atOnce)
	for i, part := range parts {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			answer, err := w.model.Ask(ctx, w.notesRequest(part, i+1, len(parts)))
			answer = withoutThinking(answer)
			if err == nil && answer == "" {
				err = fmt.Errorf("%s took no notes: try again, or another model", w.model.Name())
			}
			notes[i] = fmt.Sprintf("Notes on part %d of %d\n%s", i+1, len(parts), answer)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	fewer := w.pack(notes)
	if len(fewer) == 0 || len(fewer) > (len(parts)+1)/2 {
		return nil, fmt.Errorf("%s did not shorten what it read: try another model, or a shorter period", w.model.Name())
	}
	return fewer, nil
}

// read masks twice, since a secret may span lines, or be whole only once its Markdown is gone.
func (w writer) read(answer string) (markup.Prose, error) {
	answer = withoutThinking(answer)
	if len(answer) > mostAnswer {
		return nil, fmt.Errorf("%s wrote %d KB, and the limit is %d KB: try again, or another model", w.model.Name(), len(answer)>>10, mostAnswer>>10)
	}
	prose := markup.Parse(w.model.Mask(answer)).Map(w.model.Mask)
	if len(prose) == 0 {
		return nil, fmt.Errorf("%s wrote no prose: try again, or another model", w.model.Name())
	}
	return prose, nil
}

// withoutThinking drops the reasoning that some local servers leave before the answer.
func withoutThinking(answer string) string {
	if strings.HasPrefix(answer, "<think>") {
		_, answer, _ = strings.Cut(answer, "</think>")
	}
	return strings.TrimSpace(answer)
}

func size(texts []string) (total int) {
	for _, text := range texts {
		total += len(text)
	}
	return total
}
