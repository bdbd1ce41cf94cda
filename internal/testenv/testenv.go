// Package testenv finds what some tests need beyond Go, and skips them without it.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Data returns the path of a file of public data, in the folder that REGIMEN_DATA names.
func Data(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(lookUp(t, "REGIMEN_DATA"), name)
}

// Golden returns the folder, named by REGIMEN_GOLDEN, of the golden cases on public data.
func Golden(t testing.TB) string {
	t.Helper()
	return lookUp(t, "REGIMEN_GOLDEN")
}

// Tool returns the path of python, torchrun, taplo or pre-commit, in the folder that REGIMEN_TOOLS names.
func Tool(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(lookUp(t, "REGIMEN_TOOLS"), name)
}

// Neovim returns the path of nvim, in the folder that REGIMEN_NEOVIM names.
func Neovim(t testing.TB) string {
	t.Helper()
	return filepath.Join(lookUp(t, "REGIMEN_NEOVIM"), "nvim")
}

// SARIFSchema returns the path of the JSON Schema of SARIF 2.1.0, in the folder that REGIMEN_SARIF names.
func SARIFSchema(t testing.TB) string {
	t.Helper()
	return filepath.Join(lookUp(t, "REGIMEN_SARIF"), "sarif-schema-2.1.0.json")
}

// SkipOutsideCI skips a test that is too slow for every run, unless REGIMEN_TOOLS is set, as .ci/run sets it.
func SkipOutsideCI(t testing.TB) {
	t.Helper()
	lookUp(t, "REGIMEN_TOOLS")
}

// IsExhaustive reports whether a test is to try every case and not a sample, as REGIMEN_EXHAUSTIVE asks. Under -short none is.
func IsExhaustive() bool { return os.Getenv("REGIMEN_EXHAUSTIVE") != "" && !testing.Short() }

func lookUp(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skip(variable + " is not set")
	}
	return value
}

// Binary builds the regimen command, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "regimen")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	if out, err := exec.Command("go", "build", "-o", binary, "github.com/regimen/regimen/cmd/regimen").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return binary
}
