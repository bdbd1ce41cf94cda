package docs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tools is the folder of a Python that has the frameworks, or is empty.
var tools = os.Getenv("REGIMEN_TOOLS")

var pythonCommand = regexp.MustCompile(`(?m)^\$ (.*[ ;|&])?(python|torchrun) `)

// environment returns the variables of a page's commands, under which Python imports regimen from this checkout.
func environment(t *testing.T, binary string) []string {
	t.Helper()
	source, err := filepath.Abs("../python")
	require.NoError(t, err)
	path := filepath.Dir(binary)
	if tools != "" {
		path += ":" + tools
	}
	return []string{
		"PATH=" + path + ":" + os.Getenv("PATH"),
		"REGIMEN=" + binary,
		"PYTHONPATH=" + source,
		"PYTHONUNBUFFERED=1",
		"OMP_NUM_THREADS=1",
		"HF_HUB_OFFLINE=1",
		"HF_HUB_DISABLE_TELEMETRY=1",
	}
}

// A python block is either a file that a command on its page names, or a quote from an example or a test.
// In a quote, a line of three dots stands for code that is left out.
func TestPythonSnippetsAreRunOrAreFromCodeThatIsTested(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var sources strings.Builder
	for _, folder := range []string{"../examples", "../python/tests"} {
		require.NoError(t, filepath.WalkDir(folder, func(file string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(file, ".py") {
				sources.WriteString(squeeze(read(t, file)))
			}
			return err
		}))
	}
	gap := regexp.MustCompile(`(?m)^ *\.\.\.$`)
	for _, page := range pages(t) {
		text := read(t, page)
		for _, match := range fence.FindAllStringSubmatch(text, -1) {
			language, name, code := match[1], match[2], match[3]
			if language != "python" || isUsedOnPage(name, text) {
				continue
			}
			for _, quote := range gap.Split(code, -1) {
				isTested := strings.Contains(sources.String(), squeeze(quote))
				assert.True(t, isTested, "%s has Python that it does not run, and that no example or test has:\n%s", page, quote)
			}
		}
	}
}

// isUsedOnPage tells whether a command or an import on the page names a Python file.
func isUsedOnPage(file, page string) bool {
	module := regexp.QuoteMeta(strings.TrimSuffix(file, ".py"))
	use := regexp.MustCompile(`(?m)^(\$|import|from) .*\b` + module + `\b`)
	return file != "" && use.MatchString(page)
}
