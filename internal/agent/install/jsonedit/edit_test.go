package jsonedit_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/pretty"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
)

// Whatever stands between the tokens, an edit changes one value and keeps each comment.
func TestEditsInAnyLayout(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	gaps := []string{"", "", " ", "\n  ", "\r\n\t", " // note, ]\n", "/* note\n\" */"}
	for range 2000 {
		text := ""
		for token := range strings.FieldsSeq(`{ "a" : [ 1 , "//" , 3 ] , "b" : { } }`) {
			text += gaps[random.IntN(len(gaps))] + token
		}
		doc, err := jsonedit.Parse(text, true)
		require.NoError(t, err)
		require.NoError(t, doc.Root().Member("a").Append("", 4))
		require.NoError(t, doc.Root().Member("b").Append("c", []int{5}))
		items, gone := []any{1, "//", 3, 4}, random.IntN(4)
		doc.Root().Member("a").Children()[gone].Remove()

		want, err := json.Marshal(map[string]any{"a": append(items[:gone], items[gone+1:]...), "b": map[string]any{"c": []int{5}}})
		require.NoError(t, err)
		require.JSONEq(t, string(want), string(pretty.Spec([]byte(doc.String()))), "%q became %q", text, doc.String())
		require.Equal(t, strings.Count(text, "note"), strings.Count(doc.String(), "note"), text)
	}
}

func TestCommasAfterLastItemsAreKept(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	gaps := []string{"", "", " ", "\n  ", "\r\n\t", " // note,\n", "/* note, ] */"}
	for range 2000 {
		text := ""
		for token := range strings.FieldsSeq(`{ "a" : [ 1 , ",]" , ] , "b" : [ 2 , ] , }`) {
			text += gaps[random.IntN(len(gaps))] + token
		}
		doc, err := jsonedit.ParseLoose(text)
		require.NoError(t, err)
		require.NoError(t, doc.Root().Append("c", 3))
		require.NoError(t, doc.Root().Member("a").Append("", 4))
		doc.Root().Member("a").Children()[2].Remove()
		doc.Root().Member("a").Children()[0].Remove()
		doc.Root().Member("b").Children()[0].Remove()

		again, err := jsonedit.ParseLoose(doc.String())
		require.NoError(t, err, "%q became %q", text, doc.String())
		require.JSONEq(t, `{"a": [",]"], "b": [], "c": 3}`, again.Root().Raw)
		require.Equal(t, again.Root().Raw, doc.Root().Raw)
		require.Equal(t, strings.Count(text, "note"), strings.Count(doc.String(), "note"), text)
	}
	_, err := jsonedit.ParseLoose(`{"a": [,]}`)
	require.Error(t, err)
}
