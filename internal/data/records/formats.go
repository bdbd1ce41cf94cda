package records

import (
	"io"
	"slices"
)

// BinaryFormat is a binary format of manifests, which holds a table with one row for each sample.
type BinaryFormat struct {
	// Name is what the parameter "format" calls it, and the usual ending of its files, without the dot.
	Name string
	// Magic is the bytes that every file of the format starts with, and no text does. It has at most [MaxMagic] bytes.
	Magic string
	// Open lists the columns of a file. It should leave their values unread, since few columns are needed.
	Open func(file *io.SectionReader) ([]Column, error)
}

// MaxMagic is the number of bytes by which a file's format is told.
const MaxMagic = 64

var binaryFormats []BinaryFormat

// RegisterFormat lets manifests be in a binary format, whose reader is thus linked only by the programs that import it.
// It takes no lock, so call it from an init function.
func RegisterFormat(format BinaryFormat) { binaryFormats = append(binaryFormats, format) }

// BinaryFormats returns the formats that have been registered.
func BinaryFormats() []BinaryFormat { return slices.Clone(binaryFormats) }
