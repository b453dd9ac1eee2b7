package redact

import "strings"

// pairedValue masks the value of a pair such as `name: DB_PASSWORD, value: x`.
func (t *scan) pairedValue(b binding, i int) int {
	if b.kind < tokenName {
		return 0
	}
	if t.has(i, "</key>") {
		return t.listedString(t.skip(i+len("</key>"), 48, isSpace), b.kind)
	}
	if t.has(b.start-len(`variable "`), `variable "`) {
		return t.variableDefault(b, i)
	}
	start := t.skip(i, 48, func(c byte) bool { return c <= ' ' || c == ',' || c == '"' })
	label := t.which(start, "value", "ParameterValue")
	if label == "" {
		return 0
	}
	operator := t.skip(start+len(label), 1, isQuote)
	if !oneOf(t.at(operator), ":=") {
		return 0
	}
	b.operator = t.text[operator : operator+1]
	return t.assigned(b, operator+1)
}

// listedString masks the string at i in a property list.
func (t *scan) listedString(i int, kind nameKind) int {
	start := i + len("<string>")
	if !t.has(i, "<string>") {
		return 0
	}
	end := t.skip(start, maxTokenLen, func(c byte) bool { return c != '<' && c != '\n' })
	t.literal(start, end, kind)
	return end
}

// variableDefault masks the default in the block of a Terraform variable, which opens at i.
func (t *scan) variableDefault(b binding, i int) int {
	block, _, _ := strings.Cut(t.text[i:min(len(t.text), i+nearby)], "}")
	at := strings.Index(block, " default ")
	if at < 0 {
		return 0
	}
	b.operator = "="
	return t.assigned(b, t.skipBlanks(i+at+len(" default"))+1)
}
