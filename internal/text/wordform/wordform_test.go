package wordform

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFamilyIsFoundUnderItsStarts(t *testing.T) {
	for pair, want := range map[string]Likeness{
		"cache cache": Same, "caching cached": Form, "retry retries": Form, "retries retrying": Form, "use using": Form, "happy happiness": Form,
		"dying die": Form, "dying dying": Same, "wrote writing": Form, "run ran": Form, "decision decided": Form, "colour colors": Form, "jwt jwts": Form, "prs pr": Form,
		"ошибка ошибки": Form, "السعر سعر": Form, "ספר הספר": Form, "delete removed": Related, "db databases": Related, "k8s kubernetes": Related,
		"kubernetes k8s": Related, "migr migration": Kin, "timestamp time": Kin,
		"cat catalog": 0, "css cs": 0, "v12 v120": 0, "sha256 sha": 0, "cache cash": 0,
	} {
		asked, other, _ := strings.Cut(pair, " ")
		family, got := Of(asked), Likeness(0)
		for start, open := range family.Starts() {
			if other == start || open && strings.HasPrefix(other, start) {
				assert.Zero(t, got, "%s is under two starts", pair)
				got = family.Likeness(other)
			}
		}
		assert.InDelta(t, float32(want), float32(got), 1e-6, pair)
	}
}

func TestNearSpellings(t *testing.T) {
	for pair, want := range map[string]bool{
		"pgbouncr pgbouncer": true, "valdiation validation": true, "wokrer worker": true, "kuberneets kubernetes": true, "paginaton pagination": true,
		"authentcaton authentication": true, "ошибко ошибка": true, "redsi redis": true,
		"cat car": false, "rdesi redis": false, "v1234 v1235": false, "migration mitigating": false,
	} {
		typed, meant, _ := strings.Cut(pair, " ")
		assert.Equal(t, want, IsNear(typed, meant, Slips(typed)), pair)
	}
	assert.Zero(t, Slips(strings.Repeat("data", 100)))
}
