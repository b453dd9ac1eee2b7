package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/assist/resume"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// ResumeOptions say how to go on with a session.
type ResumeOptions struct {
	Agent  string // "" for the session's own
	Tokens int    // the most that is rebuilt; 0 for what suits the agent
	DryRun bool   // record nothing
}

// Resumption is a way to go on with a session. [App.PlanResume] makes one, and [App.Resume] prepares it.
type Resumption struct {
	Agent   string   `json:"agent"`
	Session string   `json:"session"` // the id to resume
	Cwd     string   `json:"cwd"`
	Command []string `json:"command"`
	Rebuilt bool     `json:"rebuilt"`
	// Handover is the file that the command tells a new session to read. That session has no id yet.
	Handover string `json:"handover,omitempty"`

	Continues   string   `json:"continues,omitempty"` // the session that it is rebuilt from
	Differences []string `json:"differences,omitempty"`
	LeftOut     []string `json:"left_out,omitempty"`

	Turns     int    `json:"-"`
	Successor string `json:"-"` // a later session that has continued it already
	// Missing is set if the agent's program is not here.
	Missing error `json:"-"`
	// Crossing is set if the model could repeat the session into a diary that is kept apart from it.
	Crossing string `json:"-"`

	history *resume.History
	files   []agent.NewFile
	load    []string // the command that gives the agent the last of them
}

// PlanResume reopens a session if its agent still has the transcript, and else rebuilds one. It writes nothing
// for the agent. The session must have been found with its steps.
func (a *App) PlanResume(ctx context.Context, s session.Session, o ResumeOptions) (*Resumption, error) {
	machine, history, err := a.historyOf(ctx, s, o.DryRun)
	if err != nil {
		return nil, err
	}
	target, err := a.agentFor(history, o.Agent)
	if err != nil {
		return nil, err
	}
	folder, err := machine.Folder(ctx, history)
	if err != nil {
		return nil, err
	}
	r := &Resumption{Agent: target.Name, Session: s.ID, Cwd: folder.Dir, Missing: a.missing(target), Successor: history.Successor(machine.Index.Me())}
	if r.Differences, err = machine.Differences(ctx, history, folder); err != nil {
		return nil, err
	}
	switch {
	case a.stillHas(target, history, folder.Dir):
		r.Command = append(slices.Clone(target.Resume.Command), r.Session)
	case target.Resume.Rebuild != nil:
		err = a.rebuild(ctx, r, machine, history, target, o.Tokens)
	default:
		err = a.handOver(ctx, r, machine, history, target, o.Tokens)
	}
	if err != nil {
		return nil, err
	}
	if r.files != nil || !folder.Same {
		r.Crossing = a.crossing(ctx, history, machine.Finder.Project(ctx, folder.Dir))
	}
	return r, nil
}

func (a *App) readTranscript(ctx context.Context, agentName, path string) {
	if _, err := a.scribe().Backfill(ctx, capture.Backfill{Agents: []string{agentName}, Dirs: []string{path}}); err != nil {
		a.Warn("some turns may not be recorded yet: %v", err)
	}
}

// catchUp records what the hooks have yet to: a turn that was interrupted, or has met the agent's limit.
// Without hooks the user may not want the rest recorded.
func (a *App) catchUp(ctx context.Context, x *index.Index, s session.Session) error {
	source := a.agents.Named(s.Agent)
	if source == nil || !s.Own || !a.isHooked(s.Agent) {
		return nil
	}
	if path := source.NewReader(a.config.Home).Locate(s.ID); path != "" {
		a.readTranscript(ctx, s.Agent, path)
	}
	_, err := x.Refresh(ctx)
	return err
}

// Handover tells a session in Markdown, within some tokens. It needs neither an agent nor a folder.
func (a *App) Handover(ctx context.Context, s session.Session, o ResumeOptions) (string, error) {
	machine, history, err := a.historyOf(ctx, s, o.DryRun)
	if err != nil {
		return "", err
	}
	var differences []string
	if folder, missing := machine.Folder(ctx, history); missing == nil {
		if differences, err = machine.Differences(ctx, history, folder); err != nil {
			return "", err
		}
	}
	return a.brief(ctx, machine, history, o.Tokens, differences)
}

