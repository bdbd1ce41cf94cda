// Package schedules gives a value, such as a learning rate or a batch size, for each step of a run.
//
// Importing it registers its schedules under "@schedules". Each has a handle that builds it from Go,
// such as [WarmupCosineV1]. They give the numbers of their originals in Thinc, GPT-NeoX, transformers
// and torch, never give NaN or infinity, and are safe to share between goroutines.
//
// # Words
//
// A step is one update of the model. Steps count from 0. A [Schedule] does not count them itself: the
// caller names the step in a [Progress], so any step can be asked for at once, however far out it is.
//
// A score is the result of an evaluation, such as a validation loss. Most schedules ignore scores and are
// stateless. A schedule that follows them, such as [PlateauV2], is stateful: it must see the scores in
// order, and its state is saved with a checkpoint.
//
// A wrapper is a schedule that holds inner schedules, as [SequenceV1] holds its parts. It may hand an inner
// schedule another step than its own. Several wrappers can share one inner schedule.
//
// An [Event] is a step at which a schedule changes course, such as the end of a warm-up.
// A [Wave] is a schedule that rises and falls again and again.
// A stretch is a range of steps in which the value does not both rise and fall.
//
// A span ([registry.Span]) is the range of steps that a schedule will be asked for in a run. Lint rules
// compare a schedule with its span, and a wrapper works out the spans of its inner schedules.
//
// # Going through a run
//
// A training loop calls [Schedule.At], or lets a [Stepper] count the steps and hold the latest score.
// A tool that looks at a run from outside uses [Values], or a [Replay] if it has recorded scores.
//
// # Writing a schedule
//
// At is the only method that a schedule needs. Tools learn more about it through optional interfaces:
// [Eventful], [Wave], [Piecewise] and [Monotonic] here, and [registry.Described], [registry.Stateful]
// and [registry.Linter]. Package scheduletest checks that a schedule keeps its promises.
package schedules
