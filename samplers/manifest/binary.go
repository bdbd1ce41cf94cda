package manifest

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/regimen/regimen/internal/data/records"
)

// Format is a binary format of manifests, which holds a table with one row for each sample.
type Format struct {
	// Name is the usual ending of the format's files, in lower case and without the dot.
	Name string
	// Magic is the bytes that every file of the format starts with, and no text does.
	Magic string
	// Open lists the columns of a file. It should leave their values unread, since few columns are needed.
	Open func(file *io.SectionReader) ([]Column, error)
}

// Column is one field of a table in a binary [Format].
type Column struct {
	// Name is what the parameter "fields" calls the column.
	Name string
	// Length says that the column holds lists, whose lengths are its values.
	Length bool
	// Other says that the column holds no sizes, so that it is never chosen unless it is named.
	Other bool
	// Values yields one number for each row, in runs of any length, and may reuse the slice of a run.
	// An error ends the column, and is reported at the first row that has not been yielded.
	Values iter.Seq2[[]float64, error]
}

// maxMagic is the number of bytes by which a file's format is told.
const maxMagic = 64

var (
	formatsLock sync.RWMutex
	formats     []Format
)

// RegisterFormat lets every version of the manifest read files that start with the format's magic bytes.
// Call it from an init function. It panics if the format is incomplete, or if its magic has more than 64 bytes.
// Where several formats fit a file, the one that was registered last reads it.
func RegisterFormat(format Format) {
	if format.Name == "" || format.Open == nil || format.Magic == "" || len(format.Magic) > maxMagic {
		panic(fmt.Sprintf("manifest: the format %q needs a name, an Open function and 1 to %d magic bytes", format.Name, maxMagic))
	}
	formatsLock.Lock()
	defer formatsLock.Unlock()
	formats = slices.Insert(formats, 0, format)
}

// unlinkedParquet stands in for the package parquet in a program that does not import it.
var unlinkedParquet = Format{Name: "parquet", Magic: "PAR1\x15", Open: func(*io.SectionReader) ([]Column, error) {
	const path = "github.com/regimen/regimen/samplers/manifest/parquet"
	return nil, fmt.Errorf("the file is a Parquet table; to read it, the program must import _ %q", path)
}}

// findFormat returns the binary format of a file that starts with head, or nil if the file is to be read as text.
func findFormat(head string, options records.Options) (*Format, error) {
	formatsLock.RLock()
	known := slices.Concat(formats, []Format{unlinkedParquet})
	formatsLock.RUnlock()
	for _, format := range known {
		isNamed := options.Format == format.Name
		if options.Format != "" && !isNamed {
			continue
		}
		hasEnding := strings.HasSuffix(strings.ToLower(options.Name), "."+format.Name)
		switch {
		case strings.HasPrefix(head, format.Magic):
			return &format, nil
		case (isNamed || hasEnding) && strings.HasPrefix(format.Magic, head):
			return nil, &records.Error{Line: 1, Cause: "the file is cut off"}
		case isNamed:
			return nil, &records.Error{Line: 1, Cause: fmt.Sprintf("the file is not in the format %q", format.Name)}
		}
	}
	return nil, nil
}

// readRecords is like [records.Read], but also reads the binary formats.
func readRecords(source *watchedReader, options records.Options, yield func(line int, sizes []float64) error) error {
	stream := bufio.NewReader(source)
	head, err := stream.Peek(maxMagic)
	if err != nil && err != io.EOF { //nolint:errorlint // A reader returns io.EOF itself.
		return &records.Error{Line: 1, Cause: err.Error()}
	}
	format, err := findFormat(string(head), options)
	if err != nil {
		return err
	}
	if format == nil {
		return records.Read(stream, options, yield)
	}
	file, release, err := randomAccess(source, stream)
	if err != nil {
		return err
	}
	defer release()
	columns, err := format.Open(file)
	if err != nil {
		return &records.Error{Line: 1, Cause: err.Error()}
	}
	converted := make([]records.Column, len(columns))
	for i, column := range columns {
		converted[i] = records.Column(column)
	}
	return records.ReadColumns(converted, options, yield)
}
