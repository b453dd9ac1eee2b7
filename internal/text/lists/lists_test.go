package lists_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/text/lists"
)

func TestGroupsComeInTheOrderOfTheirFirstItems(t *testing.T) {
	keys, groups := lists.Group([]string{"ccc", "a", "ddd", "bb"}, func(text string) int { return len(text) })
	assert.Equal(t, []int{3, 1, 2}, keys)
	assert.Equal(t, map[int][]string{1: {"a"}, 2: {"bb"}, 3: {"ccc", "ddd"}}, groups)
}

func TestAUnionHasNoEmptyTextOrRepeat(t *testing.T) {
	assert.Equal(t, []string{"b", "a", "c"}, lists.Union([]string{"b", "", "a", "b"}, "c", "a"))
	assert.Nil(t, lists.Union(nil, ""))
}

func TestMapKeepsTheOrderAndGivesNilForNothing(t *testing.T) {
	assert.Equal(t, []string{"B", "A", "B"}, lists.Map([]string{"b", "a", "b"}, strings.ToUpper))
	assert.Nil(t, lists.Map([]string{}, strings.ToUpper))
}
