// Package cli is the regimen command. A binary with plugins is a main that imports them, and calls [Main].
// The build command writes and compiles such a main.
//
// The package holds only flags and printing. A command checks its config once, and asks the result for all that it prints.
//
// Results go to standard output, and notes and errors go to standard error. The exit status is 0 for
// success, 1 for a fault in the input, and 2 for a wrong command line. The diff command follows the
// Unix diff instead: 1 means that the configs differ, and 2 means any error.
package cli
