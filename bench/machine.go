//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// machine is a user with a home of their own and a clean environment.
type machine struct {
	home, dir, stdin string
	env              []string
}

func (b *bench) machine(name, transcripts string, initFlags ...string) machine {
	m := b.existing(name, transcripts)
	check(os.RemoveAll(m.home))
	check(os.MkdirAll(m.home, 0o700))
	m.diary(append([]string{"init", "--no-install", "--name", "Alice", "--email", "alice@example.com"}, initFlags...)...)
	return m
}

// existing is a machine as an earlier run has left it.
func (b *bench) existing(name, transcripts string) machine {
	home := filepath.Join(b.dir, name)
	return machine{home: home, dir: home, env: append(sandbox.Environ(home), "PATH="+b.bin+":"+os.Getenv("PATH"), "CLAUDE_CONFIG_DIR="+transcripts)}
}

type result struct {
	took   time.Duration
	output string
}

func (m machine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = m.dir, m.env, strings.NewReader(m.stdin)
	return cmd
}

// run times a program. It then waits for the workers that it started, which inherit a pipe, so that they disturb no other.
func (m machine) run(program string, args ...string) result {
	const kept = 1 << 20
	output, messages := must(os.Create(filepath.Join(m.home, "stdout"))), must(os.Create(filepath.Join(m.home, "stderr")))
	defer output.Close()
	defer messages.Close()
	ended, running, err := os.Pipe()
	check(err)
	defer ended.Close()
	cmd := m.command(program, args...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = output, messages, []*os.File{running}
	start := time.Now()
	err = cmd.Run()
	took := time.Since(start)
	check(running.Close())
	must(io.Copy(io.Discard, ended))
	if err != nil {
		log.Fatalf("%s %q: %v\n%s", program, args, err, must(os.ReadFile(messages.Name())))
	}
	return result{took, strings.TrimSpace(string(must(io.ReadAll(io.NewSectionReader(output, 0, kept)))))}
}

// peakMemory returns the MB of a command's largest process. A child starts with its parent's
// peak, so the command is started by a fresh copy of this program, which holds no corpus.
func (m machine) peakMemory(args ...string) float64 {
	printed := m.run(must(os.Executable()), append([]string{"-memory-of", "git", "diary"}, args...)...).output
	return must(strconv.ParseFloat(printed, 64))
}

func printPeakMemory(command []string) {
	cmd := exec.Command(command[0], command[1:]...)
	check(cmd.Run())
	memory := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
	if runtime.GOOS != "darwin" { // which alone counts bytes
		memory *= 1024
	}
	fmt.Println(memory)
}

func (m machine) diary(args ...string) result {
	return m.run("git", append([]string{"diary"}, args...)...)
}

// expect is diary for a command whose output shows that it did its work.
func (m machine) expect(want string, args ...string) result {
	r := m.diary(args...)
	if !strings.Contains(strings.ReplaceAll(r.output, ",", ""), want) {
		log.Fatalf("git diary %q printed no %q:\n%.500s", args, want, r.output)
	}
	return r
}

// expectSteps ends the run unless the newest entry has steps, or has none, as wanted.
func (m machine) expectSteps(want bool) {
	var newest struct{ ID string }
	check(json.Unmarshal([]byte(m.diary("log", "-n", "1", "--json").output), &newest))
	var shown struct{ Steps []json.RawMessage }
	check(json.Unmarshal([]byte(m.diary("show", newest.ID, "--steps", "--json").output), &shown))
	found := len(shown.Steps) > 0
	if found != want {
		log.Fatalf("the diary in %s has steps: %t, but its figures need: %t", m.home, found, want)
	}
}

func (m machine) version() time.Duration { return m.diary("version").took }

const versionName = "`git diary version`"

// timing does some work, and returns how long the part of interest took.
type timing func() time.Duration

// medians takes turns between timings, after a round to warm up, so that a busy moment slows all alike.
func medians(rounds int, timings ...timing) []time.Duration {
	samples := make([][]time.Duration, len(timings))
	for round := range rounds + 1 {
		for i, timing := range timings {
			if took := timing(); round > 0 {
				samples[i] = append(samples[i], took)
			}
		}
	}
	var middle []time.Duration
	for _, times := range samples {
		slices.Sort(times)
		middle = append(middle, times[len(times)/2])
	}
	return middle
}

func ratio(rounds int, work, baseline timing) float64 {
	times := medians(rounds, work, baseline)
	return over(times[0], times[1])
}

func over(a, b time.Duration) float64 { return float64(a) / float64(b) }

func entries(size int) string { return fmt.Sprintf("%gk", float64(size)/1000) }
