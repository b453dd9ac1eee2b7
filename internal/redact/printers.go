package redact

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/redact/script"
)

var (
	isEcho = wordSet("echo printf print yes write-output write-host")
	// isLister knows programs that print at most the names of the files that they are given.
	isLister = wordSet(`ls ll tree find fd stat file du realpath readlink basename dirname test [ [[ rm rmdir unlink shred touch mkdir chmod chown
		chgrp which cd pushd ssh-add ssh-keygen ssh-copy-id keytool direnv dir get-childitem gci test-path remove-item new-item unset`)
	isCopier = wordSet("cp mv ln install scp rsync copy copy-item move-item")
	// isSink knows programs that show nothing of what they read.
	isSink     = wordSet("wc md5sum sha1sum sha256sum sha512sum shasum cksum pbcopy xclip xsel wl-copy clip true")
	isSearcher = wordSet("grep egrep fgrep zgrep rg ag ack ugrep select-string sls findstr")
	// takesProgram knows those whose first operand is no file.
	takesProgram = wordSet("sed gsed awk gawk jq yq")
	// isPrinter knows programs that print a file whatever option stands before it.
	isPrinter = wordSet(`cat tac nl head tail less more bat batcat xxd od hexdump strings base64 sort uniq cut tr diff sdiff comm paste column
		rev fold openssl gpg type get-content gc xargs tee`)
	isInterpreter = wordSet("python node nodejs bun deno ruby perl php tsx ts-node")
	// isSettingsOption knows options whose file a program uses, and does not print.
	isSettingsOption = wordSet(`-i -e -f -F --env-file --envfile --env --dotenv --kubeconfig -var-file --var-file -state --key --key-file --keyfile
		--cert --cacert --tls-key --ssl-key --private-key --identity --netrc-file --userconfig --config --config-file --defaults-file
		--defaults-extra-file --from-file --from-env-file --secret --exclude --exclude-dir --ignore -v --volume -o --output -out -keyout -m --message`)
	isValuedSearchOption = wordSet("-A -B -C -m -t -T -g -d --glob --type --include --exclude --exclude-dir --max-count --context")
	isPrintingGitVerb    = wordSet("show diff log blame annotate cat-file grep stash archive whatchanged format-patch diff-tree diff-index config")
)

// secretCommands print secrets or an environment. Each line has words that must
// all be there, in any order; the first is the program, and | parts choices.
const secretCommands = `gh|glab auth token
gh|glab auth status -t|--show-token
git credential|credential-* fill|get
docker|podman|nerdctl|docker-compose inspect
docker|podman compose config|convert
docker-compose config|convert
docker-credential-*|git-credential-* get
kubectl|oc get secret|secrets|secret/*|secrets/*|secret,*|*,secret|*,secrets -o*|--output*|--template*
kubectl|oc config view
kubectl|oc create token
kubectl|oc view-secret|extract
oc whoami -t|--show-token
helm get values|all|manifest
aws get-secret-value|batch-get-secret-value|get-parameter|get-parameters|get-parameters-by-path|get-parameter-history|decrypt
aws get-login-password|get-login|get-authorization-token|get-session-token|get-federation-token|get-token|assume-role*|get-role-credentials
aws export-credentials|create-access-key|create-key-pair|generate-db-auth-token|get-function-configuration|get-function
aws-vault export
gcloud print-access-token|print-identity-token|print-refresh-token|get-key-string|config-helper
gcloud secrets access
az get-access-token|create-for-rbac|show-connection-string|list-keys|list-publishing-*
az secret show|download|set
az keys|credential|appsettings list|show|reset
vault|bao read|unwrap|login|decrypt
vault|bao kv get
vault|bao token|operator create|lookup|init
vault|bao print token
op read|inject|signin
op item|document get
bw get|list|unlock|export|login
lpass|keepassxc-cli show|export
pass|gopass show|cat|otp|grep|generate|*/*
security find-generic-password|find-internet-password|dump-keychain
secret-tool lookup|search
keyring get
doppler|infisical secrets|export
chamber read|export|env
dotenvx|dotenv get|list|decrypt
sops|gpg|gpg2|age -d|--decrypt|decrypt|--export-secret-*
ansible-vault view|decrypt
age-keygen
wg genkey|genpsk|showconf
rails credentials:show
heroku config|config:get|auth:token|pg:credentials:url|redis:credentials|authorizations:create
railway variables
netlify env:list|env:get
fly|flyctl auth|tokens token|create
npm token create
terraform|tofu output -raw|-json|--raw|--json
terraform|tofu state pull
terraform|tofu show -json
pulumi --show-secrets
direnv export|dump
systemctl|tmux show-environment
launchctl getenv|export
ps e|eww|auxe|auxew|auxeww|auxwwe|axe|axeww|-E|-Eww
get-childitem|gci|dir|ls|get-item|gi|get-content|gc [Ee][Nn][Vv]:*
get-secret|get-azkeyvaultsecret|get-azaccesstoken`

