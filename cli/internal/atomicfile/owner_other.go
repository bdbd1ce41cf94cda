//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// takeOwner leaves the draft as it is, since Go can change a file's owner only on Unix.
func takeOwner(*os.File, fs.FileInfo) bool { return true }
