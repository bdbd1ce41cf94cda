package catalog

import (
	"context"
	"errors"
)

// The engine's side of registry.ErrNeedsData, registry.DataReader and registry.Receiver, which explain them.

// ErrNeedsData is wrapped by the error of a question that only the data can answer.
var ErrNeedsData = errors.New("the data has not been read")

// DataReader is a pure object that can tell some things only once it has read data.
type DataReader interface {
	NeedsData() bool
	ReadData(context.Context) error
}

// Receiver is an object that stands for data which the program has.
type Receiver interface {
	Receive(data any) error
}
