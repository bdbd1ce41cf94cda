// Package atomicfile writes files so that no failure loses their text.
//
// The data first goes into a draft, which is a temporary file in the same folder. For a new file, the draft is then
// renamed. A file that exists is overwritten in place, since only that keeps its hard links, owner, ACL and extended
// attributes on every system. The draft stays until that is done, so after a crash one of the two files is whole.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the named file, or the one that it links to, and changes only its contents.
// An interrupt ends the process only once the write is over.
func Write(name string, data []byte) error {
	release := holdInterrupts()
	defer release()
	if err := write(name, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, cause(err))
	}
	return nil
}

func write(name string, data []byte) error {
	if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		draft, err := writeDraft(filepath.Dir(name), data, 0o666) // The user's umask narrows these permissions.
		if err != nil {
			return err
		}
		defer os.Remove(draft) //nolint:errcheck // It is gone unless the renaming fails.
		return os.Rename(draft, name)
	}
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	old, err := os.Stat(target)
	switch {
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case old.Mode()&0o200 == 0: // The system would let root write it.
		return errors.New("it is read-only")
	}
	draft, err := writeDraft(filepath.Dir(target), data, 0o600) // The file may be private.
	if err != nil {
		return err
	}
	if isTouched, err := overwrite(target, data, old.Size()); err != nil && isTouched {
		return fmt.Errorf("%w; it may be damaged, and its new text is in %s", cause(err), draft)
	} else if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Remove(draft)
}

// writeDraft returns the name of a new file in a folder, once all the data is on the disk.
func writeDraft(folder string, data []byte, mode fs.FileMode) (string, error) {
	name := filepath.Join(folder, ".regimen-"+rand.Text())
	draft, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", fmt.Errorf("its folder takes no new file: %w", cause(err))
	}
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return "", errors.Join(err, os.Remove(name))
	}
	if entries, err := os.Open(folder); err == nil {
		_, _ = entries.Sync(), entries.Close() // This saves the draft's name, on the systems that can sync a folder.
	}
	return name, nil
}

// overwrite replaces the contents of a file in place, and reports whether any old byte may have changed.
func overwrite(name string, data []byte, oldSize int64) (isTouched bool, err error) {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	// The part that needs more room goes first, so that a full disk shows before any old byte is lost.
	size := int64(len(data))
	overlap := min(oldSize, size)
	if _, err := file.WriteAt(data[overlap:], overlap); err != nil {
		return file.Truncate(oldSize) != nil, err
	}
	if _, err := file.WriteAt(data[:overlap], 0); err != nil {
		return true, err
	}
	return true, errors.Join(file.Truncate(size), file.Sync())
}

// cause drops the path from an error, where it would name the draft or repeat the file's name.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
