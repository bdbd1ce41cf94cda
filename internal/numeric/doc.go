// Package numeric holds no code. The packages below it do the arithmetic on which released numbers and batches rest.
//
// Many schedules and samplers have an original: the Python code whose results they reproduce. A versioned name
// promises the same results for ever, so a change here must keep every bit, and the order of float operations.
//
//   - Package pymath does the operations whose results differ between Go and Python, such as powers and floor division.
//   - Package rng has the random streams. A stream is the sequence of words, or random integers, that a generator
//     gives for one seed. To shuffle as numpy, Python or torch does, we must draw the same words and use them alike.
//   - Package bysize sorts samples by size, and keeps track of the places in that order that are still free.
//
// A product that is then added to something is written inside float64(...). The conversion keeps
// arm64 from fusing the two operations into one, which would round differently from amd64.
package numeric
