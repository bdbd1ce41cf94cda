package serve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/wording"
)

// This file serves the entry point of a training script.

// helpOf lists the groups of a config with their parts, and its keys.
func helpOf(config *engine.Config) string {
	var help strings.Builder
	for i, g := range config.Groups {
		if i == 0 {
			help.WriteString("groups:\n")
		}
		chosen := strings.Join(g.Chosen, ",")
		if len(g.Chosen) != 1 {
			chosen = "[" + chosen + "]"
		}
		line := fmt.Sprintf("  %-44s  %s", g.Name()+" = "+chosen, strings.Join(config.PartsOf(g), ", "))
		help.WriteString(wording.Printable(line) + "\n")
	}
	if help.Len() > 0 {
		help.WriteString("\n")
	}
	help.WriteString("keys:\n")
	export.WriteKeys(&help, config.Typed())
	return help.String()
}

// choicesOf returns the parts that a config has chosen, by the name of their group.
func choicesOf(config *engine.Config) map[string][]string {
	choices := map[string][]string{}
	for _, g := range config.Groups {
		choices[g.Name()] = append([]string{}, g.Chosen...)
	}
	return choices
}

// lackedBy returns the registry and the name of each block that is unknown, and that the client may have on offer.
func lackedBy(config *engine.Config, offered []string) (lacked [][2]string) {
	if len(offered) == 0 || config.Root() == nil {
		return nil
	}
	for _, block := range config.Blocks() {
		if slices.Contains(offered, block.Registry) && config.Set().Entry(block.Registry, block.Name) == nil {
			lacked = append(lacked, [2]string{block.Registry, block.Name})
		}
	}
	return lacked
}

type tomlParams struct {
	// Record asks for the references to be kept.
	Record bool `json:"record"`
}

func tomlOf(c *loaded, p tomlParams) (string, error) {
	text, err := c.checked.TOML(engine.ExportOptions{KeepReferences: p.Record})
	return string(text), err
}
