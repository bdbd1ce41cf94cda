package catalog

import (
	"cmp"
	"maps"
	"slices"
)

// Functions stands as the registry of every function. No set has it among its registries, since no block can name a function.
var Functions = &Registry{Name: "calc", Doc: "Functions to call in ${calc: ...}, beside min, max, round, floor, ceil and sqrt."}

// AddFunction adds a function: an entry whose New returns a number.
func (s *Set) AddFunction(e *Entry) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.functions == nil {
		s.functions = map[string]*Entry{}
	}
	return claim(s.functions, e.Name, e)
}

// Function returns the function of that name, or nil.
func (s *Set) Function(name string) *Entry {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.functions[name]
}

// Functions returns all functions, sorted by name.
func (s *Set) Functions() []*Entry {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.SortedFunc(maps.Values(s.functions), func(a, b *Entry) int { return cmp.Compare(a.Name, b.Name) })
}
