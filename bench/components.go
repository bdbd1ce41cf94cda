package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed components.py
var componentsScript string

// printPythonBuilds prints the table for loading and building in Python. Both sides
// are Python, so components.py times them, with the package of this checkout.
func (b *bench) printPythonBuilds() error {
	const count = 100
	graphsFile := writeFile(b.dir, "graphs.toml", graphs(count))
	return b.runWithPackage(componentsScript, graphsFile, b.writeThincConfig(count))
}

// runWithPackage runs a Python script that can import regimen, and does nothing if the benchmark has no Python.
func (b *bench) runWithPackage(source string, args ...string) error {
	if b.python == "" {
		return nil
	}
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("finding the Python package: %w", err)
	}
	packageDir := filepath.Join(strings.TrimSpace(string(root)), "python")
	script := exec.Command(b.python, append([]string{"-c", source}, args...)...)
	script.Dir = b.dir
	script.Env = append(os.Environ(), "REGIMEN="+b.binary, "PYTHONPATH="+packageDir)
	script.Stdout = os.Stdout
	script.Stderr = os.Stderr
	return script.Run()
}
