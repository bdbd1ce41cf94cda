package bind

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Block is one block of a config, however many keys refer to it, with what binding has made of it.
type Block struct {
	Node   *tree.Node
	Params *typed.Value
	Entry  *catalog.Entry // nil if the name is unknown
	Object any            // nil until it is built
	// Children are the blocks among its parameters.
	Children []*Block
	// Aliases are the references to the block from outside any block.
	Aliases []*tree.Node
	// Awaits is the block whose data this one needs and lacks, or nil. It may be this block itself.
	Awaits *tree.Node

	outcome outcome
	// triedToBuild is set once all constructors were allowed. If that did not build the block, another try will not.
	triedToBuild bool
	// table stands for the block where any value will do, if nothing can build it.
	table        reflect.Value
	tableOutcome outcome
}

// canBeBuilt reports whether this program has a constructor for the block.
func (block *Block) canBeBuilt() bool { return block.Entry != nil && block.Entry.New != nil }

// BlockOf returns what has been made of a typed block, or nil if it has not been met.
func (b *Binder) BlockOf(block *typed.Block) *Block {
	if block == nil || block.Index >= len(b.byIndex) {
		return nil
	}
	return b.byIndex[block.Index]
}

// PureObjects returns, for each of the blocks, the object that pure constructors make of it, or nil.
// It also builds those under the unknown keys of an open table, which are not checked, and reports nothing.
func (b *Binder) PureObjects(blocks []*typed.Block) []any {
	reported := len(b.Problems)
	objects := make([]any, len(blocks))
	for i, block := range blocks {
		objects[i] = b.block(block).Object
	}
	b.Problems = b.Problems[:reported]
	return objects
}

// block checks a block when it is first met, and builds it as soon as that is allowed.
func (b *Binder) block(source *typed.Block) *Block {
	block := b.BlockOf(source)
	switch {
	case block == nil:
		block = b.newBlock(source)
		b.construct(block)
		b.Blocks = append(b.Blocks, block)
	case b.building && block.outcome == unbuilt && !block.triedToBuild:
		b.construct(block)
	}
	if b.owner != nil {
		b.owner.Children = append(b.owner.Children, block)
	}
	return block
}

func (b *Binder) newBlock(source *typed.Block) *Block {
	block := &Block{Node: source.Params.Node, Params: &source.Params, outcome: faulty}
	if b.checkName(block.Node, source.Entry) {
		block.Entry = source.Entry
		block.outcome = unbuilt
	}
	for len(b.byIndex) <= source.Index {
		b.byIndex = append(b.byIndex, nil)
	}
	b.byIndex[source.Index] = block
	return block
}

// construct binds a block's parameters and, if that is allowed, runs its constructor.
func (b *Binder) construct(block *Block) {
	outer := b.owner
	b.owner = block
	defer func() { b.owner = outer }()
	block.Children = nil
	block.triedToBuild = b.building

	entry := block.Entry
	if entry == nil {
		b.checkItems(block.Params)
		block.Awaits = b.AwaitedIn(block.Params)
		return
	}
	params := reflect.New(entry.Params.Go)
	block.outcome = b.fields(block.Params, slot{Type: entry.Params}, params.Elem())
	block.Awaits = b.AwaitedIn(block.Params)
	if block.outcome != built {
		return
	}
	mayRun := block.canBeBuilt() && (entry.Pure || b.building)
	if !mayRun {
		block.outcome = unbuilt
		return
	}
	object, err := b.makeObject(block, func() (any, error) { return runConstructor(entry, params) })
	if needsData(err) && block.Awaits != nil {
		block.outcome = unbuilt
		return
	}
	if err != nil {
		block.outcome = faulty
		b.reportOwnErrors(block.Node, entry.Params, split(err), diag.BuildFailed)
		return
	}
	block.Object = object
	for i := range block.Params.Items {
		if param := &block.Params.Items[i]; b.holdsSecret(param) {
			catalog.MarkSecretParam(object, param.Node.Key)
		}
	}
}

// holdsSecret reports whether v has a value from an environment variable, outside the objects that are built of it.
func (b *Binder) holdsSecret(v *typed.Value) bool {
	if block := b.BlockOf(v.Block); block != nil && block.Object != nil {
		return false
	}
	if v.Node.IsContainer() && len(v.Items) == 0 {
		_, isSecret := v.Node.DependsOnEnv()
		return isSecret
	}
	for i := range v.Items {
		if b.holdsSecret(&v.Items[i]) {
			return true
		}
	}
	return v.Node.IsSecret()
}

