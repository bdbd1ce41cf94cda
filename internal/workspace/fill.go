package workspace

import (
	"fmt"
	"slices"
)

// ChangedBy returns the configs that would mean something else if a file had the given text, such as its text with
// defaults filled in. A default in a file beats the value of a base that an heir combines the file with.
func ChangedBy(file string, text []byte, options Options) (changed []string, _ error) {
	options = options.asWritten()
	options.AllowUnknown = true // An heir may be for a binary with other plugins.
	options.Overlays = options.Projects != nil
	r := newEditIndex(nil, options).readersOf(options.Files.ID(file))
	edited := options.withFiles(r.edited(options.Files, text))
	for _, config := range r.configs {
		before, after := Load(config.name, config.under(options)), Load(config.name, config.under(edited))
		choices, err := choicesOf(before)
		if err != nil {
			return nil, fmt.Errorf("%s is left as it is, since %w", file, err)
		}
		isHarmed := func(choose choice) bool { return choose(before).Check().IsHarmedIn(choose(after).Check()) }
		if slices.ContainsFunc(choices, isHarmed) {
			changed = append(changed, config.String())
		}
	}
	return changed, nil
}
