package transcript

import "strings"

const invocationTag = "git-diary-command"

// Invocation begins the text of a command of ours, for an agent that keeps only what a command expands to.
func Invocation(typed string) string {
	return "<" + invocationTag + ">" + typed + "</" + invocationTag + ">\n"
}

// Invoked returns what was typed, if a prompt begins with an [Invocation], or else "".
func Invoked(prompt string) string {
	if !strings.HasPrefix(prompt, "<"+invocationTag+">") {
		return ""
	}
	typed, _ := Inside(prompt, invocationTag)
	return typed
}
