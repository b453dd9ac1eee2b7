package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// program is a command with a short flag for a password.
type program struct {
	names      string
	subcommand string // if the flags mean a password only there
	flags      string // take a password
	joined     string // take one only without a blank between
	apart      string // take one only with a blank between
	logins     string // take user:password
	cookies    string
	switches   string // may be run together with a flag, as in -sSu
}

var programs = [...]program{
	{names: "curl", logins: "-u --user -U --proxy-user", cookies: "-b --cookie", switches: "fsSLkvigGIN"},
	{names: "http https xh", logins: "-a --auth"},
	{names: "smbclient rpcclient lftp", logins: "-U -u --user"},
	{names: "mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump 7z 7za rar unrar", joined: "-p"},
	{names: "sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh", flags: "-p"},
	{names: "docker podman nerdctl buildah skopeo helm az oc cf", subcommand: "login", flags: "-p"},
	{names: "redis-cli valkey-cli", flags: "-a"},
	{names: "sqlcmd bcp zip unzip ipmitool", flags: "-P"},
	{names: "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami", flags: "-w"},
	{names: "gh", subcommand: "secret", flags: "-b --body"},
	{names: "ssh-keygen", flags: "-N -P"},
	{names: "keytool jarsigner", flags: "-storepass -keypass -srcstorepass -deststorepass"},
	{names: "openssl", apart: "-k", logins: "-pass -passin -passout -password"},
}

func programDetectors() []detector {
	detectors := make([]detector, len(programs))
	for i := range programs {
		detectors[i] = detector{strings.Fields(programs[i].names), programs[i].detect}
	}
	return detectors
}

