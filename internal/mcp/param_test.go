package mcp

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/app"
)

func TestArguments(t *testing.T) {
	params := []param{
		text("note", "").required().upTo(4), number("limit", "", 1, 5).or(2), number("turn", "", 0, 0), flag("is_private", ""),
		choice("kind", "a", "b"), list("credits", "", object(number("coins", "", 1, 9).required())).upTo(2),
	}
	for given, cause := range map[string]string{
		``:                                    "note is missing",
		`null`:                                "note is missing",
		`["x"]`:                               "JSON object",
		`{"note":" \n"}`:                      "note is empty",
		`{"note":7}`:                          "note must be text of at most 4 characters",
		`{"note":"🙂🙂x"}`:                      "at most 4",
		`{"note":"x","limit":0}`:              "limit must be a whole number from 1 to 5",
		`{"note":"x","limit":1.5}`:            "from 1 to 5",
		`{"note":"x","limit":true}`:           "from 1 to 5",
		`{"note":"x","turn":-1}`:              "0 or more",
		`{"note":"x","turn":1e300}`:           "0 or more",
		`{"note":"x","is_private":"true"}`:    "true or false",
		`{"note":"x","private":true}`:         "private is spelled is_private",
		`{"note":"x","isPrivate":true}`:       "isPrivate is spelled is_private",
		`{"note":"x","kind":"c"}`:             "one of a, b",
		`{"note":"x","credits":[{},{},{}]}`:   "a list of 0 to 2 items",
		`{"note":"x","credits":[null]}`:       "credits[0] must be {coins:",
		`{"note":"x","credits":[{"coin":1}]}`: "credits[0].coins is missing",
	} {
		_, err := readArguments(params, []byte(given))
		require.ErrorContains(t, err, cause, given)
	}
	got, err := readArguments(params, []byte(`{"note":"🙂🙂","turn":0.0,"kind":null,"unknown":1,"credits":[{"coins":3}]}`))
	require.NoError(t, err)
	require.Equal(t, args{"note": "🙂🙂", "limit": 2, "turn": 0, "credits": []any{args{"coins": 3}}}, got)
}

func TestInstructionsNameEveryToolAndNothingElse(t *testing.T) {
	known := map[string]bool{}
	for _, tool := range reflectionTools() {
		require.Contains(t, app.Instructions, "`"+tool.name+"`")
		known[tool.name] = true
		for _, p := range tool.params {
			known[p.name] = true
		}
	}
	for _, name := range regexp.MustCompile(`\w+_\w+`).FindAllString(app.Instructions, -1) {
		require.True(t, known[name], name)
	}
}

func TestEverySetThatCanBeNamedIsServed(t *testing.T) {
	for given, want := range map[string][]string{"": {"recall"}, "Reflection, recall,reflection": {"recall", "reflection"}, "all": slices.Sorted(maps.Keys(sets()))} {
		got, err := app.ParseToolSets(given)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err := app.ParseToolSets("recal")
	require.ErrorContains(t, err, strings.Join(slices.Sorted(maps.Keys(sets())), ", "))
}
