package script

import (
	"slices"
	"strings"
)

// wrapper is a program that runs the rest of its arguments.
type wrapper struct {
	valued   string   // its options that take a value
	verbs    []string // if any, it runs something only after one of them
	operands int      // that stand before the command, such as a host
}

func wrapperOf(program string) (wrapper, bool) {
	switch program {
	case "command", "builtin", "exec", "nohup", "time", "setsid", "busybox", "unbuffer", "caffeinate", "npx", "bunx", "cross-env", "winpty":
		return wrapper{}, true
	case "sudo", "doas":
		return wrapper{valued: "-u -g -p -h -C -D -U --user --group --prompt --chdir"}, true
	case "env":
		return wrapper{valued: "-u -C --unset --chdir"}, true
	case "nice", "ionice", "stdbuf", "watch":
		return wrapper{valued: "-n -c -i -o -e"}, true
	case "xargs", "parallel":
		return wrapper{valued: "-n -I -P -L -d -s -a -j"}, true
	case "timeout", "gtimeout", "chroot", "flock":
		return wrapper{valued: "-k -s -w --signal --kill-after", operands: 1}, true
	case "sshpass", "dotenv", "wsl":
		return wrapper{valued: "-p -f -d -e -u"}, true
	case "ssh":
		return wrapper{valued: "-b -c -D -E -F -i -J -L -l -m -o -p -R -S -W", operands: 1}, true
	case "docker", "podman", "nerdctl", "docker-compose", "kubectl", "oc", "lxc", "incus":
		return wrapper{verbs: []string{"exec", "run"}, operands: 1, valued: `-e -u -w -v -p -c -n -f -l -H --env --user --workdir --volume --publish
			--name --network --env-file --mount --platform --container --namespace --context --kubeconfig --file --label --profile --project-name`}, true
	case "uv", "poetry", "pipenv", "pdm", "conda", "bundle", "pnpm", "npm", "yarn", "doppler", "op", "railway", "heroku", "dotenvx", "infisical":
		return wrapper{verbs: []string{"exec", "run"}, valued: "-n -a -f --app --with --env-file --project --config"}, true
	case "direnv", "aws-vault":
		return wrapper{verbs: []string{"exec"}, operands: 1}, true
	}
	return wrapper{}, false
}

// command returns the arguments from the wrapped program on; none if there is no such program.
func (w wrapper) command(args []Word) []Word {
	const wordsBeforeVerb = 1 // as in "docker compose exec"
	valued, awaitsVerb, passed := strings.Fields(w.valued), len(w.verbs) > 0, 0
	for i := 0; i < len(args); i++ {
		switch text := args[i].Text; {
		case slices.Contains(valued, text):
			i++
		case strings.HasPrefix(text, "-"), isAssignment(text):
		case awaitsVerb && slices.Contains(w.verbs, text):
			awaitsVerb, passed = false, 0
		case awaitsVerb && passed == wordsBeforeVerb:
			return nil
		case awaitsVerb, passed < w.operands:
			passed++
		default:
			return args[i:]
		}
	}
	return nil
}

// unwrap drops the programs that only start another, and reads the script of a shell.
func (c *Command) unwrap(r *reader) {
	for range maxDepth {
		program := c.Program()
		w, wraps := wrapperOf(program)
		if !wraps {
			break
		}
		inner := w.command(c.Args[1:])
		onlyLooksUp := program == "command" && len(inner) < len(c.Args)-1
		if len(inner) == 0 || onlyLooksUp {
			break
		}
		c.Args, c.FromInput = inner, c.FromInput || program == "xargs" || program == "parallel"
		takesLine := slices.Contains([]string{"ssh", "watch", "heroku", "parallel"}, program)
		if takesLine && strings.ContainsAny(inner[0].Text, " ;|") {
			c.run(r, inner)
			return
		}
	}
	if len(c.Args) == 0 {
		return
	}
	rest := c.Args[1:]
	option := slices.IndexFunc(rest, func(w Word) bool { return isScriptOption(w.Text) })
	switch program := c.Program(); {
	case program == "eval" && len(rest) > 0:
		c.run(r, rest)
	case !isShell(program):
	case option >= 0 && option+1 < len(rest):
		c.run(r, rest[option+1:])
	case len(c.Documents) > 0 && c.readsScript():
		c.Script = r.shell(c.Documents[0].Word) // a here-string: a document's lines come later
	}
}

// run makes c a shell that runs some words: a script in quotes, or else a command with its arguments.
func (c *Command) run(r *reader, words []Word) {
	if len(words) > 1 && !strings.ContainsAny(words[0].Text, " ;|") {
		c.Args = words
		return
	}
	c.Args = append([]Word{{Text: "sh"}}, words...)
	c.Script = append(c.Script, r.shell(words[0])...)
}

func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ash", "ksh", "fish", "su", "pwsh", "powershell", "cmd"}, program)
}

func isScriptOption(text string) bool {
	isShort := len(text) <= 5 && strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "--") && strings.Contains(text, "c")
	return isShort || strings.EqualFold(text, "-command") || strings.EqualFold(text, "--command") || strings.EqualFold(text, "/c")
}

// readsScript reports whether c runs what it is given on standard input.
func (c *Command) readsScript() bool {
	isOperand := func(w Word) bool { return !strings.HasPrefix(w.Text, "-") }
	return c.Program() == "ssh" || isShell(c.Program()) && !slices.ContainsFunc(c.Args[1:], isOperand)
}
