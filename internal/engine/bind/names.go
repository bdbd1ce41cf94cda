package bind

import (
	"fmt"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// checkName judges the "@" key of the block n, whose entry is nil if the name is unknown. It reports whether the key may stand.
func (b *Binder) checkName(n *tree.Node, entry *catalog.Entry) (sound bool) {
	marker := n.Marker()
	for _, item := range n.Items {
		if item != marker && item.IsMarker() {
			problem := diag.AtKey(item, diag.BadBlock, "has both %s and %s, but a block is one component",
				wording.Quote(marker.Key), wording.Quote(item.Key))
			b.Problems.Add(problem).About(n.Label()).WithHint("give each its own table").WithRelated(marker, "the first is here")
			return false
		}
	}
	switch {
	case marker.Kind == tree.Invalid:
		return false
	case entry == nil && b.AllowUnknown:
		b.warnOfSlip(marker)
	case entry == nil:
		b.reportUnknown(marker)
		return false
	case entry.ReplacedBy != "":
		problem := b.warn(marker, diag.Deprecated, "%s is deprecated", marker.Describe()).WithHint("use " + wording.Quote(entry.ReplacedBy))
		problem.Fix = b.successorFix(n, entry)
	}
	return true
}

// warn reports a warning about the block that has the marker.
func (b *Binder) warn(marker *tree.Node, code, format string, args ...any) *diag.Diagnostic {
	return b.Problems.Add(diag.AtValue(marker, code, format, args...)).Under(marker.Parent.Label()).AsWarning()
}

func (b *Binder) reportUnknown(marker *tree.Node) {
	registry, _ := marker.Registry()
	block := marker.Parent.Label()
	if b.Set.Registry(registry) == nil {
		problem := diag.AtKey(marker, diag.UnknownRegistry, "there is no registry %s", wording.Brief(marker.Key))
		b.Problems.Add(problem).Under(block).WithHint(b.Set.RegistryHint(registry))
		problem.Fix = b.registryFix(marker)
		return
	}
	problem := diag.AtValue(marker, diag.UnknownName, "%s is not in @%s", marker.Describe(), registry).Under(block)
	problem.Cause = diag.Cause{Origin: marker.Def().Origin, Complaint: registry}
	addProvenance(problem, marker)
	if marker.Masked() == "" {
		problem.Hint = b.Set.NameHint(registry, marker.Text())
		problem.Fix = b.nameFix(marker)
	}
	b.Problems.Add(problem)
}

// warnOfSlip warns of an unknown name or registry that is one keystroke from a known one.
func (b *Binder) warnOfSlip(marker *tree.Node) {
	const unchecked = "%s is unknown, so the block is not checked"
	registry, _ := marker.Registry()
	if meant, ok := b.Set.Slip(registry, marker.Text()); ok {
		problem := b.warn(marker, diag.NearMiss, unchecked, marker.Describe()).WithHint(fmt.Sprintf("did you mean %q?", meant))
		problem.Fix = mend.Text(marker, meant, false)
	}
	if b.Set.Registry(registry) != nil {
		return
	}
	for _, meant := range append(b.Set.RegistryNames(), "extends") {
		if suggest.IsSlip(registry, meant) {
			problem := b.warn(marker, diag.NearMiss, unchecked, wording.Brief(marker.Key)).WithHint(fmt.Sprintf(`did you mean "@%s"?`, meant))
			problem.Fix = mend.Rename(marker, "@"+meant)
			return
		}
	}
}
