package prose

import (
	"strings"

	"github.com/git-diary/git-diary/internal/text/clip"
)

// pack joins sections, in order, into parts of at most some bytes.
func pack(sections []string, limit int) (parts []string) {
	const gap = "\n\n"
	for _, section := range sections {
		for _, piece := range split(strings.TrimSpace(section), limit) {
			if last := len(parts) - 1; last >= 0 && len(parts[last])+len(gap)+len(piece) <= limit {
				parts[last] += gap + piece
			} else {
				parts = append(parts, piece)
			}
		}
	}
	return parts
}

// split cuts a section that is too large, between lines where it can. Each piece begins with the section's name.
func split(section string, limit int) (pieces []string) {
	const longestName = 200
	name, _, _ := strings.Cut(section, "\n")
	for lead := ""; section != ""; lead = clip.Bytes(name, longestName) + " (continued)\n" {
		piece := clip.Start(section, limit-len(lead))
		pieces, section = append(pieces, lead+piece), strings.TrimLeft(section[len(piece):], "\n")
	}
	return pieces
}
