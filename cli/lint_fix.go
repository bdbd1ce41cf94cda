package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/regimen/regimen/cli/internal/atomicfile"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/workspace"
)

// fixPaths makes the safe fixes of the configs at paths, and says what it has changed.
func fixPaths(paths []string, options workspace.Options) error {
	for _, path := range paths {
		// A pipe would be empty when it is read again, and so pass for a clean config.
		if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return usagef("--fix changes files, but %s is not a regular file", path)
		}
	}
	result := workspace.Fix(paths, options)
	var refusals []error
	for _, file := range result.Files {
		if err := atomicfile.Write(file.Name, file.Data); err != nil {
			refusals = append(refusals, err)
			continue
		}
		slices.SortStableFunc(file.Mended, func(a, b *diag.Diagnostic) int { return cmp.Compare(a.At.Line, b.At.Line) })
		for _, mended := range file.Mended {
			notef("fixed %s:%d: %s", file.Name, mended.At.Line, mended.Fix.Message)
		}
	}
	for _, note := range result.Notes {
		notef("%s", note)
	}
	return errors.Join(refusals...)
}
