package tree

import "errors"

// The limits of the config language.
const (
	MaxFileSize = 16 << 20
	MaxDepth    = 64
	MaxPathSize = 1 << 10
	MaxChain    = 32
	MaxValues   = 5_000_000
	MaxText     = 64 << 20
)

// The refusals of input that is past a limit.
var (
	ErrLongPath   = errors.New("a key path is longer than the limit of 1 KiB (1024 bytes)")
	ErrDeep       = errors.New("nesting is deeper than the limit of 64 levels")
	ErrManyValues = errors.New("the config grows past the limit of 5,000,000 values")
	ErrMuchText   = errors.New("the config grows past the limit of 64 MiB of text")
)

// Extent is how large a value is once everything in it is spelt out.
type Extent struct {
	Values int // inside it
	Text   int // bytes of strings and keys
	Depth  int // of tables and arrays, itself included
}

// ExtentOf returns the extent of n without its items.
func ExtentOf(n *Node) Extent {
	if n.IsContainer() {
		return Extent{Depth: 1}
	}
	return Extent{Text: len(n.Text())}
}

// Include adds an item, of the given key and extent, to the extent of its table or array.
func (e *Extent) Include(key string, item Extent) {
	e.Values += 1 + item.Values
	e.Text += len(key) + item.Text
	e.Depth = max(e.Depth, 1+item.Depth)
}

// Check returns the limit, if any, that e is past. The root table is no level of nesting.
func (e Extent) Check() error {
	switch {
	case e.Depth > MaxDepth+1:
		return ErrDeep
	case e.Values > MaxValues:
		return ErrManyValues
	case e.Text > MaxText:
		return ErrMuchText
	}
	return nil
}
