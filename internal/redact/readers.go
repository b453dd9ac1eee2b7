package redact

import (
	"slices"
	"strings"
)

var (
	// isSecretReader knows the programs and subcommands that read a secret, by one word or by two.
	isSecretReader = wordSet(`passwd chpasswd chgpasswd newusers smbpasswd vncpasswd kpasswd mkpasswd htpasswd htdigest
		saslpasswd2 cryptsetup veracrypt kinit ssh-add wpa_passphrase keepassxc-cli systemd-creds gocryptfs encfs argon2
		put-parameter create-secret put-secret-value update-secret encrypt_string hash-password load-key
		secret+set secret+put secret+add secret+create secret+update secret+bulk secret+store
		secrets+set secrets+put secrets+add secrets+create secrets+update secrets+import secrets+versions
		secret:set secrets:set functions:secrets:set apphosting:secrets:set secret:put create+secret env:set env+add env+update variable+set config+set-secret secret-tool+store keyring+set
		pass+insert pass+add gopass+insert gopass+cat kv+put kv+patch vault+write bao+write operator+unseal
		auth+login registry+login docker+login podman+login buildah+login skopeo+login nerdctl+login oras+login
		vault+login bao+login npm+login npm+adduser cargo+login op+signin bw+login bw+unlock`)
	// mayReadSecret knows words that hint at it in any program.
	mayReadSecret = wordSet("login signin auth authenticate unlock su secret secrets password token credentials")
	// isFilter knows programs whose arguments are files and patterns, which hint at nothing.
	isFilter = wordSet(`cat tee grep egrep fgrep rg sed awk cut tr sort uniq head tail wc diff jq yq getent ls git
		base64 md5sum sha1sum sha256sum sha512sum shasum`)
	runsQuotedCommand = wordSet("ssh sh bash zsh dash su")
	isStandardInput   = wordSet("- @- stdin /dev/stdin /dev/fd/0 /proc/self/fd/0 file:///dev/stdin fd:0 <")
)

// inputKind says how surely a command, with any wrappers before it, takes a secret on standard input.
func (t *scan) inputKind(words []word) nameKind {
	args, kind := t.arguments(words), notSecret
	previous := "" // the last argument that is no option
	for i, arg := range args {
		name, rest := programName(arg), args[i+1:]
		switch {
		case isFilter(name) && (previous == "" || args[i-1] == "sudo"):
			return notSecret
		case name == "sudo" && sudoReadsPassword(rest), name == "sshpass" && sshpassReadsPassword(rest),
			isSecretReader(name), previous != "" && isSecretReader(previous+"+"+name), isInputOption(arg, rest):
			return passwordName
		case mayReadSecret(strings.TrimLeft(name, "-")):
			kind = looseName
		}
		if !strings.HasPrefix(arg, "-") {
			previous = name
		}
	}
	return kind
}

// arguments returns the words without quotes, and split up where they are a command for another shell.
func (t *scan) arguments(words []word) []string {
	args, nested := make([]string, 0, len(words)), false
	for _, w := range words {
		arg := t.spell(t.unquote(w))
		arg = arg[:min(len(arg), maxCommandHead)]
		if nested && strings.Contains(arg, " ") {
			args = append(args, strings.Fields(arg)...)
		} else {
			args = append(args, strings.TrimRightFunc(arg, followsCommand))
		}
		nested = nested || runsQuotedCommand(programName(arg))
	}
	return args
}

// followsCommand reports whether r may belong to the sentence around a command.
func followsCommand(r rune) bool { return isWide(r) || strings.ContainsRune(".,:!?*", r) }

func programName(arg string) string {
	if _, name, ok := strings.Cut(arg, "bin/"); ok {
		arg = name
	}
	return strings.TrimSuffix(arg, ".exe")
}

// sudoReadsPassword looks for -S among sudo's own options.
func sudoReadsPassword(args []string) bool {
	for i := 0; i < len(args) && strings.HasPrefix(args[i], "-"); i++ {
		option := args[i]
		if option == "--stdin" || !strings.HasPrefix(option, "--") && strings.Contains(option, "S") {
			return true
		}
		if slices.Contains([]string{"-u", "-g", "-p", "--user", "--group", "--prompt"}, option) {
			i++
		}
	}
	return false
}

// sshpassReadsPassword reports whether no option names another source.
func sshpassReadsPassword(args []string) bool {
	if len(args) > 1 && args[0] == "-f" {
		return isStandardInput(args[1])
	}
	return len(args) > 0 && !anyOf(strings.HasPrefix, args[0], "-p", "-e", "-f")
}

// isInputOption knows options such as --password-stdin, --with-token and --key-file=-.
func isInputOption(arg string, rest []string) bool {
	name, value := arg, ""
	switch equals := strings.LastIndexByte(arg, '='); {
	case equals >= 0:
		name, value = arg[:equals], arg[equals+1:]
	case !strings.HasPrefix(arg, "-"):
		return false
	case len(rest) > 0:
		value = rest[0]
	}
	name = strings.ToLower(name)
	isAboutSecret := anyOf(strings.Contains, name, "pass", "pwd", "secret", "token", "key")
	if !isAboutSecret || strings.Contains(name, "pub") {
		return false
	}
	return strings.Contains(name, "stdin") || strings.HasPrefix(name, "--with-") || strings.HasSuffix(name, "-fd") || isStandardInput(value)
}

// storesSecret reports whether a command's output goes to a file such as db_password.txt or .pgpass.
func (t *scan) storesSecret(words []word) bool {
	redirect := slices.IndexFunc(words, func(w word) bool { return t.at(w.start) == '>' })
	if redirect < 0 {
		return false
	}
	file := strings.TrimLeft(t.spell(words[redirect]), ">")
	if file == "" && redirect+1 < len(words) {
		file = t.spell(t.unquote(words[redirect+1]))
	}
	name := strings.TrimSuffix(strings.TrimPrefix(file[strings.LastIndexByte(file, '/')+1:], "."), ".txt")
	if !all(name, isName) || name == "passwd" {
		return false
	}
	return classifyName(name) >= tokenName || name == "pgpass" || strings.HasSuffix(name, "_pass")
}
