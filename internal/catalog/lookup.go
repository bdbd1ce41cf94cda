package catalog

import (
	"fmt"
	"regexp"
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

// NameHint says what a name that the registry lacks may have been meant to be. With no registry it searches all.
func (s *Set) NameHint(registry, name string) string {
	var stems, elsewhere []string
	versions := map[string][]string{}
	for _, e := range s.Entries() {
		switch stem := unversioned(e.Name); {
		case e.Registry.Name == registry || registry == "":
			stems = append(stems, stem)
			versions[stem] = append(versions[stem], wording.Quote(e.Name))
		case e.Name == name:
			elsewhere = append(elsewhere, `"@`+e.Registry.Name+`"`)
		}
	}
	if len(elsewhere) > 0 {
		return fmt.Sprintf("%s is in %s", name, wording.List(elsewhere, "and"))
	}
	if known := versions[unversioned(name)]; known != nil {
		return "the versions that exist: " + wording.List(known, "and")
	}
	nearest, ok := suggest.Nearest(unversioned(name), stems)
	switch {
	case !ok:
		return importHint
	case strings.Contains(unversioned(name), "."): // A prefix suggests a plugin more than a slip.
		return fmt.Sprintf("%s; or did you mean %s?", importHint, wording.List(versions[nearest], "or"))
	}
	return fmt.Sprintf("did you mean %s?", wording.List(versions[nearest], "or"))
}

// Slip returns the name in the registry that name is one keystroke from, if there is one.
// Another version is no slip: the program that owns the block may well have it.
func (s *Set) Slip(registry, name string) (string, bool) {
	for _, e := range s.Entries() {
		if e.Registry.Name != registry {
			continue
		}
		stem := unversioned(e.Name)
		if name == stem || suggest.IsSlip(unversioned(name), stem) {
			return e.Name, true
		}
	}
	return "", false
}
