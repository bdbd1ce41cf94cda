package editor

import (
	"maps"
	"sync"
)

// memo computes a value for each key once. A slow key holds up only those who ask for it. The zero value is ready for use.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	started map[K]func() V
	done    map[K]V
}

// get returns the value of a key, which the first caller computes.
func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	if value, isDone := m.done[key]; isDone {
		m.mu.Unlock()
		return value
	}
	if m.started == nil {
		m.started = map[K]func() V{}
	}
	if m.started[key] == nil {
		m.started[key] = sync.OnceValue(func() V {
			value := compute()
			m.put(key, value)
			return value
		})
	}
	wait := m.started[key]
	m.mu.Unlock()
	return wait()
}

func (m *memo[K, V]) put(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.done == nil {
		m.done = map[K]V{}
	}
	m.done[key] = value
}

// known returns the values that are ready.
func (m *memo[K, V]) known() map[K]V {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.done)
}