// secretWords holds the rest of each line of secretCommands, by program.
var secretWords = sync.OnceValue(func() map[string][][]string {
	byProgram := map[string][][]string{}
	for line := range strings.Lines(secretCommands) {
		words := strings.Fields(line)
		for program := range strings.SplitSeq(words[0], "|") {
			byProgram[program] = append(byProgram[program], words[1:])
		}
	}
	return byProgram
})

func hasArgument(args []script.Word, choices string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		for i := range args {
			if fitsChoice(args[i].Text, choice) {
				return true
			}
		}
	}
	return false
}

func fitsChoice(text, choice string) bool {
	if text == "" || text[0] != choice[0] && !oneOf(choice[0], "*[") {
		return false
	}
	stem, isPrefix := strings.CutSuffix(choice, "*")
	matched, _ := path.Match(choice, text)
	return matched || isPrefix && strings.HasPrefix(text, stem)
}

// printsSecrets reports whether a program prints the environment, or what a store of secrets holds.
func printsSecrets(program string, args []script.Word) bool {
	isBare := !slices.ContainsFunc(args, func(w script.Word) bool { return !isOption(w) })
	isSecret := func(w script.Word) bool { return isSecretVariable(w.Text) || len(w.Variables) > 0 }
	switch program {
	case "env":
		return true // any other has been unwrapped
	case "printenv":
		return isBare || slices.ContainsFunc(args, isSecret)
	case "set":
		return len(args) == 0
	case "export", "declare", "typeset", "readonly":
		return isBare && !hasArgument(args, "-f|-F") || hasArgument(args, "-p|-px|-xp") && slices.ContainsFunc(args, isSecret)
	}
	if hasArgument(args, "--help") {
		return false
	}
	if family, _, isHelper := strings.Cut(program, "-credential-"); isHelper {
		program = family + "-credential-*"
	}
	fits := func(words []string) bool {
		return !slices.ContainsFunc(words, func(choices string) bool { return !hasArgument(args, choices) })
	}
	namesSecret := func(w script.Word) bool { return !isOption(w) && classifyName(w.Text) >= tokenName }
	getsSetting := hasArgument(args, "config|configure") && slices.ContainsFunc(args, namesSecret)
	return getsSetting || slices.ContainsFunc(secretWords()[program], fits) && !asksForState(args)
}

// asksForState reports whether `docker inspect` is given a format that leaves out the environment.
func asksForState(args []script.Word) bool {
	isHarmless := func(w script.Word) bool {
		return strings.Contains(w.Text, "{{") && !anyOf(strings.Contains, w.Text, "Env", ".Config}", ".Config }", ".}", ". }", "Args", "Cmd")
	}
	return hasArgument(args, "inspect") && slices.ContainsFunc(args, isHarmless)
}

func isOption(w script.Word) bool { return strings.HasPrefix(w.Text, "-") }

// isSecretVariable asks more of a name in lower case, which is likely a script's own.
func isSecretVariable(name string) bool {
	kind := classifyName(name)
	if some(name, isLower) {
		return kind >= tokenName && name != "pwd"
	}
	return kind > notSecret && name != "PWD" || anyOf(strings.HasSuffix, name, "DATABASE_URL", "_DSN", "CONNECTION_STRING", "WEBHOOK_URL")
}

// readsEnvironment matches code that takes the whole environment, or the variable that it names.
var readsEnvironment = lazyRegexp(`(?:os\.environ|process\.env|Deno\.env|[$%(, ]_?ENV\b|[gG]etenv|GetEnvironmentVariables?)` +
	`(?:\.get|\.fetch|\.items|\.toObject|\.to_h|\.inspect)?[.(\[{"' ]*(\w*)`)

// codePrints reports whether a one-off program, as after `python -c`, seems to print secrets or a private file.
func (f *privateFiles) codePrints(code string) bool {
	if anyOf(strings.Contains, code, "env", "ENV", "Env") {
		for _, match := range readsEnvironment().FindAllStringSubmatch(code, -1) {
			if match[1] == "" || isSecretVariable(match[1]) {
				return true
			}
		}
	}
	for text := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == '"' || r == '\'' }) {
		if strings.ContainsAny(text, "./") && !strings.ContainsAny(text, " ()*") && f.has(text) {
			return true
		}
	}
	return false
}
