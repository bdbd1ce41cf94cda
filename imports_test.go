package regimen_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/regimen/regimen/"

func TestImportsRunOneWay(t *testing.T) {
	allowed := map[string][]string{
		"registry":                  {},
		"config":                    {"registry"},
		"schedules":                 {"registry"},
		"schedules/microbatches":    {"registry"},
		"schedules/scheduletest":    {"registry", "schedules"},
		"runs":                      {"registry", "schedules", "schedules/microbatches", "samplers"},
		"mixtures":                  {"registry", "schedules", "schedules/microbatches", "samplers", "runs"},
		"sweeps":                    {"registry"},
		"samplers":                  {"registry", "schedules"},
		"samplers/manifest":         {"registry", "schedules", "samplers"},
		"samplers/manifest/parquet": {"registry", "schedules", "samplers", "samplers/manifest"},
		"samplers/samplertest":      {"registry", "schedules", "samplers"},
		"mixtures/mixturetest":      {"registry", "schedules", "schedules/microbatches", "samplers", "runs", "mixtures"},
	}
	for name, public := range allowed {
		t.Run(name, func(t *testing.T) {
			out, err := exec.Command("go", "list", "-f", `{{join .Deps "\n"}}`, module+name).Output()
			require.NoError(t, err)
			require.NotEmpty(t, out)
			for dependency := range strings.FieldsSeq(string(out)) {
				assert.NotRegexp(t, `spf13/|gonum.org/v1/plot|progressbar`, dependency, "the library links no command-line or plotting code")
				assert.NotRegexp(t, `go\.lsp\.dev|go-json-experiment|internal/editor`, dependency, "the library links no language server")
				if own, ours := strings.CutPrefix(dependency, module); ours && !strings.HasPrefix(own, "internal/") {
					assert.Contains(t, public, own)
				}
			}
		})
	}
}

func TestEachLayerImportsOnlyThoseBelowIt(t *testing.T) {
	fromTheTop := []string{
		"cli", "config", "internal/editor", "internal/workspace", "internal/engine", "internal/export",
		"internal/state", "internal/catalog", "internal/syntax",
	}
	// The stages serve the layers below the engine too, which bind the values that a program or a declaration gives.
	shared := regexp.MustCompile(`^internal/engine/(bind|typed)$`)
	layerOf := func(name string) int {
		return slices.IndexFunc(fromTheTop, func(layer string) bool { return strings.HasPrefix(name+"/", layer+"/") })
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		names := strings.Fields(line)
		importer := names[0]
		if regexp.MustCompile(`^(bench|cmd|docs|examples)`).MatchString(importer) {
			continue
		}
		highest := layerOf(importer)
		if highest < 0 { // It is a component's package, or a shared one.
			highest = layerOf("internal/engine")
		}
		for _, imported := range names[1:] {
			if layer := layerOf(imported); layer >= 0 && !shared.MatchString(imported) {
				assert.GreaterOrEqual(t, layer, highest, "%s imports %s", importer, imported)
			}
			assert.NotEqual(t, "config", imported, "%s must use the engine itself", importer)
		}
	}
}

func TestParquetIsLinkedOnlyOnRequest(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}} `, "./...").Output()
	require.NoError(t, err)
	var linking []string
	for line := range strings.Lines(string(out)) {
		name, dependencies, _ := strings.Cut(strings.TrimPrefix(line, module), " ")
		if regexp.MustCompile(`parquet|brotli|lz4`).MatchString(dependencies) {
			linking = append(linking, name)
		}
	}
	assert.Subset(t, linking, []string{"cli", "cmd/regimen", "samplers/manifest/parquet"})
	for _, name := range linking {
		assert.Regexp(t, `^(cli|cmd/regimen|bench|samplers/manifest/parquet)$`, name)
	}
}
