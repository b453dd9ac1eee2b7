// Package lists converts, chooses and groups the items of a list, and keeps their order.
package lists

import "slices"

// Group returns the keys that the items have, and the items of each.
func Group[T any, K comparable](items []T, keyOf func(T) K) (keys []K, groups map[K][]T) {
	groups = map[K][]T{}
	for _, item := range items {
		key := keyOf(item)
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], item)
	}
	return keys, groups
}

// Union returns a new list of the texts, without empty ones and repeats.
func Union(texts []string, more ...string) (kept []string) {
	seen := map[string]bool{"": true}
	for _, text := range slices.Concat(texts, more) {
		if !seen[text] {
			kept, seen[text] = append(kept, text), true
		}
	}
	return kept
}

// Map returns what convert makes of each item, or nil if there is none.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := slices.Grow([]To(nil), len(items))
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Keep returns a new list of the items that are wanted, or nil if there is none.
func Keep[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
