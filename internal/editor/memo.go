package editor

import "sync"

// memo computes a value for each ID once. A slow one holds up only those who ask for it. The zero value is ready for use.
type memo[V any] struct {
	started sync.Map // of func() V
	done    sync.Map // of V
}

// get returns the value of an ID, which the first caller computes.
func (m *memo[V]) get(id string, compute func() V) V {
	wait, _ := m.started.LoadOrStore(id, sync.OnceValue(compute))
	value := wait.(func() V)()
	m.done.Store(id, value)
	return value
}

// inherit takes over the values that another memo has ready, if they still hold.
func (m *memo[V]) inherit(earlier *memo[V], stillHolds func(V) bool) {
	for id, value := range earlier.done.Range {
		if stillHolds(value.(V)) {
			m.get(id.(string), func() V { return value.(V) })
		}
	}
}
