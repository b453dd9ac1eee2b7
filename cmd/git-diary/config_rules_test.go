package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMisspeltRuleHoldsATurnBackUntilItIsMended(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	settings := m.Read(configFile)
	m.Write(configFile, settings+"[redact]\n\twords = falcon\n")
	newCaptureSession(t, m.Project("shop")).turn("About falcon. And more.")
	assert.Empty(t, capturePrompts(t, m))

	const why = "redact.words is not a setting: did you mean redact.word?"
	for _, command := range [][]string{{"status"}, {"doctor"}, {"write", "-m", "A note"}} {
		result := m.TryDiary(command...)
		assert.Contains(t, result.Stdout+result.Stderr, why, command)
		assert.NotContains(t, result.Stdout+result.Stderr, "falcon", command)
	}
	keyRefused(t, m, 2, "did you mean redact.word?", "config", "redact.words", "x")

	m.Write(configFile, settings+"[redact]\n\tword = falcon\n")
	assert.Equal(t, []string{"[REDACTED] And more."}, capturePrompts(t, m))
}
