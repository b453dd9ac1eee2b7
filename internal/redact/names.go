package redact

import (
	"slices"
	"strings"
)

// nameKind says how surely a name holds a secret, and so how little its value
// has to look like one.
type nameKind int

const (
	notSecret    nameKind = iota
	maybeSecret           // key, auth: the value must look generated
	looseName             // pass, credentials: it must be unlike a word
	tokenName             // a bare "token", which parsers have too
	secretName            // api_key, client_secret, GITHUB_TOKEN
	passwordName          // any value, even a short number
)

// nameKeywords holds a part of every name that classifyName knows.
const nameKeywords = "pass pw psk secret token key auth cred sig salt _pat"

var (
	isVariantWord = wordSet(`prod production dev development staging stage test live local old new current value
		val base plain raw str string b hex confirm confirmation again default v`)
	isAccountWord = wordSet("db database smtp mail email admin user ftp mysql pg root redis ssh auth store wifi sudo my")
	isKeyPurpose  = wordSet(`api access secret private priv signing encryption master license licence account app auth
		client shared subscription session admin service deploy hmac jwt webhook`)
	isSpokenKeyPurpose = wordSet("api unseal recovery")
	isTokenPurpose     = wordSet(`access auth api oauth refresh bearer id session bot secret private personal jwt
		github gitlab gh slack npm vault admin deploy security app client user`)
	isPublicQualifier = wordSet(`max min num total input output next prev last first current page continuation
		cancel cancellation eos bos pad unk stop start end public pub publishable primary foreign cache sort
		partition idempotency`)
	isDetailWord = wordSet(`id ids name names file path dir url uri endpoint type kind len length size count hash
		sha digest fingerprint version ref arn header field label limit usage error format`)
)

// splitName returns the words of a name in lower case, with digits joined to the word before.
func splitName(name string) []string {
	var words []string
	for part := range parts(name) {
		if isDigit(part[0]) && len(words) > 0 {
			words[len(words)-1] += part
		} else {
			words = append(words, strings.ToLower(part))
		}
	}
	return words
}

func classifyName(name string) nameKind {
	var buffer [8]string
	words := buffer[:0]
	for part := range parts(name) {
		if !isDigit(part[0]) {
			words = append(words, strings.ToLower(part))
		}
	}
	for len(words) > 1 && isVariantWord(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return notSecret
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	if kind := classifyEnding(before, last, !some(name, isLower)); kind != notSecret || isDetailWord(last) {
		return kind
	}
	for i := 1; i < len(words); i++ {
		if classifyEnding(words[max(0, i-2)], words[i-1], false) >= tokenName {
			return maybeSecret
		}
	}
	return notSecret
}

// classifyEnding judges a name by its last two words, which may be run together.
func classifyEnding(before, last string, capitals bool) nameKind {
	endsIn := func(ending string) bool {
		head, ok := strings.CutSuffix(last, ending)
		if ok && head != "" {
			before = head
		}
		return ok
	}
	switch last {
	case "nopasswd", "oldpwd":
		return notSecret
	case "passwords", "secrets", "credential", "credentials", "creds":
		return looseName
	case "psk":
		if before == "" || before == "wpa" || before == "wifi" {
			return secretName
		}
		return looseName
	case "key":
		if before == "primary" { // of an Azure account, if it looks generated
			return maybeSecret
		}
	case "auth":
		if capitals && before != "" {
			return looseName
		}
		return maybeSecret
	case "sig", "salt", "pat", "tokens":
		return maybeSecret
	}
	switch {
	case endsIn("password"), endsIn("passwd"), endsIn("passphrase"), endsIn("passcode"), endsIn("pwd"):
		return passwordName
	case endsIn("pass"), endsIn("pw"):
		isWhole := last == "pass" || last == "pw"
		if isAccountWord(before) || capitals && before != "" && isWhole {
			return passwordName
		} else if isWhole {
			return looseName
		}
	case endsIn("secret"):
		return secretName
	case endsIn("token") && !isPublicQualifier(before):
		if capitals || isTokenPurpose(before) {
			return secretName
		}
		return tokenName
	case endsIn("key") && !isPublicQualifier(before):
		if isKeyPurpose(before) {
			return secretName
		}
		return maybeSecret
	case last == "keys" && isKeyPurpose(before):
		return looseName
	}
	return notSecret
}

// isSecretLiteral reports whether a quoted value under such a name is a secret.
func isSecretLiteral(value string, name nameKind) bool {
	value = strings.TrimPrefix(value, "Bearer ")
	if name == notSecret || pointsElsewhere(value) {
		return false
	}
	if name == maybeSecret {
		return isRandom(value, 16) && !isID(value)
	}
	if all(value, isDigit) {
		return name == passwordName || len(value) >= 6 && name == secretName || len(value) >= 12
	}
	if isLabel(value) {
		return false
	}
	switch name {
	case looseName:
		return isPasswordLike(value)
	case tokenName:
		isGrammar := value[0] == '#' || strings.ContainsAny(value, `<>(){}[]\`)
		return !isGrammar && (isPasswordLike(value) || len(value) >= 6 && some(value, isLower) && !strings.Contains(value, "%"))
	}
	return true
}

// isLabel reports whether value talks about a secret: it is a variable's or a
// header's name, or a message such as "Password is required".
func isLabel(value string) bool {
	if len(value) > 128 || !isUpper(value[0]) || !strings.ContainsAny(value, " _-") {
		return false
	}
	if !some(value, isBlank) {
		isConstant := !some(value, isLower) || strings.HasPrefix(value, "X-")
		return isConstant && !some(value, isDigit) && isWordy(value) && classifyName(value) >= tokenName
	}
	return slices.ContainsFunc(splitName(value), isStandInNoun)
}

var isStandInNoun = wordSet("password passwords passphrase token key")

// repeatsName reports whether a value only spells its name of several words, as constants do.
func repeatsName(value, name string) bool {
	if len(value) > 2*len(name) {
		return false
	}
	words := splitName(name)
	return len(words) > 1 && all(value, isName) && slices.Equal(splitName(value), words)
}

// isVariableForSecret knows a name in code by its last word, whatever digits it has, as in testEd25519Key.
func isVariableForSecret(value string) bool {
	isCamelCase := value != "" && isLower(value[0]) && some(value, isUpper) && all(value, isAlnum) && isLower(value[len(value)-1])
	if !isCamelCase {
		return false
	}
	words := splitName(value)
	return isPronounceable(strings.TrimRight(words[0], "0123456789")) && isStandInNoun(words[len(words)-1])
}
