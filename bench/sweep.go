package main

import _ "embed"

//go:embed sweep.py
var sweepScript string

// printSweep prints the table for listing a sweep. sweep.py writes the inputs and times both sides.
func (b *bench) printSweep() error { return b.runWithPackage(sweepScript) }
