package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/regimen/regimen/cli/internal/atomicfile"
)

// trialFileName has no padding, so that a launcher can spell it, and a sweep that grows renames nothing.
const trialFileName = "trial-%d.toml"

// writeTrials gives each of some trials, from a sweep of count, its file in dir.
// A file that is there already may be the record of a run, so if any differs, nothing is written.
func writeTrials(dir string, trials []listedTrial, count int64) error {
	if err := os.MkdirAll(dir, 0o777); err != nil { //nolint:gosec // The user's umask decides, as it does for the files.
		return fmt.Errorf("--output: %w", err)
	}
	var missing []listedTrial
	for _, trial := range trials {
		name := trial.fileIn(dir)
		if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, trial)
			continue
		}
		existing, err := readFile(name)
		if err != nil {
			return err
		}
		if !bytes.Equal(existing, trial.text) {
			return fmt.Errorf("%s exists and differs from trial %d, so nothing was written; remove it, or choose another folder",
				name, trial.number)
		}
	}
	for _, trial := range missing {
		if err := atomicfile.Write(trial.fileIn(dir), trial.text); err != nil {
			return err
		}
	}
	// A launcher that takes every file of the folder would run what a longer sweep left there.
	leftOver := listedTrial{number: count}.fileIn(dir)
	if _, err := os.Lstat(leftOver); err == nil {
		notef("%s is not from this sweep, whose last trial is %d", leftOver, count-1)
	}
	return nil
}

func (t listedTrial) fileIn(dir string) string {
	return filepath.Join(dir, fmt.Sprintf(trialFileName, t.number))
}
