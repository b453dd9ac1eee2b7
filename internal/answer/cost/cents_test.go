package cost

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/price"
)

func TestShownCentsAddUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 200 {
		costs := make([]price.Cost, size)
		var exact, shown price.Money
		for i := range costs {
			costs[i].Dollars = price.Money(random.Int64N(9)) * price.Cent / 4
			exact += costs[i].Dollars
		}
		for i, c := range InCents(costs) {
			require.InDelta(t, int64(costs[i].Dollars), int64(c.Dollars), float64(price.Cent-1))
			require.Equal(t, costs[i].IsZero(), c.IsZero(), "only what is free is shown as free")
			shown += c.Dollars - c.Dollars%price.Cent
		}
		require.Equal(t, exact.String(), shown.String())
	}
}
