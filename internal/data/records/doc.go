// Package records streams numeric fields out of data files, as people save them.
//
// A record describes one sample. It is a line, a row of a table or an item of a JSON array.
// A field is a named part of a record, and a size is the number that a wanted field holds.
// Given the field "duration", [Read] yields 3.5 and then 12 from each of these files:
//
//	{"id": "a", "duration": 3.5}        id,duration
//	{"id": "b", "duration": 12}         a,3.5
//	                                    b,12
//
// No sample is ever skipped, since that would shift the index of every sample after it.
// Nor is anything assumed. A file that has two readings is refused, with the option that settles it. That happens
// for a field that nobody named (guess.go), a first line such as "0" (numbered.go), numbers that may be ids (ids.go),
// quotes (quotes.go), and one JSON object that may hold columns (jsoncolumns.go).
//
// A file is read in four steps:
//
//  1. The bytes are decompressed (compressed.go) and decoded, and pass through a window that holds at least one
//     whole record (input.go).
//  2. Unless the caller names the format, the file's name and first lines decide it (sniff.go).
//  3. The reader of that format finds the text of each wanted field. There is one for JSON
//     (json.go), for CSV and TSV (table.go), for an id with its sizes (ids.go), and for one
//     number a line (plain.go).
//  4. A column, of which each wanted field has one, turns the text into a number (column.go).
//
// Three kinds of size are derived, and not written in the file: the length of an array (arrays.go), the duration
// of a Lhotse cut that mixes others (mixedcuts.go), and that of a Kaldi segment (segments.go).
//
// Two faults may show only once the whole file has been read. A mark, which is a comma or a point
// in a number, may turn out to separate thousands (marks.go). And the last row may be a
// spreadsheet's summary of the others (totals.go).
package records
