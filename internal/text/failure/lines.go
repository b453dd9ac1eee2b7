package failure

import "strings"

const digits = "0123456789"

func startsWith(line string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if line != "" && line[0] == prefix[0] && strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}

func contains(line string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(line, part) {
			return true
		}
	}
	return false
}

// isVerdict reports whether a tool says that its run failed, but not why.
func isVerdict(line string) bool {
	if rest, ok := cutNpm(line); ok {
		return rest == "" || startsWith(rest, "code ", "path ", "errno ", "syscall ", "command ", "workspace ", "location ", "Lifecycle ", "A complete log")
	}
	if strings.HasPrefix(line, "make") && strings.Contains(line, ": *** [") {
		return true
	}
	return line == "FAIL" || line == "FAILED" || hasCount(line) || startsWith(line,
		"FAIL\t", "FAILED (", "FAILURE: ", "BUILD FAILED", "[INFO] BUILD FAILURE", "[ERROR] COMPILATION ERROR", "[ERROR] Tests run:",
		"test result: FAILED", "error: could not compile", "error: aborting due to", "error: test failed", "error Command failed",
		"ELIFECYCLE", "Failed to compile", "error: failed to push") ||
		strings.HasSuffix(line, "ERROR task failed") || strings.HasPrefix(line, "exit status ") && line != "exit status 0"
}

func cutNpm(line string) (rest string, ok bool) {
	if !startsWith(line, "npm error", "npm ERR!") {
		return "", false
	}
	_, rest, _ = strings.Cut(line[len("npm "):], " ")
	return strings.TrimSpace(rest), true
}

// hasCount recognises a summary such as "2 failed, 9 passed" or "Found 3 errors".
func hasCount(line string) bool {
	line = strings.TrimLeft(line, "= ")
	if startsWith(line, "# fail ", "ℹ fail ") {
		return !strings.HasSuffix(line, " 0")
	}
	for _, lead := range []string{"Tests:", "Tests ", "Test Suites:", "Test Files ", "Found ", "✖ "} {
		if startsWith(line, lead) {
			line = strings.TrimLeft(line[len(lead):], " ")
		}
	}
	rest := strings.TrimLeft(line, digits)
	if len(rest) == len(line) || line[0] == '0' {
		return false
	}
	if startsWith(rest, " problem") {
		return strings.Contains(rest, " error") && !strings.Contains(rest, "(0 errors")
	}
	rest = strings.TrimSuffix(rest, ".")
	return rest == " failed" || rest == " failing" || rest == " error" || rest == " errors" || rest == " issues:" ||
		startsWith(rest, " failed,", " failed in ", " failed |", " failed (", " error in ", " errors in ", " error generated", " errors generated")
}

func isPass(line string) bool {
	return line == "PASS" || line == "OK" || line == "# fail 0" || startsWith(line, "ok  \t", "--- PASS", "--- SKIP", "OK (", "test result: ok", "BUILD SUCCESS", "[INFO] BUILD SUCCESS") ||
		startsWith(line, "=", "Test") && strings.Contains(line, " passed") || isDigit(line[0]) && contains(line, " passed", " passing")
}

func namesFailedTest(line string) bool {
	switch {
	case startsWith(line, "--- FAIL: ", "FAIL: ", "FAIL ", "FAILED ", "not ok "):
		return true
	case startsWith(line, "ERROR: test"):
		return strings.HasSuffix(line, ")")
	case startsWith(line, "● "):
		return strings.Contains(line, " › ")
	case startsWith(line, "✖ ", "✕ ", "× "):
		return strings.HasSuffix(line, "ms)") || strings.HasSuffix(line, "ms")
	}
	return strings.HasSuffix(line, " FAILED") && (startsWith(line, "test ") || strings.Contains(line, " > ") && line[0] != '>')
}

// isBanner reports whether a line says what is about to run, or how far it has come.
func isBanner(line string) bool {
	return startsWith(line, "> ", "$ ", "+ ", "# ", "[INFO]", "[WARNING]", "warning", "npm warn", "npm WARN", "hint: ", "note: ", "Compiling ", "Checking ",
		"Downloading ", "go: downloading ", "yarn run v", "Error Trace:", "Error compiling") && !startsWith(line, "> Could not") ||
		line[0] == 'm' && contains(line, ": Entering directory", ": Leaving directory") ||
		line[0] == '[' && strings.Contains(line, "] $ ") || strings.Trim(line, ".=-_*~^ ") == ""
}

