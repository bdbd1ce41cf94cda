package assist

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Kind says what a [Completion] is.
type Kind uint8

// The kinds of completion.
const (
	Registry   Kind = iota + 1 // a key such as "@schedules"
	Component                  // a name such as "constant.v1"
	Parameter                  // a parameter of a block, or an argument of a function
	Choice                     // one of a fixed set of words
	Key                        // a key that the config has
	Function                   // a function of calc
	ConfigFile                 // a file to extend
	Folder                     // a folder on the way to one
)

// Completion is something that can be written at a cursor.
type Completion struct {
	Label, Detail string
	Doc           Text
	Kind          Kind
	// NewText takes the place of Replace, which lies in the line of the cursor and touches it.
	Replace tree.Span
	NewText string
	// FilterText is what an editor should match the typed part of Replace against.
	FilterText string
	Deprecated bool
}

// Complete returns what can be written at an offset, in the order in which to show it. It leaves it to the editor to
// narrow that down by what has been typed. In a file that is no config yet, it answers only for what would make it one.
func (f File) Complete(offset int) []Completion {
	spot, ok := tomlread.SpotAt(f.Source.Text, offset)
	if !ok || f.Source.IsNotTOML {
		return nil
	}
	if !f.isConfig() && !f.wouldMakeConfig(spot) {
		return nil
	}
	var all []Completion
	if spot.Role == tomlread.InValue {
		all = f.completeValue(spot, offset)
	} else {
		all = f.completeKey(spot, offset)
	}
	return slices.DeleteFunc(all, func(c Completion) bool {
		return !c.Replace.Touches(int32(offset)) || strings.ContainsAny(f.Source.Slice(c.Replace), "\r\n")
	})
}

// wouldMakeConfig reports whether a key that starts with "@", or a reference, is being written at a spot.
func (f File) wouldMakeConfig(spot tomlread.Spot) bool {
	switch {
	case f.IsOfOtherTool:
		return false
	case spot.Role == tomlread.InValue:
		return strings.Contains(f.Source.Slice(spot.Token), "${")
	}
	return strings.HasPrefix(spot.Key, "@")
}
