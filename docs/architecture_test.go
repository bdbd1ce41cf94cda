package docs_test

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArchitectureNamesEveryPackageAndNoOther(t *testing.T) {
	const module = "github.com/regimen/regimen/"
	page := read(t, "development/architecture.md")
	packages, err := exec.Command("go", "list", module+"...").Output()
	require.NoError(t, err)
	for name := range strings.FieldsSeq(string(packages)) {
		folder, isBelowRoot := strings.CutPrefix(name, module)
		if isBelowRoot && !strings.HasPrefix(folder, "examples/") {
			// A package may go by its last name in the row of the folder above it.
			isInParentsRow := regexp.MustCompile("`" + path.Dir(folder) + "`.*`" + path.Base(folder) + "`").MatchString(page)
			assert.True(t, strings.Contains(page, "`"+folder+"`") || isInParentsRow, "the page does not name %s", folder)
		}
	}
	for _, match := range regexp.MustCompile("`((?:cli/)?internal/[^`]+)`").FindAllStringSubmatch(page+read(t, "development/contributing.md"), -1) {
		_, err := os.Stat(filepath.Join("..", match[1]))
		assert.NoError(t, err)
	}
}
