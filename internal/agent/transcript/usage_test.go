package transcript

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/git-diary/git-diary/internal/price/genai"
)

func TestEachThresholdOfAPriceIsRecorded(t *testing.T) {
	t.Parallel()
	for _, model := range genai.Models {
		for _, period := range model.Periods {
			if period.Threshold > 0 {
				assert.Contains(t, contextSteps, period.Threshold, model.Names[0])
			}
		}
	}
}
