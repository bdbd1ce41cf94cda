// Package builder builds a regimen binary with plugins, in the manner of Caddy's xcaddy.
//
// A build has these steps:
//
//  1. It writes a main module in a temporary folder. The module imports the plugins and regimen's commands.
//  2. It has the go command fetch the plugins that are not in folders, and checks what that has chosen.
//  3. It compiles a draft of the binary, beside the output file.
//  4. It probes the draft, which means that it starts it and asks which plugins have registered something.
//     Two plugins that claim one name show here, since the draft then does not start.
//  5. It renames the draft to the output file. So a failure leaves that file as it was.
package builder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/regimen/regimen/cli/internal/identity"
	"github.com/regimen/regimen/internal/wording"
)

// Request says what to build.
type Request struct {
	Plugins []Plugin
	Output  string
	// RegimenFolder is a checkout of regimen. If it is "", the new binary has the same regimen as the running one.
	RegimenFolder string
	Running       identity.Binary
	// Note tells the user what the build assumes, or what it is doing.
	Note func(format string, args ...any)
}

// Build builds the binary. It leaves no temporary file, also when the context ends.
func Build(ctx context.Context, request Request) (err error) {
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = errors.New("the build was interrupted")
		}
	}()
	request.Plugins, err = distinct(request.Plugins)
	if err != nil {
		return err
	}
	output, err := outputPath(request.Output)
	if err != nil {
		return err
	}
	// Only in the output's own file system can the draft be renamed.
	drafts, err := os.MkdirTemp(filepath.Dir(output), ".regimen-build-")
	if err != nil {
		return cannotWrite(request.Output, err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(drafts)) }()
	scratch, err := os.MkdirTemp("", "regimen-build-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	tool, err := newGoTool(ctx, scratch)
	if err != nil {
		return err
	}
	packages, err := prepare(ctx, tool, request)
	if err != nil {
		return err
	}
	request.Note("compiling %s", request.Output)
	draft := filepath.Join(drafts, "draft.exe") // Windows starts only a file with this ending.
	if err := tool.forHost().compile(ctx, draft); err != nil {
		return err
	}
	if err := checkRegistrations(ctx, draft, request.Plugins, packages); err != nil {
		return err
	}
	if tool.isCross() {
		if err := tool.compile(ctx, draft); err != nil {
			return err
		}
	}
	if err := os.Rename(draft, output); err != nil {
		return cannotWrite(request.Output, err)
	}
	return nil
}

// prepare writes the main module and fetches what it needs. It returns the packages of the build.
func prepare(ctx context.Context, tool goTool, request Request) (packageSet, error) {
	regimen, err := findRegimen(ctx, tool, request)
	if err != nil {
		return nil, err
	}
	main := newMainModule(regimen)
	for _, plugin := range request.Plugins {
		if err := main.add(plugin); err != nil {
			return nil, fmt.Errorf("the plugin %s: %w", plugin.Package, err)
		}
	}
	if err := main.write(tool.dir); err != nil {
		return nil, err
	}
	if queries := main.queries(); len(queries) > 0 {
		if _, err := tool.run(ctx, append([]string{"get", "--"}, queries...)...); err != nil {
			return nil, fmt.Errorf("cannot fetch %s:\n%w", wording.List(queries, "and"), err)
		}
	}
	packages, err := listPackages(ctx, tool)
	if err != nil {
		return nil, err
	}
	return packages, errors.Join(packages.checkPlugins(request.Plugins), packages.checkPin(regimen))
}
