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

func TestTheStoreLearnsWhichAreSwitchedOn(t *testing.T) {
	cfg := new(config.Config)
	for _, name := range []string{"slack", "notion", "a/../../b", "Discord"} {
		cfg.Assume(config.Setting{Key: "export." + name + ".enabled"}, "yes")
	}
	cfg.Assume(Slack.Enabled, "false")
	assert.Equal(t, []string{Notion.Name}, cfg.Exporting())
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
