package bind

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// Block is one block of a config, however many keys refer to it.
type Block struct {
	Node     *tree.Node
	Entry    *catalog.Entry // nil if the name is unknown
	Object   any            // nil until it is built
	Children []*Block
	// Aliases are the references to the block from outside any block.
	Aliases []*tree.Node

	outcome      outcome
	tried        bool          // with all constructors allowed; if that did not build it, another try will not
	table        reflect.Value // what stands for it where any value will do, if nothing can build it
	tableOutcome outcome
}

// BlockAt returns the block that n defines, refers to or is the shorthand for, or nil.
func (b *Binder) BlockAt(n *tree.Node) *Block {
	if block := b.byNode[n]; block != nil {
		return block
	}
	return b.byNode[n.Def()]
}

// block checks the block that n defines or refers to, and builds it if it may.
func (b *Binder) block(n *tree.Node) *Block { return b.blockOf(n.Def(), n.Def()) }

// blockOf takes the node that stands for the block in the tree, which for a shorthand is not its table.
func (b *Binder) blockOf(site, table *tree.Node) *Block {
	block, seen := b.byNode[site]
	if !seen {
		if b.byNode == nil {
			b.byNode = map[*tree.Node]*Block{}
		}
		block = &Block{Node: table}
		b.byNode[site] = block
		block.Entry, block.outcome = b.lookUp(table)
	}
	if !seen || b.buildAll && block.outcome == unbuilt && !block.tried {
		block.tried = b.buildAll
		outer := b.owner
		b.owner, block.Children = block, nil
		b.construct(block)
		b.owner = outer
	}
	if !seen {
		b.Blocks = append(b.Blocks, block)
	}
	if b.owner != nil {
		b.owner.Children = append(b.owner.Children, block)
	}
	return block
}

func (b *Binder) lookUp(n *tree.Node) (*catalog.Entry, outcome) {
	marker := n.Marker()
	for _, item := range n.Items {
		if item != marker && item.IsMarker() {
			b.Problems.Add(diag.AtKey(item, diag.BadBlock, "%s has both %s and %s, but a block is one component",
				n.Label(), wording.Quote(marker.Key), wording.Quote(item.Key))).WithHint("give each its own table")
			return nil, faulty
		}
	}
	entry := b.Set.EntryOf(n)
	switch {
	case marker.Kind == tree.Invalid:
		return nil, faulty
	case entry == nil && b.AllowUnknown:
		b.warnOfSlip(marker)
		return nil, unbuilt
	case entry == nil:
		b.reportUnknown(marker)
		return nil, faulty
	case entry.ReplacedBy != "":
		b.warn(marker, diag.Deprecated, "%s: %s is deprecated", n.Label(), marker.Describe()).
			WithHint("use " + wording.Quote(entry.ReplacedBy))
	}
	return entry, unbuilt
}

func (b *Binder) warn(n *tree.Node, code, format string, args ...any) *diag.Problem {
	problem := b.Problems.Add(diag.AtValue(n, code, format, args...))
	problem.Warning = true
	return problem
}

func (b *Binder) reportUnknown(marker *tree.Node) {
	registry, block := marker.Key[1:], marker.Parent.Label()
	if b.Set.Registry(registry) == nil {
		b.Problems.Add(diag.AtKey(marker, diag.UnknownRegistry, "%s: there is no registry %s", block, wording.Brief(marker.Key))).
			WithHint(b.Set.RegistryHint(registry))
		return
	}
	problem := b.Problems.Add(diag.AtValue(marker, diag.UnknownName, "%s: %s is not in @%s%s",
		block, marker.Describe(), registry, provenance(marker)))
	problem.Cause = diag.Cause{Origin: marker.Def().Origin, Complaint: registry}
	if marker.Masked() == "" {
		problem.Hint = b.Set.NameHint(registry, marker.Text())
	}
}

