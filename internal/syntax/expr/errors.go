package expr

import (
	"errors"
	"fmt"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Error is a fault in a reference or a calculation.
type Error struct {
	Message, Hint string
	// Correction is set if the hint names one change of the text.
	Correction *Correction
	// Code is that of the diagnostic, or "" for [diag.BadReference].
	// With [diag.MissingParameter], the message continues the path of its key.
	Code string
	// Incomplete marks a fault that a config which extends this one may mend, by supplying what is absent.
	Incomplete bool
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

var errUnclosed = errors.New(`"${" is not closed; for the text itself write "$${"`)

func calcErrorf(format string, args ...any) *Error {
	return &Error{Message: fmt.Sprintf(format, args...), Code: diag.Calc}
}

// AsError returns the [*Error] in err, or else a new one with the message of err.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, tree.ErrDeep) || errors.Is(err, tree.ErrLongPath) || errors.Is(err, tree.ErrMuchText) {
		return &Error{Message: err.Error(), Code: diag.Limit}
	}
	return &Error{Message: err.Error()}
}
