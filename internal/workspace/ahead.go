package workspace

import (
	"iter"
	"sync"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/plainread"
)

// filesAhead bounds the trees that wait in memory.
const filesAhead = 16

// composeAhead yields each name with a function that composes its file. Parsing is half the work of linting YAML,
// so other cores do it for the next few files. A caller's own file system, or a snapshot, is read by one goroutine only.
func composeAhead(files compose.Files, names []string) iter.Seq2[string, func() *compose.Composed] {
	return func(yield func(string, func() *compose.Composed) bool) {
		var readers sync.WaitGroup
		defer readers.Wait()
		loads := make([]func() *compose.Composed, 0, filesAhead)
		for i, name := range names {
			for _, next := range names[i+len(loads) : min(i+filesAhead, len(names))] {
				load := sync.OnceValue(func() *compose.Composed { return compose.Load(files, next) })
				if files.FS == nil && files.Snapshot == nil && plainread.Reads(next) {
					readers.Go(func() { load() })
				}
				loads = append(loads, load)
			}
			if !yield(name, loads[0]) {
				return
			}
			loads = loads[1:]
		}
	}
}
