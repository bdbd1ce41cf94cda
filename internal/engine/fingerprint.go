package engine

import (
	"slices"

	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Fingerprint hashes the value at a key path without the keys at the paths of ignore, or else returns the errors.
// All the paths start at the root.
func (k *Checked) Fingerprint(path string, ignore []string) (string, diag.List) {
	root, errs := k.Meaning("")
	if len(errs) > 0 {
		return "", errs
	}
	if _, problem := k.Find(path); problem != nil {
		return "", diag.List{problem}
	}
	hashed, _ := tree.ParsePath(path) // It has been found.

	var ignored []*export.Value
	for _, key := range ignore {
		if _, problem := k.Find(key); problem != nil {
			problem.Message = "cannot ignore a key: " + problem.Message
			errs.Add(problem)
			continue
		}
		segments, _ := tree.ParsePath(key)
		holdsAll := len(segments) <= len(hashed) && slices.Equal(segments, hashed[:len(segments)])
		if holdsAll {
			errs.Add(diag.In(k.config.Top, tree.Span{}, diag.BadReference, "cannot ignore %s: nothing would be left to hash", wording.Brief(key)))
			continue
		}
		ignored = append(ignored, root.Find(segments))
	}
	if len(errs) > 0 {
		return "", errs
	}
	return root.Find(hashed).Fingerprint(ignored...), nil
}
