package bind

import (
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// This file makes the fixes that turn on the "@" key of a block.

// registryFix mends a marker whose registry is unknown.
func (b *Binder) registryFix(marker *tree.Node) *diag.Fix {
	written, _ := marker.Registry()
	known := append(b.Set.RegistryNames(), "extends")
	meant, ok := suggest.Nearest(written, known)
	if !ok {
		return nil
	}
	// With a name that is foreign too, the block more likely belongs to a plugin.
	names := b.namesIn(meant)
	isLikeName := func(name string) bool { return name == marker.Text() || suggest.IsSure(marker.Text(), name, names) }
	fitsValue := "@"+meant == tree.ExtendsKey || slices.ContainsFunc(names, isLikeName)
	isTaken := "@"+meant == tree.ExtendsKey && marker.Parent.Extends
	return mend.Rename(marker, "@"+meant).SafeIf(fitsValue && !isTaken && suggest.IsSure(written, meant, known))
}

// nameFix mends a marker whose name its registry lacks.
func (b *Binder) nameFix(marker *tree.Node) *diag.Fix {
	registry, _ := marker.Registry()
	meant := b.Set.Meant(registry, marker.Text())
	switch {
	case meant == nil:
		return nil
	case meant.Registry.Name != registry:
		return mend.Rename(marker, "@"+meant.Registry.Name)
	}
	return mend.Text(marker, meant.Name, suggest.IsSure(marker.Text(), meant.Name, b.namesIn(registry)))
}

func (b *Binder) namesIn(registry string) (names []string) {
	for _, entry := range b.Set.EntriesIn(registry) {
		names = append(names, entry.Name)
	}
	return names
}

// successorFix renames a deprecated block, if the component that replaces it takes the block's keys as they are.
func (b *Binder) successorFix(block *tree.Node, old *catalog.Entry) *diag.Fix {
	marker := block.Marker()
	successor := b.Set.Entry(old.Registry.Name, old.ReplacedBy)
	if successor == nil {
		return nil
	}
	for _, item := range block.Items {
		if item == marker || item.IsDefault {
			continue
		}
		before, after := old.Params.Field(item.Key), successor.Params.Field(item.Key)
		isAlike := before != nil && after != nil && before.Type.Wanted() == after.Type.Wanted() && before.Validate == after.Validate
		// A block that changes its name inherits nothing.
		if !isAlike || item.Origin.Source != marker.Origin.Source {
			return nil
		}
	}
	isMissing := func(field *catalog.Field) bool { return field.Required() && given(block, field.Key) == nil }
	if slices.ContainsFunc(successor.Params.Fields, isMissing) {
		return nil
	}
	return mend.Text(marker, successor.Name, false)
}

// unlessNameVaries returns the fix of a key in a table. It is no longer safe if an environment variable
// names the enclosing block, since on another machine the key may be right.
func unlessNameVaries(fix *diag.Fix, table *tree.Node) *diag.Fix {
	for table.Marker() == nil && table.Parent != nil {
		table = table.Parent
	}
	if marker := table.Marker(); marker != nil && marker.Masked() != "" {
		return fix.SafeIf(false)
	}
	return fix
}
