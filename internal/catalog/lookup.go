package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

const importHint = "if a plugin provides it, this binary may not import that plugin"

// EntryOf returns the entry that a block names, or nil if n is no block or the name is unknown.
func (s *Set) EntryOf(n *tree.Node) *Entry {
	marker := n.Marker()
	if marker == nil {
		return nil
	}
	return s.Entry(marker.Key[1:], marker.Text())
}

// RegistryHint says what an unknown registry may have been meant to be.
func (s *Set) RegistryHint(name string) string {
	if nearest, ok := suggest.Nearest(name, append(s.RegistryNames(), "extends")); ok {
		return fmt.Sprintf(`did you mean "@%s"?`, nearest)
	}
	return fmt.Sprintf("the registries are %s; %s", wording.List(s.RegistryNames(), "and"), importHint)
}

var version = regexp.MustCompile(`(?i)[._]v?[0-9]+$`)

func unversioned(name string) string { return version.ReplaceAllString(name, "") }

// likeness says how the entries that an unknown name may stand for are like it.
type likeness int

const (
	unlike likeness = iota
	inOtherRegistry
	otherVersion
	similarName
)

// entriesLike returns the entries that a name which the registry lacks may stand for. With no registry it searches all.
func (s *Set) entriesLike(registry, name string) ([]*Entry, likeness) {
	var stems []string
	var elsewhere []*Entry
	versions := map[string][]*Entry{}
	for _, e := range s.Entries() {
		switch stem := unversioned(e.Name); {
		case e.Registry.Name == registry || registry == "":
			stems = append(stems, stem)
			versions[stem] = append(versions[stem], e)
		case e.Name == name:
			elsewhere = append(elsewhere, e)
		}
	}
	if len(elsewhere) > 0 {
		return elsewhere, inOtherRegistry
	}
	if known := versions[unversioned(name)]; known != nil {
		return known, otherVersion
	}
	if nearest, ok := suggest.Nearest(unversioned(name), stems); ok {
		return versions[nearest], similarName
	}
	return nil, unlike
}

// NameHint says what a name that the registry lacks may have been meant to be. With no registry it searches all.
func (s *Set) NameHint(registry, name string) string {
	entries, how := s.entriesLike(registry, name)
	var names, registries []string
	for _, e := range entries {
		names = append(names, wording.Quote(e.Name))
		registries = append(registries, `"@`+e.Registry.Name+`"`)
	}
	switch {
	case how == unlike:
		return importHint
	case how == inOtherRegistry:
		return fmt.Sprintf("%s is in %s", name, wording.List(registries, "and"))
	case how == otherVersion:
		return "the versions that exist: " + wording.List(names, "and")
	case strings.Contains(unversioned(name), "."): // A prefix suggests a plugin more than a slip.
		return fmt.Sprintf("%s; or did you mean %s?", importHint, wording.List(names, "or"))
	}
	return fmt.Sprintf("did you mean %s?", wording.List(names, "or"))
}

// Meant returns the entry that [Set.NameHint] suggests. Of several it returns the one whose version the name has, or else nil.
func (s *Set) Meant(registry, name string) *Entry {
	entries, _ := s.entriesLike(registry, name)
	if len(entries) > 1 {
		written := strings.ToLower(strings.TrimLeft(version.FindString(name), "._"))
		entries = slices.DeleteFunc(entries, func(e *Entry) bool { return !strings.HasSuffix(e.Name, "."+written) })
	}
	if len(entries) != 1 {
		return nil
	}
	return entries[0]
}

// Slip returns the name in the registry that name is one keystroke from, if there is one.
// Another version is no slip: the program that owns the block may well have it.
func (s *Set) Slip(registry, name string) (string, bool) {
	for _, e := range s.EntriesIn(registry) {
		stem := unversioned(e.Name)
		if name == stem || suggest.IsSlip(unversioned(name), stem) {
			return e.Name, true
		}
	}
	return "", false
}
