package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/git"
)

var (
	gitHubRepo = config.Define(config.Setting{
		Key: "export.github.repo", Check: repository, Aliases: []string{"exporters.github.local_path", "exporters.github.repo"},
		Help: "The repository that gets daily pages: its URL, OWNER/NAME on GitHub, or the path of a clone",
	})
	gitHubBranch = config.Define(config.Setting{Key: "export.github.branch", Help: "The branch of the pages, instead of the repository's default"})
	gitHubMember = config.Define(config.Setting{
		Key: "export.github.member", Check: folderName, Aliases: []string{"exporters.github.member_name"},
		Help: "Your folder below members/, instead of your id in the diary",
	})
)

// GitHub gets a page for each day, on any git host.
var GitHub = define(Destination{
	Name: "github", Title: "GitHub", open: newGitHub,
	KeepsPages: true, History: true, Erased: "The pages in GitHub are up to date, but that repository's history still has",
	Options: []Option{
		{
			Setting: gitHubRepo, Flag: "repo", AlsoFlag: []string{"local-path"},
			Usage: "the repository's `URL`, or the path of a clone", Question: "URL of the repository", IsPath: true,
		},
		{Setting: gitHubBranch, Flag: "branch", Usage: "the `NAME` of the branch"},
		{Setting: gitHubMember, Flag: "member", AlsoFlag: []string{"member-name"}, Usage: "the `NAME` of your folder"},
	},
})

