package jsonedit

import (
	"regexp"
	"strings"
	"sync"
)

var stringOrLastComma = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:\\.|[^"\\])*"|[\[{]\s*,|,\s*[\]}]`)
})

// blankLastCommas takes a text without comments. A comma that follows no item stays, as the fault that it is.
func blankLastCommas(text string) string {
	return stringOrLastComma().ReplaceAllStringFunc(text, func(match string) string {
		if match[0] != ',' {
			return match
		}
		return " " + match[1:]
	})
}

// lastComma returns the offset of the comma after an object's or array's last item, or -1.
func (v Value) lastComma() int {
	children := v.Children()
	if len(children) == 0 {
		return -1
	}
	from := children[len(children)-1].end()
	if i := strings.IndexByte(blankComments(v.doc.text[from:v.end()]), ','); i >= 0 {
		return from + i
	}
	return -1
}

// moveLastComma changes which of two commas is passed over.
func (d *Document) moveLastComma(from, to int) {
	bare := []byte(d.bare)
	bare[from], bare[to] = ',', ' '
	d.bare = string(bare)
}