func runConstructor(entry *catalog.Entry, params reflect.Value) (object any, err error) {
	err = guard(func() (err error) {
		object, err = entry.New(params.Interface())
		return err
	})
	if err == nil && object == nil {
		err = errors.New("its constructor returned nothing")
	}
	return object, err
}

// guard turns a panic in a component's code into an error.
func guard(run func() error) (err error) {
	defer func() {
		cause := recover()
		if lack, ok := cause.(error); ok && needsData(lack) {
			err = lack
		} else if cause != nil {
			err = fmt.Errorf("the component panicked: %v", cause)
		}
	}()
	return run()
}

// component binds a block, at a place that has a type.
func (b *Binder) component(v *typed.Value, s slot, dst reflect.Value) outcome {
	block := b.block(v.Block)
	if block.Entry == nil && block.outcome == faulty {
		return unbuilt
	}
	name, _ := v.Node.Marker().Registry()
	// A declared component may share a registry with Go's, such as datasets, and yet build a list or a table.
	mayBuildContainer := block.Entry != nil && !block.canBeBuilt() && !block.Entry.AwaitsPlugin() && s.Kind.IsContainer()
	if registry := b.Set.Registry(name); registry != nil && !s.Accepts(registry) && !mayBuildContainer {
		b.complain(v.Node, diag.WrongType, "be "+s.Wanted())
		return faulty
	}
	return b.assign(v.Node, block, s, dst)
}

// assign stores the object of a block, which stands at n, if it has been built.
func (b *Binder) assign(n *tree.Node, block *Block, s slot, dst reflect.Value) outcome {
	if b.building && !block.canBeBuilt() {
		marker := block.Node.Marker()
		problem := diag.AtValue(marker, diag.BuildFailed, "is needed, but this program has no code that builds %s", marker.Describe())
		b.Problems.Add(problem).About(block.Node.Label()).WithHint(block.Entry.PluginHint())
	}
	if block.outcome != built {
		return unbuilt
	}
	object := reflect.ValueOf(block.Object)
	if !object.Type().AssignableTo(s.Go) {
		b.complain(n, diag.WrongType, "be "+s.Wanted())
		return faulty
	}
	dst.Set(object)
	return built
}

// shorthand binds a value that is no block, at a place that wants one. Only a number can serve there.
func (b *Binder) shorthand(v *typed.Value, s slot, dst reflect.Value) outcome {
	_, field := b.Set.Shorthand(s.Type)
	if v.Block == nil {
		b.reportNoBlock(v, s, field != nil)
		return faulty
	}
	// The number is checked as itself first, so that a message names no key that the user has not written.
	scratch := reflect.New(field.Type.Go).Elem()
	if b.value(&typed.Value{Node: v.Node}, slot{Type: field.Type, rules: field.Rules}, scratch) != built {
		return faulty
	}
	number, _ := v.Node.Number()
	if s.rules != nil && b.checkOwnRules(v.Node, s, judgeOfValue(tree.AsFloat(number))) != built {
		return faulty
	}
	return b.assign(v.Node, b.block(v.Block), s, dst)
}

func (b *Binder) reportNoBlock(v *typed.Value, s slot, numberServes bool) {
	n := v.Node
	b.checkItems(v)
	if n.HasLost() || b.checkMarkerType(n) {
		return
	}
	wanted := s.Wanted()
	if numberServes {
		wanted = "a number or " + wanted
	}
	problem := b.complain(n, diag.WrongType, "be "+wanted)
	switch registry := s.Registry(); {
	case n.Kind == tree.Table && registry != "":
		problem.Hint = fmt.Sprintf(`add the key "@%s" = "NAME" to make the table a block`, registry)
	case n.Masked() == "" && b.Set.Entry(registry, n.Text()) != nil:
		problem.Hint = fmt.Sprintf(`write { "@%s" = %s, ... }`, registry, n.Describe())
		problem.Fix = mend.Enclose(n, fmt.Sprintf(`{ "@%s" = `, registry), " }")
	case namesABlock(n):
		problem.Hint = fmt.Sprintf(`to refer to that block write "${%s}"`, n.Text())
		problem.Fix = mend.Text(n, "${"+n.Text()+"}", false)
	case numberServes:
		adviseOnQuotes(problem, n, catalog.Float)
	}
}