// isCause reports whether a line has the form of an error message.
func isCause(line string) bool {
	if rest, ok := cutNpm(line); ok {
		return !startsWith(rest, "To see", "npm run", "Did you mean", "at ")
	}
	if startsWith(line, "[ERROR] ") {
		return !startsWith(line[len("[ERROR] "):], "-> ", "To see", "Re-run", "For more", "[Help", "Failures:", "Errors:", "See ", "Please refer")
	}
	if startsWith(line, "error:", "error[", "error TS", "Error:", "ERROR:", "fatal:", "fatal error:", "panic: ", "E   ", "e: ", "E: ", "vet: ",
		"CONFLICT (", "! [rejected]", "! [remote rejected]", "Exception in thread ", "Caused by: ", "Segmentation fault", "WARNING: DATA RACE") {
		return true
	}
	head, message, found := strings.Cut(line, ": ")
	if !found {
		return strings.HasPrefix(line, "thread '") && strings.Contains(line, " panicked at ") || isException(line) && strings.HasSuffix(line, "AssertionError")
	}
	if isPlace(head) {
		return !startsWith(message, "warning", "note", "info", "hint", "In ", "required from")
	}
	return isException(head) || contains(line, ": error: ", ": error ", ": fatal error: ", " - error TS", ": *** ", ": undefined reference to") ||
		isComplaint(head, line)
}

// isComplaint recognises what a shell or a small program says, after its own name.
func isComplaint(head, line string) bool {
	return !strings.Contains(head, " ") && !strings.Contains(head, ":") && contains(line,
		": command not found", ": not found", ": No such file or directory", ": no such file or directory", ": Permission denied",
		": syntax error", ": no matches found", ": unbound variable", ": No module named", ": unexpected EOF")
}

// isPlace recognises "main.go:12:3", the place of a compiler's or linter's message.
func isPlace(head string) bool {
	for range 2 {
		rest := strings.TrimRight(head, digits)
		if len(rest) == len(head) || !strings.HasSuffix(rest, ":") {
			return false
		}
		head = rest[:len(rest)-1]
	}
	// A time of day and an address have no name of a file before their numbers.
	extension := head[strings.LastIndexByte(head, '.')+1:]
	return len(extension) < len(head) && extension != "" && !isDigit(extension[0]) && !strings.Contains(head, " ")
}

// isException recognises "KeyError", "java.io.IOException" and "Error [ERR_REQUIRE_ESM]".
func isException(head string) bool {
	name, code, _ := strings.Cut(head, " ")
	named := strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")
	return named && (code == "" || code[0] == '[') && !strings.ContainsAny(name, `"'(:`)
}

// isGoTestMessage recognises "cart_test.go:14: got 3".
func isGoTestMessage(line string) bool {
	file, rest, found := strings.Cut(line, ".go:")
	message := strings.TrimLeft(rest, digits)
	return found && !strings.ContainsAny(file, " \t") && len(message) < len(rest) && (message == ":" || strings.HasPrefix(message, ": "))
}

// isListedProblem recognises ESLint's "12:5  error  Unexpected any".
func isListedProblem(line string) bool {
	return isDigit(line[0]) && strings.HasPrefix(strings.TrimLeft(line, digits+": "), "error  ")
}

// isComparison recognises how a failed test shows its values.
func isComparison(line string) bool {
	return startsWith(line, "expect(", "Expected", "Received", "expected:", "actual", "left: ", "right: ")
}

// startsWithRule recognises a linter's code, as in "F401 os imported but unused".
func startsWithRule(line string) bool {
	code, _, _ := strings.Cut(line, " ")
	number := strings.TrimLeft(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	return len(number) >= 3 && len(number) < len(code) && strings.Trim(number, digits) == ""
}

func hasTroubleWord(line string) bool {
	for word := range strings.FieldsSeq(line) {
		switch strings.TrimRight(word, ":.,!") {
		case "error", "Error", "ERROR", "failed", "Failed", "FATAL", "cannot", "Cannot", "can't", "unable", "Unable", "invalid", "Invalid",
			"denied", "refused", "missing", "Missing", "unknown", "Unknown", "unrecognized", "Killed", "timed", "nothing":
			return true
		}
	}
	return contains(line, "not found", "ould not ", "no changes added")
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }
