package main

import (
	"os"
	"os/exec"
	"path/filepath"
)

// script returns the command for a Python script of this folder, which can import the package of this checkout, and bench.common.
func (b *bench) script(name string, args ...string) *exec.Cmd {
	script := exec.Command(b.python, append([]string{filepath.Join(b.checkout, "bench", name)}, args...)...)
	script.Dir = b.dir
	script.Env = append(os.Environ(), "REGIMEN="+b.binary, "PYTHONPATH="+filepath.Join(b.checkout, "python")+string(os.PathListSeparator)+b.checkout)
	script.Stderr = os.Stderr
	return script
}

// scriptTable returns a table that a script times and prints, since both sides are Python. Without a Python it is empty.
func (b *bench) scriptTable(name string, args ...string) func() {
	return func() {
		if b.python != "" {
			script := b.script(name, args...)
			script.Stdout = os.Stdout
			check(script.Run())
		}
	}
}
