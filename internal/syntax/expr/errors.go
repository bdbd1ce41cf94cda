package expr

import (
	"errors"
	"fmt"
)

// Error is a fault in a reference or a calculation.
type Error struct {
	Message, Hint string
	// Correction is set if the hint names one change of the text.
	Correction *Correction
	// InCalc tells a fault in a calculation from one in a reference.
	InCalc bool
	// NeedsPlugin marks a calculation that is no mistake, but that only a binary with a plugin can do.
	NeedsPlugin bool
	// Required marks a ${required: ...} that nothing has replaced. The message continues the path of its key.
	Required bool
	// Incomplete marks a fault that a config which extends this one may mend, by supplying what is absent.
	Incomplete bool
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

var errUnclosed = errors.New(`"${" is not closed; for the text itself write "$${"`)

func calcErrorf(format string, args ...any) *Error {
	return &Error{Message: fmt.Sprintf(format, args...), InCalc: true}
}

// AsError returns the [*Error] in err, or else a new one with the message of err.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Message: err.Error()}
}
