// Package engine runs the pipeline that turns the files of one config into checked, running objects.
// It knows nothing of other configs or of a project file, which are the business of package workspace.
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
//	compose.Composed  the files, read and merged     compose.Load
//	Config            overridden and interpolated    Resolve
//	Checked           typed, with its pure objects   Config.Check
//
// A Config never changes, so it can be checked any number of times, from any goroutine. A Checked holds objects,
// which may have state, and so serves one caller. A command makes one, and asks it for all that it prints.
//
// No stage stops at a mistake. Each adds its problems to those before it, and leaves an invalid node
// about which the next stages stay silent.
package engine