// shellWord returns the bounds of the word at i, within its quotes if it has
// any, and the position after it.
func (t *scan) shellWord(i int) (start, end, after int) {
	if start, end, after, ok := t.quoted(i); ok && !isLetter(t.at(i)) && !t.closesString(i) {
		return start, end, after
	}
	for end = i; end < len(t.text); {
		c := t.text[end]
		opensValue := isQuote(c) && end > i && oneOf(t.text[end-1], ":=p")
		if _, _, after, ok := t.quoted(end); ok && opensValue && !t.closesString(end) {
			end = after
			continue
		}
		if c >= 0xe2 {
			r, _ := utf8.DecodeRuneInString(t.text[end:])
			startsValue := end == i || oneOf(t.text[end-1], ":=") || t.has(end-2, "-p")
			if !isWideLetter(r) || !startsValue && t.resumesSentence(i, end) {
				break
			}
			end += len(wideRun(t.text[end:]))
			continue
		}
		isSyntax := (isQuote(c) || oneOf(c, `;|&\`)) && !isAlnum(t.at(end+1))
		if c <= ' ' || isSyntax || t.has(end, `\n`) {
			break
		}
		end++
	}
	return i, end, end
}

// detect reads the arguments of the command whose name ends at i.
func (p *program) detect(t *scan, name, i int) int {
	if t.has(i, ".exe") {
		i += len(".exe")
	}
	if !isBlank(t.at(i)) || !t.startsWord(name) {
		return i
	}
	armed := p.subcommand == ""
	for {
		word := t.skipToArgument(i)
		if word == i {
			return i
		}
		start, end, after := t.shellWord(word)
		if after == word {
			return i
		}
		i = after
		if !armed {
			armed = t.text[start:end] == p.subcommand
			continue
		}
		isOption := start < end && t.at(start) == '-'
		found := isOption && p.option(t, start, end, after)
		if t.has(name, "sshpass") && (found || slices.Contains([]string{"ssh", "scp", "sftp", "rsync"}, t.text[start:end])) {
			return i // what follows is another command, whose -p is a port
		}
	}
}

// skipToArgument passes over blanks and continued lines.
func (t *scan) skipToArgument(i int) int {
	for {
		i = t.skip(i, unbounded, isBlank)
		continuation := t.which(i, "\\\n", "\\\r\n")
		if continuation == "" {
			return i
		}
		i += len(continuation)
	}
}

// option masks the value of the option at [start, end), if it takes a secret.
func (p *program) option(t *scan, start, end, after int) bool {
	option := t.text[start:end]
	if !strings.HasPrefix(option, "--") {
		option = "-" + strings.TrimLeft(option[1:], p.switches)
	}
	// value finds the option's value, and whether a blank stands before it.
	value := func(flags string) (from, to int, apart, ok bool) {
		for flag := range strings.FieldsSeq(flags) {
			rest, found := strings.CutPrefix(option, flag)
			switch {
			case found && rest == "":
				from, to, _ = t.shellWord(t.skipToArgument(after))
				return from, to, true, t.at(from) != '-'
			case found && (len(flag) == 2 || rest[0] == '='):
				from, to, _ = t.shellWord(end - len(strings.TrimPrefix(rest, "=")))
				return from, to, false, true
			}
		}
		return 0, 0, false, false
	}
	if from, to, _, ok := value(p.flags); ok {
		return t.password(from, to)
	}
	if from, to, apart, ok := value(p.joined); ok && !apart {
		return t.password(from, to)
	}
	if from, to, apart, ok := value(p.apart); ok && apart {
		return t.password(from, to)
	}
	if from, to, _, ok := value(p.logins); ok {
		user := strings.IndexAny(t.text[from:to], ":%,")
		if user < 0 || slices.Contains([]string{"env", "file", "fd"}, t.text[from:from+user]) {
			return false
		}
		if from+user+1 == to && isRandom(t.text[from:from+user], 16) {
			t.mask(from, from+user) // a key in the user's place
		}
		if start, end, _, ok := t.quoted(from + user + 1); ok && end < to {
			return t.password(start, end)
		}
		return t.password(from+user+1, to)
	}
	if from, _, _, ok := value(p.cookies); ok {
		t.cookieValues(from)
	}
	return false
}

// password masks what can be nothing else, unless it is a placeholder.
func (t *scan) password(start, end int) bool {
	if !isURLPlaceholder(t.text[start:end]) {
		t.mask(start, end)
	}
	return true
}

// flagValue masks the value after a flag such as --password or --api-key.
func (t *scan) flagValue(b binding, i int) int {
	if t.has(b.start, "--no-") || t.has(b.start, "--ask-") {
		return i
	}
	i = t.skipToArgument(i)
	if start, end, after, ok := t.quoted(i); ok && !t.closesString(i) {
		if t.literal(start, end, b.kind) {
			return after
		}
		return i
	}
	value := t.bare(i, maxValueLen)
	isSyntax := oneOf(t.at(i), "-<>|&[(") && !isRandom(value, 16)
	if isPlaceholder(value) || isSyntax || isProse(value) || t.explainsFlag(b, value) {
		return i
	}
	// In a usage line the value is the flag's name again, and --secret id=x is a list of options.
	describes := !some(value, isDigit) && (!some(value, isLower) && classifyName(value) != notSecret || strings.Contains(strings.TrimRight(value, "="), "="))
	if !describes && isSecretLiteral(value, b.kind) && (b.kind > looseName || !t.has(i, "pass:")) {
		return t.maskBare(i)
	}
	return i
}

// explainsFlag reports whether a word of another language speaks of the flag before it.
func (t *scan) explainsFlag(b binding, word string) bool {
	if isASCII(word[0]) || isPasswordLike(word) {
		return false
	}
	isUsage := isBlank(t.at(b.end+1)) || strings.ToLower(word) != word && strings.ToUpper(word) == word
	isFlagNoun := anyOf(strings.HasPrefix, word, strings.Fields("옵션 플래그 인자 参数 选项 オプション フラグ 引数 флаг параметр опци")...)
	return b.kind < passwordName || isUsage || isForeignProse(word) || isFlagNoun || !all(t.lineBefore(b.start), isASCII)
}

// htpasswd masks the last argument, which is the password if -b is given.
func (t *scan) htpasswd(_, i int) int {
	var start, end int
	for batch := false; t.skipToArgument(i) > i; {
		word := t.skipToArgument(i)
		from, to, after := t.shellWord(word)
		if after == word || t.at(word) == '>' {
			break
		}
		i = after
		if t.at(from) == '-' {
			batch = batch || strings.Contains(t.text[from:to], "b")
		} else if batch {
			start, end = from, to
		}
	}
	t.password(start, end)
	return i
}

// sqlPassword masks the password in IDENTIFIED [WITH plugin] BY 'x'.
func (t *scan) sqlPassword(keyword, i int) int {
	if t.has(i, "with ") {
		i = t.skipBlanks(t.skip(i+len("with "), 40, isIdent))
	}
	if !t.has(i, "by ") {
		return i
	}
	start, end, after, ok := t.quoted(i + len("by "))
	if !ok || t.at(keyword) != 'I' && t.at(start-1) != '\'' {
		return i
	}
	t.password(start, end)
	return after
}
