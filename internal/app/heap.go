package app

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// collectRarely trades some memory for time, in a command that turns much text into entries.
func collectRarely() {
	debug.SetGCPercent(400)
	limitHeap(200 << 20)
}

// limitHeap sets the limit anew after each collection. A fixed one would keep the
// collector running all the time, once what is in use comes near it.
func limitHeap(least int64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(least, 2*int64(live[0].Value.Uint64())))
	runtime.AddCleanup(new(*byte), limitHeap, least)
}
