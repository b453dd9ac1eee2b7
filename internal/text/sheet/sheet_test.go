package sheet

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTextNeverBecomesAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", " \t=1": " \t'=1", "＝1": "'＝1",
		"\r=1": "␍=1", "\x1b[31m=1": "'=1", "a;=1": "a;'=1", `a;"=1`: `a;"'=1`,
		"a = b - c": "a = b - c", "one\n- two": "one\n- two",
	} {
		var b strings.Builder
		w := New(&b)
		w.Row(text, -3)
		require.NoError(t, w.Close())
		row, err := csv.NewReader(strings.NewReader(b.String())).Read()
		require.NoError(t, err)
		require.Equal(t, []string{want, "-3"}, row)
	}
}
