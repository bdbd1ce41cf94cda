package schedules

import (
	"fmt"
	"math"

	"github.com/regimen/regimen/internal/numeric/pymath"
	"github.com/regimen/regimen/registry"
)

// PhasesV1Params are the parameters of [PhasesV1].
type PhasesV1Params struct {
	Start  float64   `toml:"start" default:"0" validate:"finite" doc:"The value that the first phase starts from."`
	Phases []PhaseV1 `toml:"phases" validate:"min=1" doc:"The phases, in order. After the last one, the value that it ends at holds."`
}

// PhaseV1 is one phase of [PhasesV1]. It starts at the step and the value at which the phase before it ends.
type PhaseV1 struct {
	Until int64    `toml:"until" validate:"gte=0" doc:"The step at which the phase ends. A phase of no steps is a jump."`
	To    *float64 `toml:"to" validate:"finite" doc:"The value that the phase goes to. Without it, the value holds."`
	Shape string   `toml:"shape" default:"linear" validate:"oneof=linear cosine sqrt exponential constant" doc:"The way there. An exponential phase needs positive ends, and a constant one jumps at its start."`
}

// PhasesV1 is a schedule as papers describe it: a list of phases, each of which goes to a value by a step.
var PhasesV1 = registry.Register(Registry, "phases.v1", "Phases, each of which goes to a value by a given step.",
	newPhases, registry.Pure(),
	registry.Example(`phases = [{ until = 100, to = 1e-3 }, { until = 600 }, { until = 1000, to = 1e-4, shape = "cosine" }]`))

// Validate checks the order of the phases, and the ends of the exponential ones.
func (p PhasesV1Params) Validate() error { return phasesFrom(0, p).validate() }

func (c *phases) validate() error {
	for i, phase := range c.list {
		if phase.until < phase.start {
			return registry.ParamErrorf(phaseKey(i, "until"),
				"%d is before the end of the previous phase, %d: until is the step at which a phase ends, and not its length",
				phase.until, phase.start)
		}
		if phase.shape != "exponential" || c.params.Phases[i].To == nil || phase.until == phase.start {
			continue
		}
		if phase.to <= 0 {
			return registry.ParamErrorf(phaseKey(i, "to"), "an exponential phase must go to a positive value, but this is %v", phase.to)
		}
		if phase.from <= 0 {
			return registry.ParamErrorf(phaseKey(i, "shape"), "an exponential phase must start from a positive value, but this one starts from %v", phase.from)
		}
	}
	return nil
}

// phaseKey returns the key path of a phase's parameter.
func phaseKey(position int, param string) string { return fmt.Sprintf("phases.%d.%s", position, param) }

// phase is a [PhaseV1] with both of its ends filled in.
type phase struct {
	start, until int64
	from, to     float64
	shape        string
}

// changes reports whether the phase ends at another value than it starts from.
func (p phase) changes() bool { return p.from != p.to }

// slopes reports whether the phase changes the value bit by bit, and not in a jump.
func (p phase) slopes() bool { return p.changes() && p.start < p.until && p.shape != "constant" }

func (p phase) at(step int64) float64 {
	if !p.slopes() {
		return p.to
	}
	progress := fraction(step-p.start, p.until-p.start)
	switch p.shape {
	case "cosine":
		return between(p.to, p.from, cosineFall(progress))
	case "sqrt":
		return between(p.from, p.to, math.Sqrt(progress))
	case "exponential":
		return geometricBetween(p.from, p.to, progress)
	}
	return between(p.from, p.to, progress)
}

// geometricBetween is [between] on a logarithmic scale.
func geometricBetween(from, to, share float64) float64 {
	const leastExactRatio = 0x1p-1022
	ratio := to / from
	if ratio < leastExactRatio || math.IsInf(ratio, 0) {
		// No float holds the ratio of ends so far apart, though one holds every value between them.
		return pymath.Pow(from, 1-share) * pymath.Pow(to, share)
	}
	return from * pymath.Pow(ratio, share)
}

type phases struct {
	params PhasesV1Params
	list   []phase
	ends   []int64 // the until of each phase
}

func newPhases(p PhasesV1Params) (Schedule, error) {
	return &formula{params: p, curve: phasesFrom(0, p)}, nil
}

// phasesFrom returns the phases of which the first starts at a step.
func phasesFrom(step int64, p PhasesV1Params) *phases {
	c := &phases{params: p}
	previous := phase{until: step, to: p.Start}
	for _, given := range p.Phases {
		next := phase{start: previous.until, until: given.Until, from: previous.to, to: previous.to, shape: given.Shape}
		if given.To != nil {
			next.to = *given.To
		}
		c.list, c.ends = append(c.list, next), append(c.ends, next.until)
		previous = next
	}
	return c
}

// phaseAt returns the phase that covers a step. Past the last phase, it returns one that holds for ever.
func (c *phases) phaseAt(step int64) phase {
	if i := passed(c.ends, step); i < len(c.list) {
		return c.list[i]
	}
	last := c.list[len(c.list)-1]
	return phase{start: last.until, until: math.MaxInt64, from: last.to, to: last.to}
}

func (c *phases) at(step int64) float64 { return c.phaseAt(step).at(step) }

func (c *phases) stretchAt(step int64) stretch {
	phase := c.phaseAt(step)
	if phase.slopes() {
		return slopeUntil(step, phase.until)
	}
	return flatUntil(phase.until)
}

func (c *phases) events() []Event {
	var events []Event
	add := func(step int64, what string) { events = append(events, Event{Step: step, What: what}) }
	hasFallen := false
	for _, phase := range c.list {
		falls := phase.to < phase.from
		switch {
		case !phase.changes(), !phase.slopes() && phase.start == 0:
			continue // A jump at step 0 only sets the first value.
		case !phase.slopes() && falls:
			add(phase.start, valueIsCut)
		case !phase.slopes():
			add(phase.start, valueIsRaised)
		case falls:
			add(phase.start, decayBegins)
			add(phase.until, decayEnds)
		case hasFallen:
			add(phase.start, "the rise begins")
			add(phase.until, "the rise ends")
		default:
			if phase.start > 0 {
				add(phase.start, "the warm-up begins")
			}
			add(phase.until, warmupEnds)
		}
		hasFallen = hasFallen || falls
	}
	return events
}
