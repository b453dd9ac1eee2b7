package orders

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Latest returns the order that holds for each subject, among those that it counts, sorted by subject.
func Latest(list []*Order, subject func(*Order) (name string, counts bool)) []*Order {
	latest := map[string]*Order{}
	for _, order := range list {
		name, counts := subject(order)
		if counts && order.supersedes(latest[name]) {
			latest[name] = order
		}
	}
	var held []*Order
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		held = append(held, latest[name])
	}
	return held
}

// supersedes breaks a tie in the same way on every machine. other may be nil.
func (o *Order) supersedes(other *Order) bool {
	return other == nil || cmp.Or(o.At.Compare(other.At), cmp.Compare(o.line, other.line)) > 0
}

// After returns the time for an order that is to replace another, whatever the clocks say. That may be nil.
func After(earlier *Order) time.Time {
	if earlier != nil && !time.Now().After(earlier.At) {
		return earlier.At.Add(time.Nanosecond)
	}
	return time.Now()
}

// Rules returns the last order for each value of each setting, those that have ended included.
func (b *Book) Rules() []*Order {
	return Latest(b.byKind[Rule], func(o *Order) (string, bool) { return o.Setting + "=" + o.Value, true })
}
