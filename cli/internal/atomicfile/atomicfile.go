// Package atomicfile writes files whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the named file, or the one that it links to, and keeps its permissions.
func Write(name string, data []byte) error {
	if err := write(name, data); err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err // It would name the temporary file.
		}
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	return nil
}

func write(name string, data []byte) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	old, _ := os.Stat(name)
	if old != nil && !old.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(name), ".regimen-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		err = draft.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = draft.Write(data)
	}
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}
