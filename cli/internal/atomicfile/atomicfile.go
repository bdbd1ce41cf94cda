// Package atomicfile writes files whole or not at all.
//
// The data first goes into a draft, which is a temporary file in the same folder. The draft is then
// renamed over the real file. A crash or a full disk therefore leaves the old file as it was.
//
// The exception is a file whose owner the draft cannot take, such as a colleague's file in a shared folder.
// That file is overwritten in place, which is safe from an interrupt but not from a crash.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the named file, or the one that it links to, and keeps its permissions and its owner.
// An interrupt ends the process only once the write is over.
func Write(name string, data []byte) error {
	release := holdInterrupts()
	defer release()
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
	old, _ := os.Stat(name) // It is nil if there is no file to replace.
	if old != nil && !old.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	draftName := filepath.Join(filepath.Dir(name), ".regimen-"+rand.Text())
	// Unlike os.CreateTemp, this gives a new file the permissions that the user's umask allows.
	draft, err := os.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil && !takeOwner(draft, old) {
		if err := errors.Join(draft.Close(), os.Remove(draftName)); err != nil {
			return err
		}
		return overwrite(name, data, old.Size())
	}
	err = fill(draft, data, old)
	err = errors.Join(err, draft.Sync(), draft.Close())
	if err == nil {
		err = os.Rename(draftName, name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draftName))
	}
	return nil
}

// fill gives the draft the permissions of the old file, if there is one, and then writes the data.
func fill(draft *os.File, data []byte, old fs.FileInfo) error {
	if old != nil {
		if err := draft.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	_, err := draft.Write(data)
	return err
}

// overwrite replaces the contents of a file in place.
func overwrite(name string, data []byte, oldSize int64) (err error) {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	// The part that needs more room goes first, so that a full disk shows before any old byte is lost.
	size := int64(len(data))
	overlap := min(oldSize, size)
	if _, err := file.WriteAt(data[overlap:], overlap); err != nil {
		return errors.Join(err, file.Truncate(oldSize))
	}
	if _, err := file.WriteAt(data[:overlap], 0); err != nil {
		return err
	}
	return errors.Join(file.Truncate(size), file.Sync())
}
