package forge

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// Deed is what a command did with a pull request or a branch.
type Deed int

// The deeds.
const (
	Opens    Deed = iota
	Merges        // a pull request
	Drops         // closes one
	Reopens       // one that was closed
	Names         // gives one a title, or tries to open one with it
	MayClose      // tries to merge or close one, and its exit status is hidden
	Joins         // merges a branch with git
	Deletes       // a branch, by force, and not in tidying up after a pull
)

// Dealing is one deed. What its command did not name is zero, and means that of the current branch.
type Dealing struct {
	Deed   Deed
	Pull   int
	Branch string
	Title  string // of a pull request that it opened or renamed
	Into   string // the branch that another joins
	// Where is the repository that the command names, or else the folder that it went to: absolute, or starting with "~" or ".".
	Where string
}

// Dealings returns what a turn's commands did with pull requests and branches, in order.
func Dealings(commands []entry.Command) []Dealing {
	if !slices.ContainsFunc(commands, func(c entry.Command) bool { return mayDeal(c.Command) }) {
		return nil
	}
	var d dealer
	for _, command := range commands {
		if !strings.Contains(command.Command, "git") && !mayDeal(command.Command) {
			continue
		}
		runs, isWhole := runsOf(command.Command)
		for _, run := range runs {
			d.failed = command.Exit != nil && *command.Exit != 0
			d.sure = command.Exit != nil && !d.failed && !run.Hidden && isWhole
			d.where = folderOf(run.Dir)
			switch run.Program {
			case "gh", "glab":
				d.client(run)
			case "git":
				d.git(run.Arguments)
			}
		}
	}
	return d.dealings
}

// mayDeal is a cheap look at a command.
func mayDeal(text string) bool {
	has := func(part string) bool { return strings.Contains(text, part) }
	return has("gh") && has(" pr ") || has("glab") || has("git") && (has(" merge ") || has(" branch ") && (has("D") || has("f")))
}

// These stand for the folders that a turn's commands do not spell.
const (
	startFolder = "/\x01/\x01/\x01/\x01/\x02"
	homeFolder  = "/\x03"
)

// runsOf also reads a command that was cut in the long text of a pull request.
func runsOf(text string) (runs []shell.Run, isWhole bool) {
	if runs := shell.Parse(text, startFolder, homeFolder).Runs; len(runs) > 0 {
		return runs, true
	}
	text, _, _ = strings.Cut(text, " --body")
	text, _, _ = strings.Cut(text, " --description")
	return shell.Parse(text, startFolder, homeFolder).Runs, false
}

func folderOf(dir string) string {
	switch dir = filepath.ToSlash(dir); {
	case dir == "", dir == startFolder:
		return ""
	case strings.HasPrefix(dir, startFolder):
		return "." + strings.TrimPrefix(dir, startFolder)
	case strings.HasPrefix(dir, "/\x01"):
		return path.Join("..", strings.ReplaceAll(dir, "/\x01", ""))
	}
	return strings.Replace(dir, homeFolder, "~", 1)
}

// dealer follows a turn's commands.
type dealer struct {
	dealings []Dealing
	branch   string // what the turn has checked out
	pull     int    // or the pull request that it has
	pulled   bool   // it has fetched, so that a branch may be deleted for being merged

	// Of the program at hand.
	sure, failed bool
	where        string
}

// unknown is what the shell would have expanded.
const unknown = "\x00"

func (d *dealer) add(dealing Dealing) {
	dealing.Where = cmp.Or(dealing.Where, d.where)
	if strings.Contains(dealing.Title, unknown) {
		dealing.Title = ""
	}
	isEmpty := dealing.Deed == Names && dealing.Title == ""
	if !isEmpty && !strings.Contains(dealing.Branch+dealing.Into, unknown) {
		d.dealings = append(d.dealings, dealing)
	}
}

// client reads gh and glab.
func (d *dealer) client(run shell.Run) {
	valued := strings.Fields(`-R --repo -t --title -b --body -F --body-file -B --base -H --head --subject -A --author-email
		--match-head-commit --comment --label --assignee --reviewer --milestone --add-label --remove-label --add-reviewer --add-assignee`)
	if run.Program == "glab" {
		valued = strings.Fields(`-R --repo -t --title --description -b --target-branch --source-branch -m --message --squash-message --sha
			-l --label -a --assignee --reviewer`)
	}
	words := shell.ParseOptions(run.Arguments, valued...).Operands()
	if len(words) < 2 || words[0] != "pr" && words[0] != "mr" || d.failed {
		return
	}
	verb := words[1]
	valued = append(valued, map[string][]string{"close": {"-c"}, "reopen": {"-c"}, "create": {"-d", "-s"}, "update": {"-d"}}[verb]...)
	if run.Program == "gh" {
		valued = slices.DeleteFunc(valued, func(name string) bool { return name == "-d" || name == "-s" })
	}
	o := shell.ParseOptions(run.Arguments, valued...)
	if o.Has("--help", "-h", "--dry-run", "--web", "-w", "--auto", "--disable-auto") || waitsForPipeline(o) {
		return
	}
	dealing := d.target(o, verb)
	choose := func(ifSure, otherwise Deed) {
		if dealing.Deed = otherwise; d.sure {
			dealing.Deed = ifSure
		}
		d.add(dealing)
	}
	switch verb {
	case "create", "new":
		dealing.Title = o.Value("--title", "-t")
		choose(Opens, Names)
	case "edit", "update":
		dealing.Title = o.Value("--title", "-t")
		choose(Names, Names)
	case "merge", "accept":
		choose(Merges, MayClose)
	case "close":
		choose(Drops, MayClose)
	case "reopen":
		choose(Reopens, MayClose)
	case "checkout", "co":
		d.branch, d.pull = dealing.Branch, dealing.Pull
	}
}

