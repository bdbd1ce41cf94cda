package typed

import (
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// IsBlock reports whether v defines a block or refers to one. A number that stands for a block does neither.
func (v *Value) IsBlock() bool { return v.Block != nil && v.Node.Kind == tree.Table }

// Contents returns the value whose items are those of v: a block's parameters, or else v itself.
func (v *Value) Contents() *Value {
	if v.IsBlock() {
		return &v.Block.Params
	}
	return v
}

// Child returns what one segment of a key path names in v, or nil.
func (v *Value) Child(segment string) *Value {
	v = v.Contents()
	if v.Type == nil || v.Type.Kind != catalog.Struct {
		// With no defaults, the items are in step with the node's, which can be looked up.
		if n := v.Node.Child(segment); n != nil {
			return &v.Items[n.Index]
		}
		return nil
	}
	return v.Item(segment)
}

// Item returns the value of a key in a table that fills a struct, or nil.
func (v *Value) Item(key string) *Value {
	for i := range v.Items {
		if v.Items[i].Node.Key == key {
			return &v.Items[i]
		}
	}
	return nil
}

// Follow goes along a key path as far as it leads. It returns the value that it reached, and the segments that are left.
func (v *Value) Follow(path []string) (reached *Value, left []string) {
	return tree.Follow(v, path, (*Value).Child)
}

// Keys returns the keys of a table or a block, those of its defaults included.
func (v *Value) Keys() []string {
	var keys []string
	for _, item := range v.Contents().Items {
		keys = append(keys, item.Node.Key)
	}
	return keys
}

// Scalar returns the value of n as a type of the given kind reads it: a variable's text as the
// number or boolean that is asked for, an integer as a float, and a whole float as an integer.
func Scalar(n *tree.Node, kind catalog.Kind) any {
	switch {
	case kind == catalog.Bool && n.IsUntyped():
		if value, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(n.Text()))); err == nil {
			return value
		}
	case kind == catalog.Float && n.Kind != tree.Float:
		if number, ok := n.Number(); ok {
			return tree.AsFloat(number)
		}
	case kind == catalog.Int:
		if number, ok := n.Number(); ok {
			return wholeIfPossible(number)
		}
	}
	return n.Value
}

func wholeIfPossible(number any) any {
	if f, isFloat := number.(float64); isFloat {
		if whole, fits := tree.WholeNumber(f); fits {
			return whole
		}
	}
	return number
}

// Locate returns the file that a string names as a path parameter: a name in an fs.FS, or else an absolute one.
func Locate(n *tree.Node) (fs.FS, string) {
	name := n.Text()
	if tree.IsRooted(name) {
		return nil, name
	}
	origin := n.Def().Origin
	source := origin.Source
	startsAtWorkDir := source == nil || (n.Ref != nil && n.Ref.FromWorkDir)
	if !startsAtWorkDir {
		if source.FS != nil {
			return source.FS, path.Join(source.Dir(), name)
		}
		name = filepath.Join(source.DirAt(origin.Value.Start), name)
	}
	if source != nil && !filepath.IsAbs(name) {
		name = filepath.Join(source.WorkDir, name)
	}
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	return nil, name
}

// FolderOf returns the folder at which a relative path starts if it is written where n is.
func FolderOf(n *tree.Node) string {
	_, folder := Locate(&tree.Node{Value: ".", Origin: n.Def().Origin})
	return folder
}
