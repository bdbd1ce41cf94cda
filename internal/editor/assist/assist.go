// Package assist answers an editor's questions about a place in a config: what can be written there,
// what it means, where it is defined and where it is used.
//
// A question is answered in three steps:
//
//  1. The reader tells which key or value the cursor is in, as a key path in the file. It needs no valid TOML for that.
//  2. That path is followed in a [View], which is a config that the engine has composed and resolved.
//     Its end is a site: the value there, if there is one yet, with the type that is wanted.
//  3. The answer is made from the site.
//
// So an inherited name, a default and an override mean here what they mean to lint. Offsets are in bytes,
// and nothing here knows the protocol. No answer holds the value of an environment variable.
package assist

import (
	"iter"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// File is the text of one file, with the configs that give it a meaning.
type File struct {
	Source *tree.Source
	// Views yields the file's own config, and then configs that extend it. It yields none if the file is no config.
	Views iter.Seq[View]
	// Set has the components that the file may use.
	Set *catalog.Set
	// Open has the IDs of the files that are open in the editor, which need not exist on disk.
	Open []string
	// IsOfOtherTool is set for a file such as pyproject.toml, which is not about to become a config.
	IsOfOtherTool bool
}

// View is a config in which a file takes part.
type View struct {
	Config *engine.Config
	// Mount is the key path of the table that the file's top level is merged into.
	Mount []string
}

// Place is a range of text in some file.
type Place struct {
	Source *tree.Source
	Span   tree.Span
}

// placeID tells places apart across views, each of which has read the files for itself.
type placeID struct {
	file string
	span tree.Span
}

// isConfig reports whether the file has any view.
func (f File) isConfig() bool {
	for range f.Views {
		return true
	}
	return false
}

// hasReferences reports whether "${" starts a reference in the file. In the plain config of another program it does not.
func (f File) hasReferences() bool {
	for view := range f.Views {
		return !view.Config.Top.IsPlain
	}
	return true
}

// wrote reports whether the file itself has the key of n.
func (f File) wrote(n *tree.Node) bool {
	return !n.IsDefault && !n.IsLost() && n.Origin.Source != nil && n.Origin.Source.ID() == f.Source.ID()
}
