package bind

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/regimen/regimen/internal/syntax/diag"
)

// Close closes each built object that is an [io.Closer], and each only once. A block
// is closed before the blocks among its parameters, which it may need until then.
func Close(blocks []*Block) error {
	var errs []error
	closed := map[any]bool{}
	for _, block := range slices.Backward(blocks) {
		closer, ok := block.Object.(io.Closer)
		if !ok {
			continue
		}
		// A constructor may hand back one of its parameters, so that two blocks have one object.
		if reflect.ValueOf(closer).Kind() == reflect.Pointer {
			if closed[closer] {
				continue
			}
			closed[closer] = true
		}
		if err := guard(closer.Close); err != nil {
			errs = append(errs, &closeError{block, err})
		}
	}
	return errors.Join(errs...)
}

// closeError is the failure of a block's object to close.
type closeError struct {
	block *Block
	err   error
}

func (e *closeError) Error() string {
	return fmt.Sprintf("cannot close %s: %s", e.block.Node.Label(), NewConcealer(e.block.Node).Message(e.err.Error()))
}

func (e *closeError) Unwrap() error { return e.err }

// abandon closes what has been built, since an error keeps the caller from ever getting it.
func (b *Binder) abandon() {
	for _, err := range split(Close(b.Blocks)) {
		failure, _ := errors.AsType[*closeError](err)
		problem := b.Problems.Add(atTable(failure.block.Node, diag.BuildFailed, "%v", failure))
		problem.Err = failure
	}
}
