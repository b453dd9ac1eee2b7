package corpus

import (
	"embed"
	"regexp"
	"strconv"
	"strings"
)

// The phrases are rules. "== name" starts one with a pattern on each line; "== name recurs", one whose texts come
// up again in a session, as identifiers do; and "== name ranked", a list of words, the commonest first. In a pattern:
//
//	$name    is a value of the scene, or else one of that rule's patterns
//	$Name    is the same with a capital
//	$name*3  is three of them on average
//	$(a|b)   is a or b
//	~        is nothing, and ends a name
//
// \n and \t are as in Go, and $$ and ~~ stand for one of each.
//
//go:embed phrases
var phrases embed.FS

type grammar map[string]*rule

type rule struct {
	patterns []pattern
	ranked   bool
	recurs   bool
}

type pattern []part

// part is a literal text, a name or a choice.
type part struct {
	text, name string
	capital    bool
	times      float64
	choice     *rule
}

// readGrammar reads the phrases that all languages share, and then a language's own.
func readGrammar(language string) grammar {
	token := regexp.MustCompile(`\$\$|\$\(([^)]*)\)|\$([A-Za-z]+)(?:\*(\d+(?:\.\d)?))?`)
	rules := grammar{}
	for _, file := range []string{"words", "talk", "shell", language} {
		text, _ := phrases.ReadFile("phrases/" + file + ".txt") // it is embedded
		var current *rule
		for line := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n") {
			line = strings.TrimSuffix(line, "\r")
			heading, isHeading := strings.CutPrefix(line, "== ")
			switch {
			case isHeading:
				name, kind, _ := strings.Cut(heading, " ")
				current = &rule{ranked: kind == "ranked", recurs: kind == "recurs"}
				rules[name] = current
			case current.ranked:
				for word := range strings.FieldsSeq(line) {
					current.patterns = append(current.patterns, pattern{{text: word}})
				}
			default:
				current.patterns = append(current.patterns, parsePattern(token, line))
			}
		}
	}
	return rules
}

func parsePattern(token *regexp.Regexp, line string) (parts pattern) {
	literal := strings.NewReplacer(`\n`, "\n", `\t`, "\t", "~~", "~", "~", "")
	between := token.Split(line, -1)
	for i, match := range token.FindAllStringSubmatch(line, -1) {
		parts = append(parts, part{text: literal.Replace(between[i])})
		switch name := match[2]; {
		case match[0] == "$$":
			parts = append(parts, part{text: "$"})
		case name == "":
			choice := &rule{}
			for option := range strings.SplitSeq(match[1], "|") {
				choice.patterns = append(choice.patterns, parsePattern(token, option))
			}
			parts = append(parts, part{choice: choice})
		default:
			times, _ := strconv.ParseFloat(match[3], 64) // none is 0
			parts = append(parts, part{name: strings.ToLower(name[:1]) + name[1:], capital: name[0] <= 'Z', times: times})
		}
	}
	return append(parts, part{text: literal.Replace(between[len(between)-1])})
}
