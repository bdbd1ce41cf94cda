// Package syntax opens the subsystem that turns text into trees. It has no code of its own.
//
// A config is held as a tree of nodes, one for each table, array and scalar. Every node has an
// origin: the source that wrote it, and the spans of its key and of its value there. A source is a
// file or an override, and a span is a range of its bytes. Since the origin travels with the node,
// any later stage can point at the line that a value came from.
//
// A mistake is a problem: a span, a stable code, a message, and perhaps a hint and a fix. A stage
// that finds one records it and goes on. It leaves an invalid node in place of the faulty value, and
// later stages say nothing about an invalid node. That is how all mistakes are reported at once,
// with no follow-on errors.
//
// A marker is a key of the form "@REGISTRY" whose value is a string, and a block is a table that has
// a marker. This subsystem knows no registry or component by name.
//
//   - tree has the nodes, their origins, key paths and the limits on size.
//   - diag has the problems, and merges those of many configs into one report.
//   - tomlread reads TOML into a tree.
//   - expr parses and evaluates the ${...} in a string.
//   - thinccfg converts the config format of Thinc and spaCy to TOML.
package syntax