func (a *App) historyOf(ctx context.Context, s session.Session, dryRun bool) (*resume.Machine, *resume.History, error) {
	if !agent.IsSessionID(s.ID) {
		return nil, nil, fmt.Errorf("%q is no id that an agent gives a session: read it with `git diary show`", s.ID)
	}
	x, err := a.Index(ctx)
	if err == nil && !dryRun {
		err = a.catchUp(ctx, x, s)
	}
	if err != nil {
		return nil, nil, err
	}
	here, _ := os.Getwd() // a folder that is gone is no checkout
	home := a.config.Home
	machine := &resume.Machine{Index: x, Paths: a.config.Paths, Finder: coderepo.NewFinder(home), Here: here, Known: a.agents.Projects(home)}
	history, err := resume.Load(ctx, x, s)
	return machine, history, err
}

// agentFor returns the one that was asked for, or else the session's. For work of no known agent, any that is here will do.
func (a *App) agentFor(h *resume.History, name string) (*agent.Agent, error) {
	target := a.agents.Named(cmp.Or(name, h.Agent))
	if installed := a.resumers(); target == nil && name == "" && len(installed) > 0 {
		target = installed[0]
	}
	if target == nil {
		return nil, fmt.Errorf("no agent here can go on with it: give --agent with %s, or print a handover with --brief", agent.Or(a.agents.Names()))
	}
	return target.At(a.config.Home), nil
}

// resumers lists the agents on this machine that can go on with a session.
func (a *App) resumers() agent.List {
	return slices.DeleteFunc(slices.Clone(a.agents), func(one *agent.Agent) bool { return !a.isHere(one) })
}

// isHere does not take another program of the same name for an agent.
func (a *App) isHere(one *agent.Agent) bool {
	_, err := exec.LookPath(one.At(a.config.Home).Resume.Command[0])
	return err == nil && (!one.Setup(a.config.Home).CommonName || safefile.Exists(one.Dir(a.config.Home)))
}

func (a *App) missing(target *agent.Agent) error {
	if _, err := exec.LookPath(target.Resume.Command[0]); err == nil {
		return nil
	}
	remedy := "install it"
	if others := a.resumers(); len(others) > 0 {
		remedy += ", use --agent " + agent.Or(others.Names())
	}
	return fmt.Errorf("%s is not installed: `%s` is not in PATH; %s, or print a handover with --brief", target.Title, target.Resume.Command[0], remedy)
}

// stillHas never takes a teammate's word for an id: it could be that of any session here.
func (a *App) stillHas(target *agent.Agent, h *resume.History, dir string) bool {
	if h.Last().Author != "" || h.Agent != target.Name {
		return false
	}
	reader := target.NewReader(a.config.Home)
	path := reader.Locate(h.ID)
	return path != "" && (target.Resume.Opens == nil || target.Resume.Opens(path, dir)) && h.IsIn(reader, path)
}

// masked applies today's rules to all that a model is to get: to a history, and by a function to what is said of it.
func (a *App) masked(ctx context.Context, h *resume.History) (*resume.History, func(string) string, error) {
	rules := map[string]*redact.Redactor{}
	for _, turn := range h.Turns {
		if rules[turn.Diary] != nil {
			continue
		}
		d, err := a.diary(ctx, turn.Diary)
		if err != nil {
			return nil, nil, err
		}
		if rules[turn.Diary], err = a.shelf.Rules.RedactorFor(ctx, d); err != nil {
			return nil, nil, err
		}
	}
	h = h.Masked(rules)
	if len(h.Turns) == 0 {
		return nil, nil, errors.New("your privacy rules now skip every turn of that session")
	}
	return h, func(text string) string {
		for _, rule := range rules {
			text, _ = rule.Text(text)
		}
		return text
	}, nil
}

// crossing compares where a session is kept with where the turns of a folder go. Nothing crosses out of the
// personal diary, whose project the user has routed since, or from a team into a diary of the user's own.
func (a *App) crossing(ctx context.Context, h *resume.History, project coderepo.Project) string {
	isTeam := func(name string) bool {
		d, err := a.Diary(ctx, name)
		return err != nil || d.Team
	}
	to := a.shelf.Rules.RouteOf(ctx, project).Diary
	for _, from := range lists.Union(lists.Map(h.Turns, func(t resume.Turn) string { return t.Diary })) {
		if from != to && from != diary.Personal && (isTeam(to) || !isTeam(from)) {
			return fmt.Sprintf("The session is kept in the diary %s, but new turns in %s go to the diary %s, and may repeat what it holds.",
				from, a.config.Shorten(project.Root), to)
		}
	}
	return ""
}
