package builder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// source is a module whose files are on this machine, in a user's folder or in Go's cache.
type source struct {
	folder string
	goMod  *modfile.File
	goSum  []byte
}

func (s source) path() string { return s.goMod.Module.Mod.Path }

var errInNoModule = errors.New("in no Go module, since it has no go.mod")

// findSource returns the module that has a folder, which need not be its top.
func findSource(folder string) (source, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return source{}, fmt.Errorf("there is no folder %s", folder)
	}
	for top := folder; ; top = filepath.Dir(top) {
		found, err := readSource(top)
		switch {
		case !errors.Is(err, fs.ErrNotExist):
			return found, err
		case top == filepath.Dir(top):
			return source{}, fmt.Errorf("%s is %w", folder, errInNoModule)
		}
	}
}

// readSource reads the module whose top is folder.
func readSource(folder string) (source, error) {
	goMod, err := readGoMod(filepath.Join(folder, "go.mod"))
	if err != nil {
		return source{}, err
	}
	goSum, err := os.ReadFile(filepath.Join(folder, "go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return source{}, err
	}
	return source{folder: folder, goMod: goMod, goSum: goSum}, nil
}

func readGoMod(name string) (*modfile.File, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	goMod, err := modfile.Parse(name, text, nil)
	if err != nil {
		// The file may have a directive of a later Go. This way passes over those, and over replace too.
		goMod, err = modfile.ParseLax(name, text, nil)
	}
	if err == nil && goMod.Module == nil {
		err = fmt.Errorf("%s does not name its module", name)
	}
	return goMod, err
}

// noVersion returns the version by which Go requires a module that is only in a folder.
func noVersion(modulePath string) string {
	_, suffix, _ := module.SplitPathVersion(modulePath)
	return module.ZeroPseudoVersion(module.PathMajorPrefix(suffix))
}
