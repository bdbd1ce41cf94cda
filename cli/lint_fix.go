package cli

import (
	"cmp"
	"os"
	"slices"

	"github.com/regimen/regimen/cli/internal/atomicfile"
	"github.com/regimen/regimen/config"
)

// fixPaths makes the safe fixes of the configs at paths, and says what it has changed.
func fixPaths(paths []string, options []config.Option) error {
	for _, path := range paths {
		// A pipe would be empty when it is read again, and so pass for a clean config.
		if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return usagef("--fix changes files, but %s is not a regular file", path)
		}
	}
	result := config.FixAll(paths, options...)
	for _, file := range result.Files {
		if err := atomicfile.Write(file.Name, file.Data); err != nil {
			return err
		}
		slices.SortStableFunc(file.Mended, func(a, b config.Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
		for _, mended := range file.Mended {
			fix, _ := mended.Fix() // It was mended by its fix.
			notef("fixed %s:%d: %s", file.Name, mended.Line, fix.Message)
		}
	}
	for _, note := range result.Notes {
		notef("%s", note)
	}
	return nil
}
