package bind

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file handles the blocks that depend on data. A block awaits data if its object has yet to read or to receive
// some, or if one of its parameters awaits data. That is no mistake, until the block is to be built.

// Data is what all the binders of one config share about its data. The zero Data leaves the data unread.
type Data struct {
	// Context is that of reading. Without one, a check reads and receives nothing.
	Context context.Context
	// Given has what the program gives, by the key path of the block that receives it.
	Given map[string]any
	// AwaitsVariables is set if a value may await a [tree.ChangedVariable].
	AwaitsVariables bool

	// made has the [product] of each block that is a [catalog.DataReader], and of those that it read from, by [blockID].
	// So the data is read and counted once, even if that fails.
	made sync.Map
	// isAwaited is set once any block awaits data. Until then, no value has to be searched.
	isAwaited atomic.Bool
}

// blockID tells a block in every binder of its config.
type blockID struct {
	node  *tree.Node
	entry *catalog.Entry
}

// product is what came of making a block's object.
type product struct {
	object any
	err    error
}

// keep lets the other binders have the object of a [catalog.DataReader].
func (d *Data) keep(reader *Block, made product) {
	d.made.Store(blockID{reader.Node, reader.Entry}, made)
	for _, child := range reader.Children {
		if _, isReceiver := child.Object.(catalog.Receiver); !isReceiver && d.IsOpen() {
			d.made.LoadOrStore(blockID{child.Node, child.Entry}, product{object: child.Object})
		}
	}
}

// IsOpen reports whether the data is to be read.
func (d *Data) IsOpen() bool { return d != nil && d.Context != nil }

// IsAwaited reports whether any block that has been met awaits data.
func (d *Data) IsAwaited() bool { return d != nil && (d.AwaitsVariables || d.isAwaited.Load()) }

// AwaitedIn returns the block whose data v awaits, or nil. The blocks in v must have been met.
func (b *Binder) AwaitedIn(v *typed.Value) *tree.Node {
	if !b.Data.IsAwaited() {
		return nil
	}
	if block := b.BlockOf(v.Block); block != nil {
		return block.Awaits
	}
	if awaited := v.Node.Awaited(); awaited != nil {
		return awaited.Block
	}
	for i := range v.Items {
		if block := b.AwaitedIn(&v.Items[i]); block != nil {
			return block
		}
	}
	return nil
}

// awaitedBy is [Binder.AwaitedIn] for the part of a value that a target takes.
func (b *Binder) awaitedBy(target *Target) *tree.Node {
	wanted := target.Type.Target()
	if !target.Open || wanted.Kind != catalog.Struct || target.From.IsBlock() {
		return b.AwaitedIn(&target.From)
	}
	for _, field := range wanted.Fields {
		if item := target.From.Item(field.Key); item != nil && b.AwaitedIn(item) != nil {
			return b.AwaitedIn(item)
		}
	}
	return nil
}

// NeedsData returns the error for building the value at n, which awaits the data of a block.
func NeedsData(n, awaited *tree.Node) *diag.Diagnostic {
	if awaited.IsChangedVariable() {
		return diag.AtKey(n, diag.UnsetEnv, "depends on the variable %s, which has changed since the config was loaded", awaited.Key).
			About(n.Label()).WithHint("give it back its value before the copy is first used, or load the config again")
	}
	problem := diag.AtValue(awaited.Marker(), diag.NeedsData, "needs the sizes of %s, which the program has not given", awaited.Label())
	if n.Def() == awaited {
		problem.Message = "stands for sizes that the program has not given"
	}
	problem.Err = catalog.ErrNeedsData
	return problem.About(n.Label()).WithHint("in Python, pass sizes={" + tree.Literal(awaited.Path()) +
		": lengths} to regimen.load or config.replace; to a command, give --data FILE or --count N")
}

// makeObject runs a block's constructor, and gives the object its data if there is any to give.
func (b *Binder) makeObject(block *Block, construct func() (any, error)) (object any, err error) {
	if b.Data == nil {
		return construct()
	}
	if known, ok := b.Data.made.Load(blockID{block.Node, block.Entry}); ok {
		object, err = known.(product).object, known.(product).err
	} else {
		object, err = construct()
	}
	if err != nil {
		return nil, err
	}
	switch needy := object.(type) {
	case catalog.Receiver:
		given, isGiven := b.Data.givenTo(block.Node)
		if !isGiven {
			b.await(block)
			return object, nil
		}
		return object, guard(func() error { return needy.Receive(given) })
	case catalog.DataReader:
		switch {
		case !needy.NeedsData():
		case !b.Data.IsOpen() && !b.building:
			b.await(block)
		case block.Awaits == nil:
			// An object that holds one which is not pure is first met while building, and the program gets it at once.
			err = guard(func() error { return needy.ReadData(cmp.Or(b.Data.Context, context.Background())) })
		}
		// While building, the object may hold one that is not pure, which its graph will close.
		if !b.building {
			b.Data.keep(block, product{object, err})
		}
	}
	return object, err
}

// await notes that a block awaits its own data, unless it awaits that of a parameter already.
func (b *Binder) await(block *Block) {
	b.Data.isAwaited.Store(true)
	if block.Awaits == nil {
		block.Awaits = block.Node
	}
}

// givenTo returns what the program gives to a block, under its own key path or that of a reference to it.
func (d *Data) givenTo(block *tree.Node) (any, bool) {
	for path, given := range d.Given {
		segments, err := tree.ParsePath(path)
		if n := block.Root().Find(segments); err == nil && n != nil && n.Def() == block {
			return given, true
		}
	}
	return nil, false
}

func needsData(err error) bool { return errors.Is(err, catalog.ErrNeedsData) }
