// Package workspace is what regimen knows about many files together. The commands, the servers and package
// config all load a config through it, so each of them sees the same project.
//
// A base is a file that an "@extends" names. An heir of a file is a config in which that file takes part, at
// any remove: as a base, as a part that one of its groups can choose, or as the overlay of a plain file.
// The mount is the key path at which the file's root
// lies in that heir. A file goes by its ID, which is its path through no linked folder.
//
//	Load   one config, under the settings of its project
//	Lint   the configs at some paths, with one report
//	Index  the heirs of any file
//	Fix    the safe fixes of what Lint finds
//
// Nothing here writes a file. Fix and [ChangedBy] ask the index, so that no edit changes another config.
package workspace
