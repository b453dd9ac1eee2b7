package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

func projectCommand() *cli.Command {
	return &cli.Command{
		Name: "project", Category: groupRead, Usage: "List projects, with their origins and what joined them", ArgsUsage: "[NAME]",
		Description: "Folders are one project when the record shows it. merge and split overrule that, in the settings.",
		Flags:       []cli.Flag{jsonFlag()}, Action: takes(0, 1, runProject),
		Subcommands: []*cli.Command{{
			Name: "merge", Usage: "Say that two projects are one, under the first's name", ArgsUsage: "A B",
			Description: "Each is a project's name, an origin or a folder.",
			Flags:       []cli.Flag{jsonFlag()}, Action: takes(2, 2, runProjectMerge),
		}, {
			Name: "split", Usage: "Say that an origin is a project of its own", ArgsUsage: "ORIGIN",
			Flags: []cli.Flag{jsonFlag()}, Action: takes(1, 1, runProjectSplit),
		}},
	}
}

func runProject(ctx context.Context, c *commandLine) error {
	projects, err := c.app.Projects(ctx, c.Args().First())
	switch {
	case err != nil:
		return err
	case len(projects) == 0 && c.NArg() > 0:
		return fmt.Errorf("there is no project %q: `git diary project` lists them", c.Args().First())
	case len(projects) == 0:
		c.note("No entry has a project yet.")
	}
	return c.showProjects(projects...)
}

func runProjectMerge(ctx context.Context, c *commandLine) error {
	project, err := c.app.MergeProjects(ctx, c.Args().Get(0), c.Args().Get(1))
	if err != nil {
		return err
	}
	return c.showProjects(project)
}

func runProjectSplit(ctx context.Context, c *commandLine) error {
	project, err := c.app.SplitProject(ctx, c.Args().First())
	if err != nil {
		return err
	}
	return c.showProjects(project)
}

func (c *commandLine) showProjects(projects ...index.Project) error {
	if c.Bool("json") {
		return printJSON(c, projects)
	}
	for _, p := range projects {
		c.say("%s", term.Line(p.Name))
		for _, origin := range p.Origins {
			c.say("  %s", term.Line(origin))
			for _, e := range slices.DeleteFunc(slices.Clone(p.Evidence), func(e index.Evidence) bool { return e.Origin != origin }) {
				c.say("    %s", term.Line(c.explain(e)))
			}
		}
	}
	return nil
}

func (c *commandLine) explain(e index.Evidence) string {
	t := c.display().Lang.T
	return fmt.Sprintf(map[string]string{
		index.ByUser:       t("your settings join it with %[1]s", "설정에서 %[1]s 와(과) 합침"),
		index.ByClone:      t("the same clone as %[1]s", "%[1]s 와(과) 같은 클론"),
		index.ByRootCommit: t("shares the root commit %.7[2]s with %[1]s", "%[1]s 와(과) 루트 커밋 %.7[2]s 공유"),
		index.ByCommit:     t("made the commit %.7[2]s, which %[1]s has", "여기서 만든 커밋 %.7[2]s 이(가) %[1]s 에 있음"),
		index.ByPush:       t("pushed to %[1]s", "%[1]s 에 푸시함"),
		index.ByPull:       t("opened a pull request at %[1]s", "%[1]s 에 풀 리퀘스트를 엶"),
		index.ByFolder:     t("was the folder of %[1]s", "%[1]s 의 폴더였음"),
		index.ByWorktree:   t("was a worktree of %[1]s", "%[1]s 의 워크트리였음"),
		index.BySubfolder:  t("was a folder in %[1]s", "%[1]s 안의 폴더였음"),
	}[e.Kind], e.With, e.Detail)
}
