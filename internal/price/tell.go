package price

import "strings"

// Object is a [Cost] as the keys that any JSON gives it.
type Object struct {
	Cost     Money    `json:"cost"`
	Unpriced []string `json:"unpriced"`
	AtLeast  bool     `json:"at_least"`
	Rough    bool     `json:"rough"`
}

// Object returns the cost's keys. Unpriced is a list even if it is empty.
func (c Cost) Object() Object {
	return Object{c.Dollars, append([]string{}, c.Unpriced...), c.AtLeast, c.Rough}
}

// Lacking reads one of [Cost.Unpriced]: its model, and the parts that an [Override] would have to give.
func Lacking(unpriced string) (model string, parts []Part) {
	model, what, isPart := strings.Cut(strings.TrimSuffix(unpriced, ")"), " (")
	if !isPart {
		return unpriced, []Part{Input, Output, CacheRead}
	}
	return model, map[string][]Part{
		"input": {Input}, "output": {Output}, "cache reads": {CacheRead}, "cache writes": {CacheWrite, CacheWriteHour},
		"web search": {WebSearch}, string(Fast): {Fast}, string(Ultrafast): {Ultrafast}, string(Flex): {Flex},
	}[what]
}

// Unit says what the figure of a part counts, as a placeholder in a command.
func (p Part) Unit() string {
	switch p {
	case Fast, Ultrafast, Flex:
		return "FACTOR"
	case WebSearch:
		return "DOLLARS_PER_THOUSAND"
	}
	return "DOLLARS_PER_MILLION"
}
