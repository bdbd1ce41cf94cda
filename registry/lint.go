package registry

import (
	"cmp"
	"math"

	"github.com/regimen/regimen/internal/catalog"
)

// Linter is an object that can tell when it would waste a run.
type Linter interface {
	// Lint reports warnings, and hands spans down to the components inside the object.
	// Its time must not grow with the span, and where it cannot decide it stays silent.
	Lint(*Pass)
}

// Pass is one look at one object.
type Pass struct {
	// Span is the steps that the object will be asked for.
	Span Span
	// Report records a warning.
	Report func(Warning)
	// Descend lints the component at a key path among the object's parameters, such
	// as "schedule" or "schedules.1". One that is left out gets the whole run if it
	// is of another registry than the object, and otherwise the zero Span.
	Descend func(param string, span Span)
}

// Warning is a finding of a [Linter].
type Warning struct {
	// Code is stable, in lower case with hyphens. It is what "# regimen:ignore" takes.
	Code string
	// Param is the key to point at, or a path into one, such as "changes.1".
	// If it is empty or left at its default, the block's "@" key serves.
	Param string
	// Message says what will happen, in the user's own numbers. The block's path is put before it.
	Message string
	// Hint says how to mend it.
	Hint string
	// NewValue is the value of Param that mends it, if there is one, as TOML spells it: 20000, or "cosine" with its quotes.
	// Editors offer it as a quick fix, unless it would replace a reference or could show the value of an environment variable.
	NewValue string
}

// Endless is the End of a [Span] in a run of unknown length.
const Endless = math.MaxInt64

// Span is the steps from First up to, and not including, End, as the object itself
// counts them. The zero Span says that nothing is known.
type Span struct {
	First, End int64
	// Offset turns one of these steps into a step of the run, when added to it.
	Offset int64
	// Unit is what the object counts in place of steps, in the plural: "samples", "tokens" or "epochs".
	// It is empty for steps. First, End and Offset are in this unit, and a warning should speak in it; see [Span.UnitName].
	Unit string
	// Stride is how far the count moves in the span's last step, so that a rule can forgive a difference of one step. Zero means 1.
	Stride int64
	// Epoch is the run's steps in one epoch, or 0 if that is unknown.
	Epoch int64
	// Purpose is what the key that holds the outermost component says of it. Descend hands it down by itself.
	Purpose Purpose
	// Muted are the codes of warnings that an enclosing component makes harmless, as a clamp does a negative value.
	Muted []string
}

// Purpose is what a schedule is for.
type Purpose int

// The purposes that a key's name can tell.
const (
	ForUnknown Purpose = iota
	// ForOther is for a name such as dropout.
	ForOther
	// ForRate is for a name such as lr.
	ForRate
)

// Bounded reports whether the span has steps and a known end. Rules about the run's length need that.
func (s Span) Bounded() bool { return s.First < s.End && s.End != Endless }

// UnitName returns the span's Unit, or "steps" if that is empty. The result is spelt as package runs spells its units.
func (s Span) UnitName() string { return cmp.Or(s.Unit, "steps") }

// CommonRules gives a registry lint rules that judge every one of its components, a plugin's included, by what it does.
// They run where an object's span lasts until the known end of the run, and no [Linter] in it has given a warning.
func CommonRules(rules func(object any, pass *Pass)) KindOption {
	return KindOption{func(r *catalog.Registry) { r.CommonRules = rules }}
}

// WholeRules gives a registry lint rules for each of its components that no other of them holds.
// They run last, and only if there is no other warning about that component.
func WholeRules(rules func(object any, pass *Pass)) KindOption {
	return KindOption{func(r *catalog.Registry) { r.WholeRules = rules }}
}
