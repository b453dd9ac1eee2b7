package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/dashboard"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

const dashboardFile = "dashboard.html"

func dashboardCommand() *cli.Command {
	return &cli.Command{
		Name: "dashboard", Category: groupRead, Usage: "Browse the diary in a web page",
		Description: "Writes one self-contained file and opens it. With --serve the page stays up to date.\n" +
			"The filters limit what is in it.\n\n" +
			"git diary dashboard --serve\ngit diary dashboard -p shop --month 2026-07 -o july.html",
		Flags: filterFlags(
			&cli.BoolFlag{Name: "serve", Usage: "serve the page on this machine until interrupted"},
			&cli.IntFlag{Name: "port", Value: 8787, Usage: "serve on this `PORT`; 0 is any that is free"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to this `FILE`, and do not open it"},
			&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Value: 2000, Usage: "a file holds the newest `N` entries whole; 0 is all"},
			&cli.BoolFlag{Name: "no-open", Usage: "do not start a browser"},
			&cli.IntFlag{Name: "months", Usage: "the last `N` times 30 days", DefaultText: "none"},
		),
		Action: noArguments(runDashboard),
	}
}

func runDashboard(ctx context.Context, c *commandLine) error {
	serve := c.Bool("serve") || c.IsSet("port")
	switch port := c.Int("port"); {
	case serve && (c.IsSet("output") || c.IsSet("limit")):
		return usagef("-o and -n are for a file: leave them out, or leave out --serve and --port")
	case port < 0 || port > 65535:
		return usagef("--port cannot be %d: give 1 to 65535, or 0 for any that is free", port)
	case c.IsSet("output") && c.String("output") == "":
		return usagef("-o is empty: name a file, or give - for standard output")
	}
	f, err := c.dashboardFilter()
	if err != nil {
		return err
	}
	if serve {
		return serveDashboard(ctx, c, f)
	}
	return saveDashboard(ctx, c, f)
}

// dashboardFilter is [commandLine.filter] with agent-diary's --months.
func (c *commandLine) dashboardFilter() (index.Filter, error) {
	const mostMonths = 1200
	f, err := c.filter()
	switch months := c.Int("months"); {
	case err != nil || !c.IsSet("months"):
	case f.HasPeriod():
		err = usagef("give one period: --months N, --days N, --month YYYY-MM, or --from and --to YYYY-MM-DD")
	case months < 1:
		err = usagef("--months cannot be %d: give 1 or more, as in --months 3", months)
	default:
		f.From, _ = c.lastDays(30 * min(months, mostMonths))
	}
	return f, err
}

// dashboardScope repeats the filters that were given.
func (c *commandLine) dashboardScope() string {
	var words []string
	for _, flag := range filterFlags(&cli.IntFlag{Name: "months"}) {
		if name := flag.Names()[0]; name == "kind" && c.IsSet(name) {
			words = append(words, "--kind", strings.Join(c.StringSlice(name), ","))
		} else if c.IsSet(name) {
			words = append(words, "--"+name, c.String(name))
		}
	}
	return strings.Join(words, " ")
}

func serveDashboard(ctx context.Context, c *commandLine, f index.Filter) error {
	listener, err := dashboard.Listen(c.Int("port"))
	if err != nil {
		return fmt.Errorf("port %d is busy or not allowed (%w): stop what uses it, or choose another with --port; 0 is any that is free", c.Int("port"), err)
	}
	defer listener.Close()
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	c.say("%s", listener.URL())
	c.note("The dashboard is at this address, which is for you alone. Ctrl-C stops it.")
	if !c.Bool("no-open") {
		lead := filepath.Join(c.settings().Cache, "dashboard-"+strconv.Itoa(os.Getpid())+".html")
		defer os.Remove(lead)
		c.noteUnopened(listener.Open(lead))
	}
	return dashboard.New(c.app, c.settings(), x, c.openEnded(f), c.dashboardScope()).Serve(ctx, listener)
}

func saveDashboard(ctx context.Context, c *commandLine, f index.Filter) error {
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	omitted, err := dashboard.New(c.app, c.settings(), x, f, c.dashboardScope()).Save(ctx, &page, f.Limit)
	if err != nil {
		return err
	}
	if omitted > 0 {
		c.note("The overview covers everything, but only the newest %s can be read in the file; -n 0 or --serve shows all.", plural(f.Limit, "entry", "entries"))
	}
	if c.String("output") == "-" {
		c.notePlain(ctx, "this page")
		_, err := page.WriteTo(c.stdout)
		return err
	}
	path, err := c.dashboardPath(ctx)
	if err != nil {
		return err
	}
	if c.IsSet("output") {
		err = os.WriteFile(path, page.Bytes(), 0o600)
	} else {
		err = safefile.WriteUnsynced(path, page.Bytes(), 0o600)
	}
	if err != nil {
		return err
	}
	c.say("%s", path)
	c.notePlain(ctx, path)
	if !c.IsSet("output") && !c.Bool("no-open") {
		c.noteUnopened(dashboard.Open(path))
	}
	return nil
}

// dashboardPath is by default in the cache, which goes whenever an entry is
// erased. But the cache of an encrypted diary holds nothing in the clear.
func (c *commandLine) dashboardPath(ctx context.Context) (string, error) {
	if c.IsSet("output") {
		return c.outputFile(dashboardFile)
	}
	if !c.app.Encrypted(ctx) {
		return filepath.Join(c.settings().Cache, dashboardFile), nil
	}
	c.note("Delete the file when you are done. --serve leaves no copy on the disk.")
	dir, err := os.MkdirTemp("", "git-diary-")
	return filepath.Join(dir, dashboardFile), err
}

func (c *commandLine) noteUnopened(err error) {
	if err != nil {
		c.note("Open it in a browser yourself: none could be started (%v).", err)
	}
}
