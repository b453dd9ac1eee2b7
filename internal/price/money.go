package price

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Money is billionths of a US dollar, and never negative. Whole numbers sum alike in any order.
type Money int64

// The units of money.
const (
	Cent   Money = 10_000_000
	Dollar       = 100 * Cent
)

// Plus is a sum that cannot overflow.
func (m Money) Plus(other Money) Money { return m + min(other, math.MaxInt64-m) }

// Float returns dollars.
func (m Money) Float() float64 { return float64(m) / float64(Dollar) }

// Decimal returns dollars exactly, as in 12.3405.
func (m Money) Decimal() string {
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%d.%09d", m/Dollar, m%Dollar), "0"), ".")
}

// String rounds to the cent, as in $1,234.50.
func (m Money) String() string {
	cents := int64(m.Plus(Cent/2) / Cent)
	whole := strconv.FormatInt(cents/100, 10)
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	return fmt.Sprintf("$%s.%02d", whole, cents%100)
}

// MarshalJSON writes a plain number of dollars.
func (m Money) MarshalJSON() ([]byte, error) { return []byte(m.Decimal()), nil }

// UnmarshalJSON reads a number of dollars.
func (m *Money) UnmarshalJSON(data []byte) error {
	dollars, err := strconv.ParseFloat(string(data), 64)
	nanos := math.Round(dollars * float64(Dollar))
	if err != nil || nanos < 0 || nanos >= math.MaxInt64 {
		return fmt.Errorf("%s is not an amount of dollars", data)
	}
	*m = Money(nanos)
	return nil
}

// Cost is an estimate at API prices, with what is known against it.
type Cost struct {
	Dollars Money
	// Unpriced names, in order, what Dollars leaves out: a model, or a part of
	// its price, as in "gpt-5 (flex)". Costs share it, so it is never changed in place.
	Unpriced []string
	AtLeast  bool // a transcript undercounts
	Rough    bool // an entry has only each model's sums
}

// Add adds other to c.
func (c *Cost) Add(other Cost) {
	c.Dollars = c.Dollars.Plus(other.Dollars)
	c.AtLeast, c.Rough = c.AtLeast || other.AtLeast, c.Rough || other.Rough
	for _, name := range other.Unpriced {
		c.lack(name)
	}
}

func (c *Cost) lack(name string) {
	if at, found := slices.BinarySearch(c.Unpriced, name); !found {
		c.Unpriced = slices.Insert(slices.Clip(c.Unpriced), at, name)
	}
}

// IsFloor reports whether the true cost is higher, by an unknown amount.
func (c Cost) IsFloor() bool { return c.AtLeast || len(c.Unpriced) > 0 }

// IsZero reports whether nothing was spent, priced or not.
func (c Cost) IsZero() bool { return c.Dollars == 0 && len(c.Unpriced) == 0 }

// String is "$12.34", with "≥ " before a floor and "~" before a rough figure.
func (c Cost) String() string {
	text := c.Dollars.String()
	if c.Dollars > 0 && c.Dollars < Cent/2 && !c.IsFloor() {
		return "<" + Cent.String()
	}
	if c.Rough {
		text = "~" + text
	}
	if c.IsFloor() {
		text = "≥ " + text
	}
	return text
}