func folderName(value string) (string, error) {
	value = strings.TrimSpace(value)
	if !regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`).MatchString(value) {
		return "", errors.New("use letters, digits, _, - and dots")
	}
	return value, nil
}

func repository(value string) (string, error) {
	if path, err := homeOrFullPath(value); err == nil {
		return path, nil
	}
	value = config.Unwrap(value)
	switch {
	case regexp.MustCompile(`^\w[\w-]*/[\w.-]+$`).MatchString(value):
		return "https://github.com/" + value, nil
	case strings.Contains(value, ":") && !strings.HasPrefix(value, "-"):
		return value, nil
	}
	return "", errors.New("use a repository's URL, OWNER/NAME on GitHub, or a full path")
}

// gitHub keeps daily pages in an ordinary repository. Each delivery starts from
// the remote's tip in a temporary repository, so it builds on whatever others
// have pushed, and leaves no plain copy beside an encrypted diary.
type gitHub struct {
	*Exporter
	repo, branch, named string
}

func newGitHub(e *Exporter) (target, error) {
	repo, badRepo := e.required(gitHubRepo)
	member, badMember := e.config.Strict(gitHubMember)
	return gitHub{Exporter: e, repo: e.config.Expand(repo), branch: e.config.Get(gitHubBranch), named: member}, errors.Join(badRepo, badMember)
}

// address returns the remote of a clone, whose own files are never touched.
func (g gitHub) address(ctx context.Context) string {
	if _, err := os.Stat(filepath.Join(g.repo, ".git")); err != nil {
		return g.repo
	}
	origin, _ := git.Client{Dir: g.repo}.Output(ctx, "remote", "get-url", "origin") // without one, the clone itself is meant
	if origin != "" && !filepath.IsAbs(origin) && !strings.Contains(origin, ":") {
		origin = filepath.Join(g.repo, origin)
	}
	return cmp.Or(origin, g.repo)
}

// head returns the branch of the pages, and whether the remote has it.
func (g gitHub) head(ctx context.Context, client git.Client, address string) (ref string, exists bool, err error) {
	refs, err := client.Output(ctx, "ls-remote", "--symref", "--", address, "HEAD", "refs/heads/*")
	if err != nil {
		return "", false, fmt.Errorf("cannot read the repository of export.github.repo: %s", config.HideLogins(err.Error()))
	}
	if strings.Contains(refs, "\trefs/heads/roster\n") || strings.HasSuffix(refs, "\trefs/heads/roster") {
		return "", false, errors.New("export.github.repo is the remote of a diary, which has pages already: give an ordinary repository")
	}
	ref = "refs/heads/" + cmp.Or(g.branch, "main")
	if symbolic, ok := strings.CutPrefix(refs, "ref: "); ok && g.branch == "" {
		ref = strings.Fields(symbolic)[0]
	}
	return ref, strings.Contains(refs+"\n", "\t"+ref+"\n"), nil
}

func (g gitHub) check(ctx context.Context) (string, error) {
	address := g.address(ctx)
	ref, _, err := g.head(ctx, git.Client{Unattended: true}, address)
	return fmt.Sprintf("branch %s of %s", strings.TrimPrefix(ref, "refs/heads/"), config.HideLogins(address)), err
}

func (g gitHub) send(ctx context.Context, b batch) error {
	const attempts = 8
	personal, err := g.shelf.Diary(ctx, diary.Personal)
	if err != nil {
		return err
	}
	info, err := personal.Info()
	member, edits := cmp.Or(g.named, info.Member), b.days()
	if err != nil || len(edits) == 0 {
		return err
	}
	dir, err := os.MkdirTemp("", "git-diary-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	cfg := g.config
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(cfg.Duration(config.SyncTimeout), time.Hour))
	defer cancel()
	work := &pagesWork{gitHub: g, member: member, address: g.address(ctx), git: git.Client{Dir: dir, Unattended: true, Config: []string{
		"safe.bareRepository=all", "user.name=" + cmp.Or(cfg.Get(config.UserName), member), "user.email=" + cmp.Or(cfg.Get(config.UserEmail), member+"@localhost"),
	}}}
	work.run(ctx, "", "init", "--bare", "--template=")
	if err := errors.Join(work.err, b.ledger.noteItems(unsure, b.items...)); err != nil {
		return err
	}
	// A push that failed is tried again for as long as the branch keeps moving. That also finds one that did land.
	for attempt, lastTip := 1, "none"; ; attempt++ {
		tip, err := work.publish(ctx, edits)
		if err == nil {
			break
		} else if tip == lastTip || attempt == attempts {
			return errors.New(config.HideLogins(err.Error()))
		}
		lastTip = tip
	}
	for _, edit := range edits {
		err = errors.Join(err, edit.note(b.ledger))
	}
	return err
}

// pagesWork is one delivery. After an error its commands do nothing.
type pagesWork struct {
	gitHub
	git             git.Client
	member, address string
	err             error
}

func (w *pagesWork) run(ctx context.Context, input string, args ...string) (output string) {
	if w.err == nil {
		output, w.err = w.git.Pipe(ctx, strings.NewReader(input), args...)
	}
	return output
}

// publish applies the edits to the remote's tip, which it returns.
func (w *pagesWork) publish(ctx context.Context, edits []*dayEdit) (tip string, err error) {
	ref, exists, err := w.head(ctx, w.git, w.address)
	w.err = err
	commit := []string{"commit-tree", "--no-gpg-sign"}
	if exists {
		w.run(ctx, "", "fetch", "--quiet", "--depth=1", "--no-tags", "--", w.address, ref)
		tip = w.run(ctx, "", "rev-parse", "FETCH_HEAD")
		commit = append(commit, "-p", tip)
	}
	w.run(ctx, "", "read-tree", cmp.Or(tip, "--empty"))
	var days []string
	for _, edit := range edits {
		if w.write(ctx, edit) {
			days = append(days, edit.day)
		}
	}
	if len(days) == 0 {
		return tip, w.err
	}
	subject := "diary: " + days[0]
	if len(days) > 1 {
		subject += " to " + days[len(days)-1]
	}
	id := w.run(ctx, fmt.Sprintf("%s (%s)\n", subject, w.member), append(commit, w.run(ctx, "", "write-tree"))...)
	w.run(ctx, "", "push", "--quiet", "--no-verify", "--", w.address, id+":"+ref)
	return tip, w.err
}

// write puts a day's page in git's index, and reports whether it has changed.
func (w *pagesWork) write(ctx context.Context, edit *dayEdit) bool {
	name, old := path.Join("members", w.member, edit.day+".md"), ""
	if w.run(ctx, "", "ls-files", "--", name) != "" {
		old = w.run(ctx, "", "cat-file", "blob", ":"+name) + "\n"
	}
	text := old
	if day, _ := time.Parse(time.DateOnly, edit.day); old == "" && len(edit.items) > 0 {
		text = "# " + w.style.Lang.LongDate(day) + "\n\n"
	}
	text = edit.apply(text, w.style.Entry).String()
	if text == old {
		return false
	}
	w.run(ctx, "", "update-index", "--add", "--cacheinfo", "100644", w.run(ctx, text, "hash-object", "-w", "--no-filters", "--stdin"), name)
	return true
}
