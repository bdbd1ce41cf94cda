package project

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/regimen/regimen/internal/data/glob"
	"github.com/regimen/regimen/internal/engine/compose"
)

// UnmatchedPatterns returns the patterns under [[plain]] that list no file of the project.
// The IDs in known are of files that the caller has found, which saves a search for the patterns that match one.
// The function owner returns a file's project.
func (p *Project) UnmatchedPatterns(files compose.Files, known []string, owner func(id string) *Project) (unmatched []string) {
	for _, entry := range p.plain {
		for _, pattern := range entry.patterns {
			isListed := func(id string) bool {
				if !glob.Match(pattern, p.relative(id)) || p.Uses(id) || owner(id) != p {
					return false
				}
				info, err := files.Stat(id)
				return err == nil && !info.IsDir()
			}
			if slices.Contains(unmatched, pattern) || slices.ContainsFunc(known, isListed) {
				continue
			}
			// A folder that cannot be read may hold a match.
			if found, err := p.search(files.FS, pattern); err == nil && !slices.ContainsFunc(found, isListed) {
				unmatched = append(unmatched, pattern)
			}
		}
	}
	return unmatched
}

// search returns the IDs of the files and folders that a pattern finds from the project's folder.
func (p *Project) search(fsys fs.FS, pattern string) ([]string, error) {
	if path.Base(pattern) == "**" {
		pattern += "/*" // To a search, "**" stands for folders alone.
	}
	found, err := glob.Find(fsys, path.Join(p.folder, pattern))
	for i, name := range found {
		found[i] = filepath.ToSlash(name)
	}
	return found, err
}