func waitsForPipeline(o shell.Options) bool {
	flags := []string{"--auto-merge", "--when-pipeline-succeeds"}
	return o.Has(flags...) && o.Value(flags...) != "false"
}

// target returns the pull request that a client's command is about.
func (d *dealer) target(o shell.Options, verb string) Dealing {
	dealing := Dealing{Branch: d.branch, Pull: d.pull, Where: o.Value("--repo", "-R")}
	name := ""
	if verb == "create" || verb == "new" {
		name = o.Value("--head", "-H", "--source-branch", "-s")
	} else if words := o.Operands(); len(words) > 2 {
		name = words[2]
	}
	number, err := strconv.ParseUint(strings.TrimLeft(name, "#!"), 10, 31)
	switch pull, isAddress := ParsePull(name); {
	case isAddress:
		return Dealing{Pull: pull.Number, Where: pull.Repository}
	case err == nil:
		dealing.Branch, dealing.Pull = "", int(number)
	case name != "":
		dealing.Branch, dealing.Pull = name[strings.Index(name, ":")+1:], 0
	}
	return dealing
}

func (d *dealer) git(arguments []string) {
	for len(arguments) > 1 && strings.HasPrefix(arguments[0], "-") {
		if dir := path.Clean(arguments[1]); arguments[0] == "-C" && strings.IndexAny(dir, "/~") != 0 {
			d.where = folderOf(path.Join(startFolder, dir))
		} else if arguments[0] == "-C" {
			d.where = folderOf(dir)
		}
		if arguments[0] == "-C" || arguments[0] == "-c" {
			arguments = arguments[1:]
		}
		arguments = arguments[1:]
	}
	if len(arguments) == 0 {
		return
	}
	switch verb, rest := arguments[0], arguments[1:]; verb {
	case "pull", "fetch":
		d.pulled = true
	case "checkout", "switch":
		d.checkOut(rest)
	case "merge":
		o := shell.ParseOptions(rest, "-m", "--message", "-F", "--file", "-s", "--strategy", "-X", "--strategy-option")
		takesWork := d.sure && d.pull == 0 && !o.Has("--abort", "--quit", "--no-commit", "--help") && o.Value("-s", "--strategy") != "ours"
		for _, branch := range o.Operands() {
			if takesWork {
				d.add(Dealing{Deed: Joins, Branch: strings.TrimPrefix(branch, "origin/"), Into: d.branch})
			}
		}
	case "branch":
		o := shell.ParseOptions(rest)
		isForced := o.Has("-D") || o.Has("-d", "--delete") && o.Has("-f", "--force")
		for _, branch := range o.Operands() {
			if isForced && d.sure && !d.pulled && !o.Has("-r", "--remotes") {
				d.add(Dealing{Deed: Deletes, Branch: branch})
			}
		}
	}
}

// isExtension tells the end of "main.go" from that of "release-1.2".
func isExtension(end string) bool {
	return len(end) > 1 && len(end) < 5 && strings.Trim(end, "abcdefghijklmnopqrstuvwxyz") == ""
}

func (d *dealer) checkOut(arguments []string) {
	creating := []string{"-b", "-B", "-c", "-C", "--create", "--orphan"}
	o := shell.ParseOptions(arguments, creating...)
	branch := o.Value(creating...)
	if branch == "" && len(o.Operands()) == 1 && !slices.Contains(arguments, "--") {
		branch = o.Operands()[0]
	}
	if extension := strings.TrimPrefix(path.Ext(branch), "."); branch == "" || branch == "." || isExtension(extension) {
		return // it restores files
	}
	if branch == "-" || d.failed {
		branch = unknown
	}
	// The entry's branch may be the one that the turn ended on.
	d.dealings = slices.DeleteFunc(d.dealings, func(earlier Dealing) bool { return earlier.Deed == Joins && earlier.Into == "" })
	d.branch, d.pull = branch, 0
}
