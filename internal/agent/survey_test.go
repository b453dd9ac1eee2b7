package agent_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

func TestNoLineOfASampleGoesUnread(t *testing.T) {
	t.Parallel()
	eachSample(t, func(t *testing.T, _ string, sample samples.Sample, reader agent.Reader) {
		for path := range sample.Want {
			survey := reader.(agent.Surveyor).Survey(path)
			assert.Zero(t, survey.Unread)
			assert.NotZero(t, survey.Records)
		}
	})
}

func TestRenamedKindsAreDrift(t *testing.T) {
	t.Parallel()
	rename := strings.NewReplacer(`"assistant`, `"model`, `"user`, `"human`, `"gemini"`, `"model"`, `"item_`, `"part_`, `_call`, `_use`, `_message"`, `_text"`)
	eachSample(t, func(t *testing.T, _ string, sample samples.Sample, reader agent.Reader) {
		for path := range inFiles(sample) {
			if reader.(agent.Surveyor).Survey(path).Records < 6 {
				continue
			}
			samples.Write(t, path, rename.Replace(sample.Files[path]))
			survey := reader.(agent.Surveyor).Survey(path)
			assert.True(t, survey.Drifts(), "%s: %+v", path, survey)
		}
	})
}
