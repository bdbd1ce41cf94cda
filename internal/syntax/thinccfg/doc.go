// Package thinccfg converts the .cfg files of Thinc and spaCy to TOML.
//
// A .cfg file is an INI file. It has sections, such as [training], and each section has options,
// such as "steps = 1000". Thinc reads it with the library confection, whose version 0.1.5 we follow.
//
// The two languages treat references differently. confection pastes the text of the other option
// in, and only then reads the whole as JSON. Our references pass on values that already have a type.
// So if a is 1, then "b = ${a}0" is the number 10 to Thinc, but would be the string "10" to us.
//
// [Convert] therefore works in three steps:
//
//  1. It splits the file into sections and options (ini.go).
//  2. It works out the value of each option as confection does (values.go and json.go).
//  3. It writes the TOML (write.go). An option keeps its references only if they give the
//     same value in our language. Otherwise the value itself is written (spell.go).
package thinccfg
