package cli

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/atomicfile"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/hydra"
	"github.com/regimen/regimen/internal/syntax/plainread"
	"github.com/regimen/regimen/internal/syntax/thinccfg"
	"github.com/regimen/regimen/internal/syntax/tree"
)

func newConvert() *cobra.Command {
	command := &cobra.Command{
		Use:     "convert FILE|FOLDER",
		Short:   "Turn the configs of Hydra, Thinc or spaCy into TOML of the same meaning",
		Example: "  regimen convert conf --output configs\n  regimen convert config.cfg > config.toml",
		Args:    cobra.ExactArgs(1),
	}
	output := command.Flags().String("output", "", "write the TOML for a folder of Hydra's YAML into this `folder`")
	command.RunE = func(command *cobra.Command, args []string) error {
		name := args[0]
		info, err := os.Stat(name)
		switch {
		case err == nil && info.IsDir() && *output == "":
			return usagef("%s is a folder, so --output must say where its TOML goes", name)
		case err == nil && info.IsDir():
			return convertFolder(name, *output)
		case err == nil && *output != "":
			return usagef("--output is for a folder; the TOML for one file is printed")
		case plainread.IsYAML(name):
			converted, problems := hydra.File(hydraEngine{}, name)
			return printResult(command, converted, warnOrFail(problems))
		}
		text, err := readFile(name)
		if err != nil {
			return err
		}
		converted, err := thinccfg.Convert(name, text)
		return printResult(command, converted, err)
	}
	return command
}

// convertFolder writes nothing if any file exists, since that may have been edited after an earlier conversion.
func convertFolder(folder, output string) error {
	converted, problems := hydra.Folder(hydraEngine{}, folder)
	if len(converted) == 0 && len(problems) == 0 {
		return fmt.Errorf("%s has no YAML file", folder)
	}
	names := slices.Sorted(maps.Keys(converted))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(output, name)); err == nil {
			return fmt.Errorf("%s exists, so nothing was written; remove it, or choose another folder", filepath.Join(output, name))
		}
	}
	for _, name := range names {
		target := filepath.Join(output, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil { //nolint:gosec // The user's umask decides, as it does for the files.
			return fmt.Errorf("--output: %w", err)
		}
		if err := atomicfile.Write(target, converted[name]); err != nil {
			return err
		}
	}
	return warnOrFail(problems)
}

// warnOrFail returns problems that have an error among them, and prints those that have none.
func warnOrFail(problems diag.List) error {
	if problems.HasErrors() {
		return problems
	}
	printWarnings(problems)
	return nil
}

type hydraEngine struct{}

func (hydraEngine) Read(name string) ([]byte, error) { return readFile(name) }

func (hydraEngine) Compose(files fs.FS, top string, choices map[string]string) (*tree.Node, diag.List) {
	c := compose.Load(compose.Files{FS: files}, top)
	var request compose.Request
	for group, part := range choices {
		segments, _ := tree.ParsePath(group) // It was written as a key path.
		value := &tree.Node{Kind: tree.String, Value: part, Origin: tree.Origin{Source: c.Top}}
		request.Settings = append(request.Settings, compose.Setting{Segments: segments, Value: value})
	}
	c.Apply(request, nil)
	return c.Root, c.AllProblems()
}
