// Package engine runs the pipeline that turns files into checked, running objects. Package config
// is its public face, and the commands and servers get every answer from it too.
//
// Data flows forward through the stages, each of which is a subpackage:
//
//  1. compose reads the top file and its bases, merges them, and applies overrides.
//  2. interpolate resolves the references.
//  3. typed gives each value its type and each block its defaults, in a tree that later stages only read.
//  4. bind checks that tree and builds its blocks.
//  5. lint asks the built objects whether they would waste the run.
//
// Three types mark how far a config has got:
//
//	Composition  the files, read and merged     Compose, ComposeText
//	Config       overridden and interpolated    Composition.Resolve
//	Checked      typed, with its pure objects   Config.Check
//
// A Composition and a Config never change, so each can be taken further any number of times, from any
// goroutine. A sweep composes once and resolves once for each trial. A Checked holds objects, which
// may have state, and so serves one caller.
//
// No stage stops at a mistake. Each adds its problems to those before it, and leaves an invalid node
// about which the next stages stay silent.
package engine
