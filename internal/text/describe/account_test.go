package describe

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRequestsLoseTheirLeadIns(t *testing.T) {
	for request, want := range map[string]string{
		"OK, now can you please add a licence?": "Add a licence",
		"why does the cart round early?":        "Why does the cart round early?",
		"cart.py needs a docstring":             "cart.py needs a docstring",
		"Nowhere is the total cached":           "Nowhere is the total cached",
		"이제 라이선스 추가해줘":                          "라이선스 추가",
		"해줘":                                    "해줘",
	} {
		assert.Equal(t, want, Plainly(request))
	}
}
