// Package data groups the packages that read the files which users bring. It holds no code.
//
// People save files with editors, spreadsheets and scripts, each of which has habits of its own.
// The packages here accept those habits where the meaning is certain. Where a file could mean
// two things, they refuse it and name the place. They know nothing of configs or of samplers.
//
// There are two layers:
//
//   - Package textfile turns bytes into UTF-8 text. It deals with byte-order marks and UTF-16,
//     and serves configs as well as data files.
//   - Package records turns the text of a manifest into numbers. A manifest is a file that lists
//     the samples of a data set with their sizes, such as the duration of each recording.
//   - Package glob finds the files that a pattern matches, such as the shards of a manifest.
//   - Package memory refuses an array that would not fit the limits of the process, before Go would crash on it.
//   - Package gitignore tells which files of a folder git ignores, so that lint passes over them.
//
// The public package samplers/manifest opens a manifest, has package records read it, and hands
// the sizes to a sampler.
package data
