package cost

import (
	"cmp"
	"slices"

	"github.com/git-diary/git-diary/internal/price"
)

// InCents rounds costs so that, as they are shown, they add up to their sum as it is shown. The cents that
// rounding down leaves over go to those that it took most from. One that gets no cent stays above zero.
func InCents(costs []price.Cost) []price.Cost {
	rounded, order := slices.Clone(costs), make([]int, len(costs))
	var lost price.Money
	for i, c := range costs {
		order[i] = i
		lost += c.Dollars % price.Cent
		rounded[i].Dollars -= c.Dollars % price.Cent
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(costs[b].Dollars%price.Cent, costs[a].Dollars%price.Cent), a-b)
	})
	for _, i := range order[:(lost+price.Cent/2)/price.Cent] {
		rounded[i].Dollars = rounded[i].Dollars.Plus(price.Cent)
	}
	for i, c := range costs {
		if c.Dollars > 0 {
			rounded[i].Dollars = max(rounded[i].Dollars, 1)
		}
	}
	return rounded
}
