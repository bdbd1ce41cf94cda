package declare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

const heading = "# The components of Go plugins. Do not edit. To renew the file, run `list --format components`\n" +
	"# with an up-to-date binary that has the plugins, and not with the stock regimen. `regimen build` makes one.\n"

// Plugins returns the declarations of all that plugins have added to set, or "" if they have added nothing. If only is
// not "", it keeps to the registry of that name, and to the plugins' own registries whose blocks that one's components take.
func Plugins(set *catalog.Set, only string) string {
	w := newWriter(set)
	entries := slices.Concat(set.Entries(), set.Functions())
	w.needed = []string{only}
	if only == "" {
		w.needed = append(slices.Collect(maps.Keys(w.registries)), catalog.Functions.Name)
	}
	sections := map[string]string{}
	for len(w.needed) > 0 {
		name := w.needed[0]
		w.needed = w.needed[1:]
		if _, isWritten := sections[name]; !isWritten {
			sections[name] = w.section(name, entries)
		}
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		text.WriteString(sections[name])
	}
	if text.Len() == 0 {
		return ""
	}
	return heading + text.String()
}

// section returns the tables of one registry: its own if a plugin has made it, and those of the plugins' entries in it.
func (w *writer) section(name string, entries []*catalog.Entry) string {
	var text strings.Builder
	if registry := w.registries[name]; registry != nil && registry.Site.Plugin != "" {
		writeTable(&text, name, registryKey, w.registry(registry))
	}
	for _, entry := range entries {
		if entry.Registry.Name == name && isOfLinkedPlugin(entry) {
			writeTable(&text, name, entry.Name, w.entry(entry))
		}
	}
	return text.String()
}

// writeTable writes a description with each parameter on a line of its own, so that a change shows well in a diff.
func writeTable(text *strings.Builder, registry, name string, description *tree.Node) {
	fmt.Fprintf(text, "\n[%s.%s]\n", tree.FormatKey(registry), wording.Quote(name))
	for _, item := range description.Items {
		if item.Key != "params" {
			fmt.Fprintf(text, "%s = %s\n", item.Key, item.Unresolved())
			continue
		}
		for _, param := range item.Items {
			fmt.Fprintf(text, "params.%s = %s\n", tree.FormatKey(param.Key), param.Unresolved())
		}
	}
}
