package manifest

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/regimen/regimen/internal/data/records"
)

// unlinkedParquet stands in for the package parquet in a program that does not import it.
var unlinkedParquet = records.BinaryFormat{Name: "parquet", Magic: "PAR1\x15", Open: func(*io.SectionReader) ([]records.Column, error) {
	const path = "github.com/regimen/regimen/samplers/manifest/parquet"
	return nil, fmt.Errorf("the file is a Parquet table; to read it, the program must import _ %q", path)
}}

// findFormat returns the binary format of a file that starts with head, or nil if the file is to be read as text.
func findFormat(head string, options records.Options) (*records.BinaryFormat, error) {
	known := append(records.BinaryFormats(), unlinkedParquet)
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
	head, err := stream.Peek(records.MaxMagic)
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
	return records.ReadColumns(columns, options, yield)
}
