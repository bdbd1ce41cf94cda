package parquet

import (
	"errors"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// field is something in the schema that a user can name: a single value or a whole list.
type field struct {
	name string
	// The leaf is the stored column that is read for the field. That of a list is the first one inside it.
	leaf     int
	path     []string
	physical format.Type
	levels

	isList bool
	// itemLevel is the definition level from which an entry is an item. An empty list has one less, and a null has less still.
	itemLevel uint32

	number  number
	isOther bool  // it is neither a number nor a list with numbers in it
	refusal error // why it cannot be read, if it cannot
}

// levels are the highest definition and repetition levels at one place of the schema.
type levels struct{ definition, repetition uint32 }

// schemaWalk goes through the schema, which is a tree that is stored with each parent before its children.
type schemaWalk struct {
	rest   []format.SchemaElement
	leaves int
	fields []field
}

// place is what a node of the schema takes over from its parents.
type place struct {
	path []string
	levels
	// wrapper is the parent, if the parent only marks its child as a list or a map.
	wrapper *format.SchemaElement
	// list is the outermost list around the node, or nil.
	list *field
}

var errSchema = damaged("footer", "its schema does not fit its columns")

func (t *table) fields() ([]field, error) {
	if len(t.Schema) == 0 {
		return nil, errSchema
	}
	w := schemaWalk{rest: t.Schema[1:]}
	if err := w.children(&t.Schema[0], place{}); err != nil {
		return nil, err
	}
	lacksColumns := func(group format.RowGroup) bool { return len(group.Columns) != w.leaves }
	if len(w.rest) > 0 || slices.ContainsFunc(t.RowGroups, lacksColumns) {
		return nil, errSchema
	}
	return w.fields, nil
}

func (w *schemaWalk) children(parent *format.SchemaElement, at place) error {
	for range parent.NumChildren.V {
		if len(w.rest) == 0 {
			return errSchema
		}
		node := &w.rest[0]
		w.rest = w.rest[1:]
		if err := w.visit(node, at); err != nil {
			return err
		}
	}
	return nil
}

func (w *schemaWalk) visit(node *format.SchemaElement, at place) error {
	if len(at.path) == maxDepth {
		return errors.New("the schema is nested more deeply than the limit of 100")
	}
	at.path = append(slices.Clip(at.path), node.Name)
	switch node.RepetitionType.V {
	case format.Required:
	case format.Optional:
		at.definition++
	case format.Repeated:
		at.definition++
		at.repetition++
		if at.list == nil {
			at.list = newList(at)
		}
	default:
		return errSchema
	}
	if node.NumChildren.V == 0 && node.Type.Valid {
		w.addLeaf(node, at)
		return nil
	}
	at.wrapper = nil
	if isList(node) || isMap(node) {
		at.wrapper = node
	}
	return w.children(node, at)
}

// newList returns the field for a repeated node.
func newList(at place) *field {
	path := at.path
	if at.wrapper != nil {
		path = path[:len(path)-1]
	}
	list := &field{name: strings.Join(path, "."), isList: true, itemLevel: at.definition}
	if at.wrapper != nil && isMap(at.wrapper) {
		list.refusal = errors.New("it holds maps, and not numbers or lists")
	}
	return list
}

func (w *schemaWalk) addLeaf(node *format.SchemaElement, at place) {
	leaf := w.leaves
	w.leaves++
	f := &field{name: strings.Join(at.path, ".")}
	f.setType(node)
	if at.list != nil {
		holdsNumbers := !f.isOther && at.list.refusal == nil
		if at.list.path != nil { // The list has its leaf already, and is the latest field.
			latest := &w.fields[len(w.fields)-1]
			latest.isOther = latest.isOther && !holdsNumbers
			return
		}
		f = at.list
		f.isOther = !holdsNumbers
	}
	f.leaf = leaf
	f.path = at.path
	f.physical = node.Type.V
	f.levels = at.levels
	w.fields = append(w.fields, *f)
}

// A type is marked twice: as a logical type, and as a converted type for older readers. A file may have either.

func isList(node *format.SchemaElement) bool {
	_, ok := node.LogicalType.Value.(*format.ListType)
	return ok || isConverted(node, deprecated.List)
}

func isMap(node *format.SchemaElement) bool {
	_, ok := node.LogicalType.Value.(*format.MapType)
	return ok || isConverted(node, deprecated.Map, deprecated.MapKeyValue)
}

func isConverted(node *format.SchemaElement, types ...deprecated.ConvertedType) bool {
	return node.ConvertedType.Valid && slices.Contains(types, node.ConvertedType.V)
}
