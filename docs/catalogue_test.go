package docs_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/catalog/manual"
	"github.com/regimen/regimen/internal/testenv"
	_ "github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/registry"
	_ "github.com/regimen/regimen/runs"
	_ "github.com/regimen/regimen/samplers/manifest"
	_ "github.com/regimen/regimen/schedules/microbatches"
	_ "github.com/regimen/regimen/sweeps"
)

const catalogueHead = `# Catalogue

<!-- Generated from the registry by "go test ./docs -update". -->

Every built-in component. [Coming from elsewhere](originals.md) has each one's original and any difference.
The plots are of the blocks as shown, over 1,000 steps; the plateaus see a score that stalls.

`

// plotted requires that an image is the one that the plot command draws.
func plotted(t *testing.T, s sandbox, image, arguments string) {
	t.Helper()
	require.Empty(t, s.run("regimen plot --output plot.svg "+arguments))
	// Tenths of a point draw the same, and do not depend on a processor's last bit.
	svg := regexp.MustCompile(`([ML,]-?\d+\.\d)\d+`).ReplaceAllString(read(t, filepath.Join(s.dir, "plot.svg")), "$1")
	current(t, image, svg)
}

func TestCatalogueIsCurrent(t *testing.T) {
	s, page := newSandbox(t, testenv.Binary(t)), catalogueHead
	scores := "step,score\n"
	for step := 0; step < 1000; step += 80 {
		scores += fmt.Sprintf("%d,1\n", step)
	}
	s.write(t, "scores.csv", scores)
	entries := registry.Default().Entries()
	page += regexp.MustCompile("(?m)^\\| `@(\\w+)` \\| `([\\w.]+)`").ReplaceAllStringFunc(manual.ListMarkdown(entries), func(start string) string {
		cells := strings.Split(start, "`")
		return fmt.Sprintf("| `%s` | [`%s`](#%s)", cells[1], cells[3], cells[1][1:]+strings.ReplaceAll(cells[3], ".", ""))
	})
	for _, entry := range entries {
		page += "\n" + manual.Markdown(entry)
		if entry.Registry == "schedules" || entry.Registry == "microbatches" {
			image := fmt.Sprintf("images/%s.%s.svg", entry.Registry, entry.Name)
			s.write(t, entry.Name, manual.Block(entry))
			plotted(t, s, image, "--steps 1000 --scores scores.csv "+entry.Name)
			page += fmt.Sprintf("\n![A plot of %s](../%s)\n", entry.Name, image)
		}
	}
	current(t, "reference/catalogue.md", page)
}

func TestTheReadmesPlotIsCurrent(t *testing.T) {
	s := newSandbox(t, testenv.Binary(t))
	for _, match := range fence.FindAllStringSubmatch(read(t, "../README.md"), -1) {
		if name, text := match[2], match[3]; name == "run.toml" {
			s.write(t, name, text)
		}
	}
	plotted(t, s, "images/readme.svg", "run.toml")
}
