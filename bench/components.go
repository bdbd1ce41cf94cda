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
	if b.python == "" {
		return nil
	}
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("finding the Python package: %w", err)
	}
	packageDir := filepath.Join(strings.TrimSpace(string(root)), "python")
	const count = 100
	graphsFile := writeFile(b.dir, "graphs.toml", graphs(count))
	script := exec.Command(b.python, "-c", componentsScript, graphsFile, b.writeThincConfig(count))
	script.Dir = b.dir
	script.Env = append(os.Environ(), "REGIMEN="+b.binary, "PYTHONPATH="+packageDir)
	script.Stdout = os.Stdout
	script.Stderr = os.Stderr
	return script.Run()
}
