package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/assist/resume"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

func (a *App) rebuiltFiles() resume.Files { return resume.Files{Paths: a.config.Paths} }

func (a *App) rebuild(ctx context.Context, r *Resumption, machine *resume.Machine, h *resume.History, target *agent.Agent, tokens int) error {
	h, mask, err := a.masked(ctx, h)
	if err != nil {
		return err
	}
	c := &agent.Conversation{Dir: r.Cwd, Branch: machine.Finder.Branch(ctx, r.Cwd), Now: a.Now()}
	c.Messages, r.LeftOut = h.Messages(target.Name, cmp.Or(tokens, target.Resume.Room), lists.Map(r.Differences, mask))
	r.Session, r.files = target.Resume.Rebuild(a.config.Home, c)
	r.Rebuilt, r.Continues, r.Turns, r.history = true, h.ID, len(h.Turns), h
	r.Command = append(slices.Clone(target.Resume.Command), r.Session)
	if target.Resume.Import != nil {
		last := &r.files[len(r.files)-1]
		last.Path = a.rebuiltFiles().Place(last.Path)
		r.load = append(slices.Clone(target.Resume.Import), last.Path)
	}
	return nil
}

// handOver gives the brief in a file, since other users of the machine can see a program's arguments.
func (a *App) handOver(ctx context.Context, r *Resumption, machine *resume.Machine, h *resume.History, target *agent.Agent, tokens int) error {
	brief, err := a.brief(ctx, machine, h, tokens, r.Differences)
	r.Handover = a.rebuiltFiles().Place(agent.NewUUID() + ".md")
	r.Session, r.Continues, r.Turns, r.history = "", h.ID, len(h.Turns), h
	r.files = []agent.NewFile{{Path: r.Handover, Data: []byte(brief)}}
	prompt := agent.Handover(h.ID, "An earlier session is told in the file "+r.Handover) + "Read it, say where the work stands, and wait for me."
	r.Command = append(slices.Clone(target.Resume.Start), prompt)
	return err
}

func (a *App) brief(ctx context.Context, machine *resume.Machine, h *resume.History, tokens int, differences []string) (string, error) {
	h, mask, err := a.masked(ctx, h)
	if err != nil {
		return "", err
	}
	tasks, err := h.OpenTasks(ctx, machine.Index, a.Now())
	return h.Brief(cmp.Or(tokens, resume.BriefRoom), lists.Map(differences, mask), lists.Map(tasks, mask)), err
}

// Resume writes what was rebuilt or is handed over, if anything. The command then works.
func (a *App) Resume(ctx context.Context, r *Resumption) error {
	if r.files == nil {
		return nil
	}
	var holder string
	if r.load != nil {
		if r.Missing != nil {
			return r.Missing
		}
		holder = a.agents.Title(r.Agent) + "'s session " + r.Session
	}
	if err := a.rebuiltFiles().Write(r.files, r.history, holder); err != nil || !r.Rebuilt {
		return err
	}
	path := r.files[len(r.files)-1].Path
	if r.load != nil {
		if err := errors.Join(load(ctx, r), os.Remove(path)); err != nil {
			return err
		}
		path = a.agents.Named(r.Agent).NewReader(a.config.Home).Locate(r.Session)
	}
	// It holds no turn to record. Unread, it would count as a session that the diary lacks.
	a.readTranscript(ctx, r.Agent, path)
	return nil
}

func load(ctx context.Context, r *Resumption) error {
	cmd := exec.CommandContext(ctx, r.load[0], r.load[1:]...)
	cmd.Dir = r.Cwd
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s did not load the session: %w: %s", r.load[0], err, term.Truncate(term.Line(string(output)), 300))
	}
	return nil
}

// rebuiltCopies are the transcripts that [App.Resume] has written.
func (a *App) rebuiltCopies() keptCopy {
	files := a.rebuiltFiles()
	return keptCopy{
		inUse: func(context.Context) bool { return files.InUse() },
		drop: func(_ context.Context, ids []string) (string, error) {
			left, err := files.Drop(ids)
			if len(left) == 0 {
				return "", err
			}
			return a.notice("What was erased is still in a resumed session's transcript, which is the agent's own: " + strings.Join(left, ", ")), err
		},
	}
}
