package expr

import (
	"errors"
	"fmt"
	"strings"

	"github.com/regimen/regimen/internal/wording"
)

// Error is a fault in a reference or a calculation.
type Error struct {
	Message, Hint string
	// InCalc tells a fault in a calculation from one in a reference.
	InCalc bool
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

var errUnclosed = errors.New(`"${" is not closed; for the text itself write "$${"`)

// badReference returns the error for text that starts with "${" and is no reference.
func badReference(text string) error {
	inside, _, closed := strings.Cut(text[len("${"):], "}")
	if !closed {
		return errUnclosed
	}
	inside = wording.Shorten(inside)
	return &Error{Message: fmt.Sprintf("${%s} is not a reference", inside), Hint: referenceHint(inside)}
}

// referenceHint shows our spelling for what stands inside the braces, where that is the habit of another tool.
func referenceHint(inside string) string {
	prefix, after, hasColon := strings.Cut(inside, ":")
	switch {
	case prefix == "oc.env": // OmegaConf's ${oc.env:NAME,default}
		return fmt.Sprintf("write ${env:%s}", strings.Replace(after, ",", ":-", 1))
	case hasColon && strings.HasPrefix(after, "-"): // a shell's ${NAME:-default}
		return fmt.Sprintf("for an environment variable write ${env:%s}", inside)
	case hasColon && !strings.ContainsAny(after, " :${"): // configparser's ${section:key}
		return fmt.Sprintf("for a key write ${%s.%s}; the only prefixes are env: and calc:", prefix, after)
	case strings.Contains(inside, "["): // ${list[0]}
		return fmt.Sprintf("write ${%s}", strings.NewReplacer("[", ".", "]", "").Replace(inside))
	case !hasColon && strings.ContainsAny(inside, "+*/("): // ${steps * 2}
		return fmt.Sprintf("for arithmetic write ${calc: %s}", inside)
	}
	return `write ${a.b}, ${env:NAME}, ${calc: ...} or ${null}; for the text itself, "$${"`
}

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
