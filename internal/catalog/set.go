package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"sync"

	"github.com/regimen/regimen/internal/wording"
)

// Registry is one kind of component.
type Registry struct {
	Name, Doc string
	Type      reflect.Type // of its components; nil if they live in another language
	// A number stands for the entry ShorthandName, with the number as its parameter ShorthandKey.
	ShorthandName, ShorthandKey string
	// CommonRules and WholeRules are nil, or the functions that were given to the options of those names.
	CommonRules, WholeRules any
	// Serves is set only where a plugin's registry is declared, and so has no Type. It names the
	// other registries for whose blocks its own may stand, or is [Anywhere] alone.
	Serves []string
	Site   Site
}

// Anywhere says, in [Registry.Serves], that the registry's blocks may build a value of any type.
const Anywhere = "*"

// Entry is one component.
type Entry struct {
	Registry   *Registry
	Name, Doc  string
	Params     *Type
	Pure       bool
	ReplacedBy string // set if it is deprecated
	Example    string // parameters, as TOML
	Site       Site
	// Returns is the kind of a function's result.
	Returns Kind
	// New builds the component from a pointer to its parameters. It is nil if the component lives in another language.
	New func(params any) (any, error)
}

// FullName returns REGISTRY/NAME.
func (e *Entry) FullName() string { return e.Registry.Name + "/" + e.Name }

// AwaitsPlugin reports whether e is only the declaration of a plugin's component, whose code is in another binary.
// The entry may be nil.
func (e *Entry) AwaitsPlugin() bool { return e != nil && e.New == nil && e.Site.Plugin != "" }

// PluginHint says how to get the code of an entry that awaits a plugin. For any other entry, also nil, it is "".
func (e *Entry) PluginHint() string {
	if !e.AwaitsPlugin() {
		return ""
	}
	return "use a binary that has the plugin " + wording.Printable(e.Site.Plugin) + "; `regimen build` makes one"
}

