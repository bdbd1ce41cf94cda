package builder

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// outputPath returns the absolute path of the file to write, which for a link is the file that it leads to.
// It refuses a path at which a binary would take the place of anything but a program or an empty file.
func outputPath(name string) (string, error) {
	target := name
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		target = resolved
	}
	old, err := os.Stat(target)
	exists := err == nil
	if (exists && !old.Mode().IsRegular()) || os.IsPathSeparator(name[len(name)-1]) {
		return "", cannotWrite(name, errors.New("it is not a regular file"))
	}
	if exists && old.Size() > 0 {
		if err := requireProgram(target); err != nil {
			return "", cannotWrite(name, err)
		}
	}
	return filepath.Abs(target)
}

// requireProgram returns an error unless a file is a compiled program, for any machine. A script is somebody's source, and so is none.
func requireProgram(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // It is only read.
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	if err != nil {
		return err
	}
	startsHead := func(magic string) bool { return strings.HasPrefix(string(head), magic) }
	if slices.ContainsFunc(programMagics, startsHead) || isWindowsProgram(head) {
		return nil
	}
	return errors.New("it exists and is not an executable program; give --output another name, or remove the file")
}

// headSize is how much of a file is read to tell its format.
const headSize = 4096

// programMagics are the first bytes of the programs that Go builds, except those for Windows.
var programMagics = []string{
	"\x7fELF",
	"\xcf\xfa\xed\xfe", // Mach-O
	"\xca\xfe\xba\xbe", // Mach-O for several processors
	"\x00asm",          // WebAssembly
	"\x01\xf7",         // XCOFF, of AIX
	"\x00\x00\x01\xeb", // Plan 9 on 386
	"\x00\x00\x8a\x97", // Plan 9 on amd64
	"\x00\x00\x06\x47", // Plan 9 on arm
}

// isWindowsProgram looks for both signatures of a PE file, since a text may start with "MZ" too.
func isWindowsProgram(head []byte) bool {
	const offsetAt = 0x3c // Here the file tells where its second signature is.
	if len(head) < offsetAt+4 || string(head[:2]) != "MZ" {
		return false
	}
	offset := int64(binary.LittleEndian.Uint32(head[offsetAt:]))
	return offset < int64(len(head)) && strings.HasPrefix(string(head[offset:]), "PE\x00\x00")
}

func cannotWrite(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // It would name a temporary file.
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}
