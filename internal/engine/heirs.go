package engine

import (
	"os"
	"path/filepath"

	"github.com/regimen/regimen/internal/export"
)

// ChangedBy returns the configs, in the folder of a file or below it, that extend the file and would mean
// something else if it had the given text. Configs that have errors count too, since they may yet be mended.
func ChangedBy(file string, text []byte, options Options) (changed []string) {
	candidates, _ := filesAt(options.Files.FS, filepath.Dir(file), ignoredToo)
	for _, candidate := range candidates {
		before := Compose(candidate, options).ResolveOnce(nil)
		edited := options
		extendsFile := false
		for _, base := range before.bases {
			if base == options.Files.ID(file) || isSameFile(base, file) {
				edited.Files = edited.Files.WithUnsaved(base, text)
				extendsFile = true
			}
		}
		if !extendsFile {
			continue
		}
		after := Compose(candidate, edited).ResolveOnce(nil)
		if len(export.Diff(before.Check().meaning(), after.Check().meaning())) > 0 {
			changed = append(changed, candidate)
		}
	}
	return changed
}

// isSameFile sees through links.
func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