var (
	registryName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)
	entryName    = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]*(\.[A-Za-z0-9_][A-Za-z0-9_-]*)*\.v(0|[1-9][0-9]*)$`)
)

// CheckRegistryName returns an error if no registry can have the name.
func CheckRegistryName(name string) error {
	if !registryName.MatchString(name) || name == "extends" {
		return fmt.Errorf(`%q is no name for a registry: use letters, digits, _ and -, and not "extends"`, name)
	}
	return nil
}

// CheckEntryName returns an error if no component can have the name.
func CheckEntryName(name string) error {
	if !entryName.MatchString(name) {
		return fmt.Errorf(`%q is no versioned name, such as "acme.cosine.v1"`, name)
	}
	return nil
}

// byGoType has the registries of each Go type, in the order in which they were made.
var byGoType = struct {
	sync.RWMutex
	registries map[reflect.Type][]*Registry
}{registries: map[reflect.Type][]*Registry{}}

// Announce lets parameters of r's type be recognised as taking its blocks.
func Announce(r *Registry) {
	byGoType.Lock()
	defer byGoType.Unlock()
	known := byGoType.registries[r.Type]
	if !slices.ContainsFunc(known, func(other *Registry) bool { return other.Name == r.Name }) {
		byGoType.registries[r.Type] = append(known, r)
	}
}

// Announced returns the registries that Go code has made, whether or not a set has them, sorted by name.
func Announced() []*Registry {
	byGoType.RLock()
	defer byGoType.RUnlock()
	all := slices.Concat(slices.Collect(maps.Values(byGoType.registries))...)
	slices.SortFunc(all, func(a, b *Registry) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Site.String(), b.Site.String()))
	})
	return all
}

func registriesOf(t reflect.Type) []*Registry {
	byGoType.RLock()
	defer byGoType.RUnlock()
	return byGoType.registries[t]
}

// Set holds entries. Its zero value is empty, and it is safe for concurrent use.
type Set struct {
	mu         sync.RWMutex
	registries map[string]*Registry
	entries    map[entryKey]*Entry
	functions  map[string]*Entry
	// builtInShorthands has what a number stands for in each built-in registry. A number
	// is no name, so it keeps its meaning when a user's entry takes the name of that one.
	builtInShorthands map[*Registry]*Entry
}

type entryKey struct{ registry, name string }

// Default is the set that components register in unless they name another.
var Default = &Set{}

// AddRegistry makes r known, if it is not yet. A built-in registry gives way to a user's own of its name.
func (s *Set) AddRegistry(r *Registry) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.registries == nil {
		s.registries = map[string]*Registry{}
		s.entries = map[entryKey]*Entry{}
		s.builtInShorthands = map[*Registry]*Entry{}
	}
	switch first := s.registries[r.Name]; {
	case first == nil, first == r:
	case first.Site.IsBuiltIn() == r.Site.IsBuiltIn():
		return fmt.Errorf("the registry @%s is made twice: by %s and by %s", r.Name, first.Site, r.Site)
	case r.Site.IsBuiltIn():
		return nil
	default:
		maps.DeleteFunc(s.entries, func(_ entryKey, e *Entry) bool { return e.Registry == first })
	}
	s.registries[r.Name] = r
	return nil
}

// Redeclare puts r in the place of the declared registry of its name, whose entries it takes over.
func (s *Set) Redeclare(r *Registry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.registries[r.Name] = r
	for key, entry := range s.entries {
		if key.registry == r.Name {
			moved := *entry // Other sets may share the entry.
			moved.Registry = r
			s.entries[key] = &moved
		}
	}
}

// Add adds an entry, and its registry.
func (s *Set) Add(e *Entry) error {
	if err := s.AddRegistry(e.Registry); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Site.IsBuiltIn() && e.Name == e.Registry.ShorthandName {
		s.builtInShorthands[e.Registry] = e
	}
	if s.registries[e.Registry.Name] != e.Registry {
		return nil // The registry has given way to another.
	}
	return claim(s.entries, entryKey{e.Registry.Name, e.Name}, e)
}

// claim gives a name to an entry. A user's entry beats a built-in one, whichever comes first. Any other pair clashes.
func claim[K comparable](entries map[K]*Entry, name K, e *Entry) error {
	first := entries[name]
	if first != nil && first.Site.IsBuiltIn() == e.Site.IsBuiltIn() {
		return fmt.Errorf("%s is registered twice: by %s and by %s", e.FullName(), first.Site, e.Site)
	}
	if first == nil || first.Site.IsBuiltIn() {
		entries[name] = e
	}
	return nil
}

// Clone returns a set that starts with the same entries.
func (s *Set) Clone() *Set {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return &Set{
		registries: maps.Clone(s.registries), entries: maps.Clone(s.entries), functions: maps.Clone(s.functions),
		builtInShorthands: maps.Clone(s.builtInShorthands),
	}
}

// Registry returns the registry of that name, or nil.
func (s *Set) Registry(name string) *Registry {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.registries[name]
}

// RegistryNames returns the names of all registries, sorted.
func (s *Set) RegistryNames() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Sorted(maps.Keys(s.registries))
}

// Entry returns an entry, or nil.
func (s *Set) Entry(registry, name string) *Entry {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.entries[entryKey{registry, name}]
}

// Entries returns all entries, sorted by registry and name.
func (s *Set) Entries() []*Entry {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.SortedFunc(maps.Values(s.entries), func(a, b *Entry) int {
		return cmp.Or(cmp.Compare(a.Registry.Name, b.Registry.Name), cmp.Compare(a.Name, b.Name))
	})
}

// EntriesIn returns the entries of one registry, sorted by name.
func (s *Set) EntriesIn(registry string) []*Entry {
	return slices.DeleteFunc(s.Entries(), func(e *Entry) bool { return e.Registry.Name != registry })
}

// Shorthand returns the entry that a number stands for where t is wanted, and the parameter that takes the number.
// Of several registries that have the Go type of t, the first with a shorthand gives it.
func (s *Set) Shorthand(t *Type) (*Entry, *Field) {
	if t.Kind != Component {
		return nil, nil
	}
	if t.namesRegistries() {
		return s.shorthandOf(t.Declared)
	}
	for _, r := range registriesOf(t.Go) {
		if entry, field := s.shorthandOf(r.Name); entry != nil {
			return entry, field
		}
	}
	return nil, nil
}

func (s *Set) shorthandOf(registry string) (*Entry, *Field) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	r := s.registries[registry]
	if r == nil {
		return nil, nil
	}
	entry := cmp.Or(s.builtInShorthands[r], s.entries[entryKey{r.Name, r.ShorthandName}])
	if entry == nil {
		return nil, nil
	}
	return entry, entry.Params.Field(r.ShorthandKey)
}
