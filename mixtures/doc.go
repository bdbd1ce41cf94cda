// Package mixtures draws one endless stream of samples from weighted sources.
//
// A position counts the draws of the stream from 0. A [Mixture] computes the draw at any position directly, so
// nothing is built at start-up and resuming is a seek. Its run cuts the stream into steps, [Microbatches] gives
// one rank its part of a step, and a [Cursor] goes from step to step and can be saved.
//
// A stage is a stretch of the stream that has one set of weights. A pass is one reading of all the samples of a source.
//
// Importing the package registers "mixture.v1" under "@mixtures". See [V1] for what it promises.
package mixtures
