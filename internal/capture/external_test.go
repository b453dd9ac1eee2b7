package capture

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func payloadsIn(input io.Reader) (payloads []string, err error) {
	err = eachPayload(input, senderDeadline, func(payload []byte) error {
		payloads = append(payloads, string(payload))
		return nil
	})
	return payloads, err
}

func TestASendersBrokenInputIsExplained(t *testing.T) {
	for input, want := range map[string]string{
		" \r\n":                               "is empty",
		"hunter2":                             "not JSON",
		`{"steps":[`:                          "ends before",
		`{} {"steps`:                          "ends before",
		strings.Repeat("[", 100_000):          "too deep",
		`"` + strings.Repeat("x", maxPayload): "larger than 64 MB",
	} {
		_, err := payloadsIn(iotest.HalfReader(strings.NewReader(input)))
		assert.ErrorContains(t, err, want)
	}
}

func TestASenderMayBeSlowAndNeedNotClose(t *testing.T) {
	for last, want := range map[string]string{"1}\n": "", "1": "fell silent for 10s"} {
		synctest.Test(t, func(t *testing.T) {
			input, sender := io.Pipe()
			defer sender.Close()
			go func() {
				for _, piece := range []string{`{"a"`, ":", last} {
					time.Sleep(senderDeadline - time.Second)
					_, _ = io.WriteString(sender, piece)
				}
			}()
			payloads, err := payloadsIn(input)
			if want != "" {
				assert.ErrorContains(t, err, want)
				return
			}
			assert.NoError(t, err)
			assert.Equal(t, []string{`{"a":1}`}, payloads)
		})
	}
}
