package clip

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEndsKeepsBothAndCountsWhatIsGone(t *testing.T) {
	notice := regexp.MustCompile(`\n\[… (\d+) bytes cut …\]\n`)
	for _, text := range []string{strings.Repeat("a line\n", 9000), strings.Repeat("가", 20000)} {
		for _, got := range []string{Ends(text, 1000), Ends(Ends(text, 4000), 1000)} {
			parts := notice.Split(got, -1)
			require.Len(t, parts, 2)
			gone, _ := strconv.Atoi(notice.FindStringSubmatch(got)[1])
			assert.True(t, strings.HasPrefix(text, parts[0]) && strings.HasSuffix(text, parts[1]) && utf8.ValidString(got))
			assert.Equal(t, len(text), len(parts[0])+gone+len(parts[1]))
			assert.InDelta(t, 950, len(got), 50)
		}
	}
	assert.Equal(t, "short", Ends("short", 5))
}
