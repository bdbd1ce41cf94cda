package compose

import (
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/mend"
	"github.com/regimen/regimen/internal/syntax/tree"
)

const onlyKey = "only"

// onlyOf returns the file's name or the array in "@extends" = { only = ... }, or nil if the table lacks that key.
func (l *loader) onlyOf(extends *tree.Node) *tree.Node {
	const hint = `write { only = "FILE" } to start from that file alone, or { only = [] } to start empty`
	if len(extends.Items) == 0 {
		l.fail(extends, diag.BadExtends, `a table in "@extends" needs the key only`).WithHint(hint)
	}
	for _, item := range extends.Items {
		if item.Key != onlyKey {
			problem := diag.AtKey(item, diag.BadExtends, `a table in "@extends" takes the key only, but has %s`, tree.FormatKey(item.Key))
			l.Problems.Add(problem).WithHint(hint)
			problem.Fix = mend.UnknownKey(item, []string{onlyKey})
		}
	}
	return extends.Get(onlyKey)
}