func (b *Binder) warnOfSlip(marker *tree.Node) {
	registry, block := marker.Key[1:], marker.Parent.Label()
	if meant, ok := b.Set.Slip(registry, marker.Text()); ok {
		b.warn(marker, diag.NearMiss, "%s: %s is unknown, so the block is not checked", block, marker.Describe()).
			WithHint(fmt.Sprintf("did you mean %q?", meant))
	}
	if b.Set.Registry(registry) != nil {
		return
	}
	for _, meant := range append(b.Set.RegistryNames(), "extends") {
		if suggest.IsSlip(registry, meant) {
			b.warn(marker, diag.NearMiss, "%s: %s is unknown, so the block is not checked", block, wording.Brief(marker.Key)).
				WithHint(fmt.Sprintf(`did you mean "@%s"?`, meant))
			return
		}
	}
}

func (b *Binder) construct(block *Block) {
	entry := block.Entry
	if entry == nil {
		b.checkItems(block.Node)
		return
	}
	params := reflect.New(entry.Params.Go)
	if block.outcome = b.fields(block.Node, entry.Params, false, params.Elem()); block.outcome != built {
		return
	}
	if entry.New == nil || !entry.Pure && !b.buildAll {
		block.outcome = unbuilt
		return
	}
	err := guard(func() (err error) {
		if block.Object, err = entry.New(params.Interface()); err == nil && block.Object == nil {
			err = errors.New("its constructor returned nothing")
		}
		return err
	})
	if err != nil {
		block.Object, block.outcome = nil, faulty
		b.reportOwnErrors(block.Node, entry.Params, err, diag.BuildFailed)
	}
}

func (b *Binder) checkItems(n *tree.Node) {
	for _, item := range n.Items {
		b.Check(item)
	}
}

// guard turns a panic in a component's code into an error.
func guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the component panicked: %v", cause)
		}
	}()
	return run()
}

// component binds a block, where one may or must stand.
func (b *Binder) component(n *tree.Node, s slot, dst reflect.Value) outcome {
	block := b.block(n)
	registry := b.Set.Registry(n.Marker().Key[1:])
	if block.Entry == nil && block.outcome == faulty {
		return unbuilt
	}
	if registry != nil && !s.Accepts(registry) {
		b.complain(n, diag.WrongType, "be "+s.Wanted())
		return faulty
	}
	return b.assign(n, block, s, dst)
}

func (b *Binder) assign(n *tree.Node, block *Block, s slot, dst reflect.Value) outcome {
	if b.buildAll && (block.Entry == nil || block.Entry.New == nil) {
		marker := block.Node.Marker()
		b.Problems.Add(diag.AtValue(marker, diag.BuildFailed, "%s is needed, but this program has no code that builds %s",
			block.Node.Label(), marker.Describe()))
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

// shorthand binds a number that stands for a block.
func (b *Binder) shorthand(n *tree.Node, s slot, dst reflect.Value) outcome {
	entry, field := b.Set.Shorthand(s.Type)
	number, isNumber := n.Number()
	if field == nil || !isNumber {
		return b.notABlock(n, s, field != nil)
	}
	scratch := reflect.New(field.Type.Go).Elem()
	if b.value(n, slot{Type: field.Type, rules: field.Rules}, scratch) != built || !b.obeys(n, s, tree.AsFloat(number)) {
		return faulty
	}
	table := &tree.Node{Kind: tree.Table, Key: n.Key, Index: n.Index, Parent: n.Parent, Origin: n.Origin}
	table.Add(&tree.Node{Kind: tree.String, Key: "@" + entry.Registry.Name, Value: entry.Name, Origin: n.Origin})
	table.Add(&tree.Node{Kind: n.Kind, Key: field.Key, Value: n.Value, Origin: n.Origin, Ref: n.Ref})
	return b.assign(n, b.blockOf(n, table), s, dst)
}

func (b *Binder) notABlock(n *tree.Node, s slot, numberServes bool) outcome {
	b.checkItems(n)
	if b.checkMarkerType(n) {
		return faulty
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
	case numberServes:
		problem.Hint = quotingHint(n, catalog.Float)
	}
	return faulty
}
