package coderepo

import "sync"

// memo computes the value for each key once, however many ask at a time.
type memo[K comparable, V any] struct {
	values sync.Map
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}

// start computes a value in the background, and returns a function that waits for it.
func start[V any](compute func() V) func() V {
	result := sync.OnceValue(compute)
	go func() {
		defer func() { _ = recover() }() // the caller of result gets the panic
		result()
	}()
	return result
}
