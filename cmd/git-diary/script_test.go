package main

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// TestScripts runs each file of testdata/scripts on a machine of its own.
//
// A script starts in Alice's empty $HOME, and its files lie outside, in $WORK. Its PATH has
// git, git-diary and sh, and so no agent. Beside testscript's own commands it has these:
//
//	diary ARGS            run git-diary, which must succeed, until its workers have ended too
//	exits N diary ARGS    the same, for another exit status
//	prints [LINE...]      the last command's output was exactly these lines
//	capture NAME [REGEXP] set a variable to that output, or to the first group in it
//	sh SCRIPT             run a shell script, with the usual programs of $FULL_PATH
//	project DIR           make a code repository with one commit
//	nowhere TEXT          no file and no git object below $HOME holds the text
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts", Setup: scriptSetup, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"diary":   scriptCommand(0, func(ts *testscript.TestScript, args []string) { scriptDiary(ts, 0, args) }),
			"exits":   scriptCommand(2, scriptExits),
			"prints":  scriptCommand(0, scriptPrints),
			"capture": scriptCommand(1, scriptCapture),
			"sh":      scriptCommand(1, scriptShell),
			"project": scriptCommand(1, scriptProject),
			"nowhere": scriptCommand(1, scriptNowhere),
		},
	})
}

// scriptScene is what a script's commands know of its test.
type scriptScene struct {
	sandbox.Machine
	t testing.TB
}

func scriptSetup(env *testscript.Env) error {
	t := env.T().(testing.TB)
	m := setupMachine(t).WithGnuPG()
	env.Vars = append([]string{"WORK=" + env.WorkDir, "FULL_PATH=" + os.Getenv("PATH")}, m.Env...)
	env.Cd, env.Values["scene"] = m.Home, scriptScene{m, t}
	return nil
}

func scriptCommand(leastArgs int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < leastArgs {
			ts.Fatalf("bad usage: see TestScripts")
		}
		run(ts, args)
	}
}

func scriptDiary(ts *testscript.TestScript, want int, args []string) {
	// Workers inherit descriptor 3, and Exec reads the output to its end.
	err := ts.Exec("sh", append([]string{"-c", `exec git-diary "$@" 3>&1`, "sh"}, args...)...)
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strings.Contains(ts.ReadFile("stderr"), "\ngoroutine ") { // its status is that of a usage error
		ts.Fatalf("a panic")
	}
	if status != want {
		ts.Fatalf("exit status %d, want %d", status, want)
	}
}

func scriptExits(ts *testscript.TestScript, args []string) {
	want, err := strconv.Atoi(args[0])
	if err != nil || args[1] != "diary" {
		ts.Fatalf("usage: exits N diary ARGS")
	}
	scriptDiary(ts, want, args[2:])
}

func scriptPrints(ts *testscript.TestScript, lines []string) {
	if want := strings.Join(append(lines, ""), "\n"); ts.ReadFile("stdout") != want {
		ts.Fatalf("the output is not %q", want)
	}
}

func scriptCapture(ts *testscript.TestScript, args []string) {
	value := strings.TrimSuffix(ts.ReadFile("stdout"), "\n")
	if len(args) > 1 {
		match := regexp.MustCompile(args[1]).FindStringSubmatch(value)
		if len(match) < 2 {
			ts.Fatalf("no group of %#q in the output", args[1])
		}
		value = match[1]
	}
	if value == "" {
		ts.Fatalf("nothing to capture")
	}
	ts.Setenv(args[0], value)
}

func scriptShell(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec("sh", "-ec", "PATH=$FULL_PATH; "+args[0]))
}

func scriptProject(ts *testscript.TestScript, args []string) {
	ts.Value("scene").(scriptScene).Project(ts.MkAbs(args[0]))
}

func scriptNowhere(ts *testscript.TestScript, texts []string) {
	scene := ts.Value("scene").(scriptScene)
	if places := trustPlaces(scene.t, scene.Machine, texts...); len(places) > 0 {
		ts.Fatalf("found %q", places)
	}
}
