// Package samplers cuts a dataset into batches for every rank of a distributed run.
//
// Importing it registers its samplers under "@samplers". A program calls [Prepare] once, and then takes
// batches from a [Plan] for each epoch, or from a [Cursor], which can be saved. Ranks never talk to each other:
// each computes its share from the same inputs, and all get the same number of batches.
//
// # Words
//
// A sample is one item of the dataset. A sampler never sees its content, only its [Sizes], such as a
// length in tokens, or a width and a height. A batch is a list of samples.
//
// A rank is one of the data-parallel processes, and the world size is how many there are.
// At each step, every rank takes one batch. An epoch is one pass over the dataset.
//
// A [Layout] is one epoch's batches for all ranks. It also accounts for every sample that is not
// used exactly once: a dropped sample is in no batch, and a repeated one is in several.
//
// A [Plan] is one rank's view of a layout, or of what is left of it. It names samples by their index in
// the user's data. That differs from a layout's numbers where the dataset has left samples out.
//
// A [Leg] is a stretch of an epoch that ran on one world size. A run that stops, and resumes on other
// ranks, starts a new leg. The epoch's number and its legs are all that is needed to find the remaining
// batches, so they are what a [Cursor] saves.
//
// To rebatch is to go on in mid-epoch with another sampler, or other parameters; see [Cursor.AllowRebatch].
// A phase is the legs of an epoch that ran with one sampler.
//
// An original is the Python sampler whose batches a built-in one reproduces.
//
// # Writing a sampler
//
// The work has three stages, so that nothing is done more often than it must be. A [Sampler] holds
// parameters. Given a dataset's sizes it returns a [Planner], which holds what all epochs share, such as a sorted
// order. Given an [Epoch], the planner returns a [Layout]. This package builds plans, statistics, cursors
// and resuming on top of any layout. Package samplertest checks that a sampler keeps its promises.
package samplers
