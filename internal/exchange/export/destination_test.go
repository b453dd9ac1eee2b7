package export

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/config"
)

func TestEachDestinationIsWhole(t *testing.T) {
	for _, d := range All() {
		assert.Regexp(t, `^[a-z]+$`, d.Name, "it names a folder and a key")
		assert.Equal(t, d.KeepsPages, d.Erased != "", d.Name)
		for _, option := range append([]Option{{Setting: d.Enabled}, {Setting: d.Projects}}, d.Options...) {
			setting, err := config.Lookup(option.Key)
			require.NoError(t, err)
			assert.NotEmpty(t, setting.Help, option.Key)
		}
	}
}

func TestTheStoreKnowsEachDestination(t *testing.T) {
	var names []string
	for _, exporter := range config.Exporters() {
		names = append(names, exporter.Name)
	}
	assert.ElementsMatch(t, Names(All()), names)
}

func TestASharedFlagSaysWhatItMeansToWhom(t *testing.T) {
	var usages []string
	for _, flag := range Flags() {
		if flag.Flag == "token" {
			usages = append(usages, flag.Usage)
		}
	}
	assert.Equal(t, []string{"notion: the integration's `TOKEN`; slack, discord: that of a bot that reads the channel"}, usages)
}
