package regimen_test

import (
	"os/exec"
	"regexp"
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

func TestTheLibraryForJSONSchemaIsOnlyForTests(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "./...").Output()
	require.NoError(t, err)
	assert.NotContains(t, string(out), "santhosh-tekuri/jsonschema", "it slows the start of every program that links it")
}
