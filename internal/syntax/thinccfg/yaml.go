package thinccfg

import (
	"regexp"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// yamlStart matches the first line of a YAML file: a directive, a document marker, an item of a list, or "key:".
var yamlStart = regexp.MustCompile(`^(%YAML|---|- |[^\s\[{=:][^=:]*:(\s|$))`)

// refuseYAML reports whether the text is YAML, and if so records the one problem that says so.
// A .cfg file may write "key: value" too, but only below a [section].
func (d *document) refuseYAML() bool {
	var first tree.Span
	found := false
	for span, margin := range d.lines() {
		text := d.source.Slice(span)
		isContent := text != "" && text[0] != '#' && text[0] != ';'
		switch {
		case margin == "" && strings.HasPrefix(text, "["):
			return false
		case isContent && !found:
			if !yamlStart.MatchString(text) {
				return false
			}
			found = true
			first = span
		}
	}
	if found {
		d.fail(first, "the file looks like YAML, and its name does not say so").
			WithHint("give it the ending .yaml")
	}
	return found
}
