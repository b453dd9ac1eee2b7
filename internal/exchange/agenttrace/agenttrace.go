// Package agenttrace writes who wrote each commit's lines in the format Agent Trace 0.1.0.
package agenttrace

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Format is the format's name on the command line.
const Format = "agent-trace"

// Record is what one commit adds, as far as its writers are known.
type Record struct {
	Version   string    `json:"version"`
	ID        string    `json:"id"`
	Timestamp time.Time `json:"timestamp"`
	VCS       vcs       `json:"vcs"`
	Tool      tool      `json:"tool"`
	Files     []file    `json:"files"`
}

type vcs struct {
	Type     string `json:"type"`
	Revision string `json:"revision"`
}

type tool struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type file struct {
	Path          string         `json:"path"`
	Conversations []conversation `json:"conversations"`
}

type conversation struct {
	URL         string      `json:"url,omitempty"`
	Contributor contributor `json:"contributor"`
	Ranges      []span      `json:"ranges"`
}

type contributor struct {
	Type  string `json:"type"`
	Model string `json:"model_id,omitempty"`
}

type span struct {
	Start int `json:"start_line"`
	End   int `json:"end_line"`
}

// Records returns one for each commit of a range that adds a line with a known writer, oldest
// first, and what a reader should know. version is the program's.
func Records(ctx context.Context, t *blame.Tracer, revisions, version string) (records []Record, caveats []string, err error) {
	records, caveats, err = blame.EachAdded(ctx, t, revisions, func(commit coderepo.Logged, files []blame.File) Record {
		r := Record{Version: "0.1.0", Timestamp: commit.Time.UTC(), VCS: vcs{"git", commit.Hash}}
		for _, f := range files {
			if conversations := conversationsOf(f.Lines); len(conversations) > 0 {
				r.Files = append(r.Files, file{f.Path, conversations})
			}
		}
		r.ID = idOf(r)
		r.Tool = tool{"git-diary", version}
		return r
	})
	return slices.DeleteFunc(records, func(r Record) bool { return len(r.Files) == 0 }), caveats, err
}

// conversationsOf has one for each turn, and for each author in git-ai's note.
func conversationsOf(lines []blame.Line) []conversation {
	type writer struct {
		entry string
		note  *blame.Note
	}
	lines = slices.DeleteFunc(lines, func(l blame.Line) bool { return !l.Known() })
	writers, groups := lists.Group(lines, func(l blame.Line) writer { return writer{l.Credit().Entry, l.Note} })
	return lists.Map(writers, func(w writer) conversation {
		credit := groups[w][0].Credit()
		c := conversation{Contributor: contributor{"ai", modelID(credit.Model)}}
		if credit.Entry != "" {
			c.URL = "git-diary:" + url.PathEscape(credit.Entry)
		} else if credit.Agent == "" {
			c.Contributor.Type = "human"
		}
		for _, line := range groups[w] {
			if last := len(c.Ranges) - 1; last >= 0 && c.Ranges[last].End == line.Number-1 {
				c.Ranges[last].End++
			} else {
				c.Ranges = append(c.Ranges, span{line.Number, line.Number})
			}
		}
		return c
	})
}

// modelID puts the provider before a model's name, if that tells it.
func modelID(model string) string {
	const longest = 250
	family, _, _ := strings.Cut(strings.ToLower(model), "-")
	switch {
	case strings.HasPrefix(model, "arn:"), strings.HasPrefix(model, "/"), strings.HasPrefix(model, "~"), strings.HasPrefix(model, "projects/"):
		return "" // it names an account or a folder
	case strings.Contains(model, "/"):
	default:
		for _, a := range all.Agents() {
			if slices.Contains(a.Families, family) {
				model = a.Provider + "/" + model
			}
		}
	}
	return clip.Bytes(model, longest)
}

// idOf derives a UUID of version 8 from a record's content.
func idOf(r Record) string {
	content, _ := json.Marshal(r) // a time that does not encode fails again when the record is written
	sum := sha256.Sum256(content)
	sum[6], sum[8] = sum[6]&0x0f|0x80, sum[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
