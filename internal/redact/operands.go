package redact

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/redact/script"
)

// passes returns what a program lets through of its input.
func (f *follower) passes(program string, args []script.Word, input exposure) exposure {
	keepsLines := program == "head" || program == "tail" || program == "cat" || program == "sort" || isSearcher(program) && !hasArgument(args, "-o*")
	switch {
	case input <= names, input == byLine && keepsLines, input == bySection && (program == "head" || program == "cat"):
		return input
	case hasArgument(args, "--password-stdin|--with-token"):
		return harmless
	}
	return content
}

// reads returns what a program prints of the files that its arguments name. One that is not known may print them.
func (f *follower) reads(program string, args []script.Word) exposure {
	among := content // its exposure if it has other files too
	if program == "git" {
		program, args = gitVerb(args)
		if !isPrintingGitVerb(program) || !showsContent(program, args) {
			return when(f.namesAny(args), names)
		}
		among = when(program != "blame" && program != "annotate", bySection)
	}
	switch {
	case isSearcher(program):
		f.searches = true
		among = when(!hasArgument(args, "-h|-[a-z]h|-h[a-z]|-[a-z][a-z]h|-[a-z]h[a-z]|--no-filename"), byLine)
	case program == "head", program == "tail":
		among = when(!hasArgument(args, "-q*|--quiet"), bySection)
	}
	private, others := 0, 0
	for _, file := range fileArguments(program, args) {
		isLabelled := file == "*" && (among == byLine || among == bySection)
		if isLabelled || !f.named(file) {
			others++
			continue
		}
		private++
		if strings.Contains(file, ":") { // as in HEAD:.env, which git prints without a heading
			among = content
		}
	}
	if private > 0 && (others == 0 || among == harmless) {
		return content
	}
	return when(private > 0, among)
}

func showsContent(gitVerb string, args []script.Word) bool {
	patches := hasArgument(args, "-p|-u|--patch|-L*")
	onlyNames := hasArgument(args, "--stat*|--name-only|--name-status|--numstat|--quiet")
	return patches || !onlyNames && gitVerb != "log" && gitVerb != "stash"
}

// fileArguments returns the arguments that may name a file for a program to print.
func fileArguments(program string, args []script.Word) (files []string) {
	searches := isSearcher(program)
	filters := searches || takesProgram(program)
	editsInPlace := !searches && filters && hasArgument(args, "-i*|--in-place*")
	if editsInPlace {
		return nil
	}
	isNamedPattern := func(w script.Word) bool {
		return slices.Contains([]string{"-e", "-f", "--regexp", "-Pattern", "-Path"}, w.Text)
	}
	awaitsPattern := filters && (program == "jq" || program == "yq" || !slices.ContainsFunc(args, isNamedPattern))
	for i := 0; i < len(args); i++ {
		text := args[i].Text
		if !isOption(args[i]) {
			if !awaitsPattern {
				files = append(files, text)
			}
			awaitsPattern = false
			continue
		}
		option, value, attached := strings.Cut(text, "=")
		valued := takesValue(program, option)
		if valued && !attached && i+1 < len(args) {
			i++
			value = args[i].Text
		}
		selects := searches && slices.Contains([]string{"-g", "--glob", "--include"}, option) && !strings.HasPrefix(value, "!")
		if selects || attached && !valued {
			files = append(files, value)
		}
	}
	return files
}

// takesValue knows the options whose value is no file to print.
func takesValue(program, option string) bool {
	switch {
	case isSearcher(program):
		return option == "-e" || option == "-Pattern" || isValuedSearchOption(option)
	case program == "head", program == "tail":
		return option == "-n" || option == "-c"
	case program == "sed", program == "gsed":
		return option == "-e"
	case program == "awk", program == "gawk":
		return option == "-F" || option == "-v"
	case program == "openssl":
		return option == "-out" || option == "-keyout"
	case takesProgram(program), isPrinter(program), isPrintingGitVerb(program):
		return false
	}
	return isSettingsOption(option)
}
