package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// plainRow lints a repo of YAML under the example overlay for nanotron.
func (b *bench) plainRow() row {
	repo := filepath.Join(b.dir, "plain")
	check(os.CopyFS(repo, os.DirFS(filepath.Join(b.checkout, "examples", "plain", "nanotron"))))
	example := filepath.Join(repo, "example.yaml")
	// With a model's keys, a file has the 100 lines that nanotron's own have.
	text := string(must(os.ReadFile(example))) + "model:\n" + lines(86, "  setting_%d: %d")
	check(os.Remove(example))
	for i := range 500 {
		writeFile(repo, fmt.Sprint(i, ".yaml"), fmt.Appendf(nil, "%sseed: %d\n", text, i))
	}
	return row{
		what: "A process that lints 500 YAML files with an overlay", peer: "Python that only reads them with OmegaConf", goal: "10",
		ours: func() work { return running(b.binary, "lint", "--strict", repo) }, task: "omegaconf", input: repo,
	}
}
