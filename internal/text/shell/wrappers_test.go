package shell

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWrappers(t *testing.T) {
	for text, want := range map[string]bool{
		`make commit MSG="x"`: true, `npm run release`: true, `npm version patch`: true, `cd a && ./scripts/ship.sh`: true,
		`bash tools/auto-commit.sh`: true, `git ci -m x`: true, `gt create -am x`: true, `jj commit -m x`: true, `npx cz`: true, `gcam x`: true,
		`git commit -m x`: false, `pre-commit run`: false, `make release-notes`: false, `npm version`: false, `gh release view`: false,
		`cargo build --release`: false, `cat release.log`: false, `bash -c "echo commit"`: false, `git commit-tree x`: false, `gt log`: false,
	} {
		assert.Equal(t, want, len(parse(t, text).Wrappers) > 0, text)
		assert.True(t, MayWrap(text) || !want, text)
	}
}
