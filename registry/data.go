package registry

import (
	"context"

	"github.com/regimen/regimen/internal/catalog"
)

// DataReader is a [Pure] object that can tell some things only once it has read data, as a run that counts a
// sampler's batches does. The type of its registry must have these methods too.
//
// Lint leaves the data unread, and passes over each value that depends on it. A program
// gets the object only after ReadData has succeeded. All the users of one config share it, so it must have no state.
type DataReader interface {
	// NeedsData reports whether there is data left to read.
	NeedsData() bool
	// ReadData is called at most once, before the object is used concurrently.
	ReadData(context.Context) error
}

// ErrNeedsData is wrapped by the error of a [DataReader] that is asked what only its unread data can tell.
// A method that returns no error panics with it. A constructor or a function passes it on, and is then not at fault.
var ErrNeedsData = catalog.ErrNeedsData

// Receiver is a [Pure] object that stands for data which the program has, such as the sizes of samples
// after tokenizing. Until the program has given that data, the blocks that hold the object cannot be built.
type Receiver interface {
	// Receive is called once, with what the program gave for the block's key path.
	Receive(data any) error
}
