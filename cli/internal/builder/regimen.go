package builder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"

	"github.com/regimen/regimen/cli/internal/identity"
	"github.com/regimen/regimen/internal/catalog"
)

// pin is the regimen that goes into the binary.
type pin struct {
	source
	// origin is a module with its version, or a folder with none, as the right side of a replace directive is.
	origin module.Version
}

const adviseFolder = "give a checkout of regimen with --regimen FOLDER"

// findRegimen returns the regimen in the request's folder, or else the one that the running binary was built from.
func findRegimen(ctx context.Context, tool goTool, request Request) (pin, error) {
	if request.RegimenFolder != "" {
		regimen, err := regimenIn(request.RegimenFolder)
		if err != nil {
			return pin{}, fmt.Errorf("--regimen: %w; give the folder of a checkout of regimen", err)
		}
		return regimen, nil
	}
	own := request.Running.Regimen()
	switch {
	case own.Replace == nil:
		return fetchRegimen(ctx, tool, module.Version{Path: own.Path, Version: own.Version})
	case !identity.IsFolder(own.Replace):
		return fetchRegimen(ctx, tool, module.Version{Path: own.Replace.Path, Version: own.Replace.Version})
	}
	// A relative folder starts at a module of which the binary keeps no record.
	regimen, err := regimenIn(own.Replace.Path)
	if err != nil || !filepath.IsAbs(own.Replace.Path) {
		return pin{}, fmt.Errorf("this binary's regimen came from the folder %s, which cannot be found from here; %s", own.Replace.Path, adviseFolder)
	}
	request.Note("taking regimen from %s, as the build of this binary did", regimen.folder)
	return regimen, nil
}

func regimenIn(folder string) (pin, error) {
	folder, err := realPath(".", folder)
	if err != nil {
		return pin{}, err
	}
	found, err := findSource(folder)
	if err != nil {
		return pin{}, err
	}
	if found.path() != catalog.Module {
		return pin{}, fmt.Errorf("%s has the module %s, which is not regimen", found.folder, found.path())
	}
	return pin{source: found, origin: module.Version{Path: found.folder}}, nil
}

func fetchRegimen(ctx context.Context, tool goTool, origin module.Version) (pin, error) {
	switch {
	case origin.Version == "" || origin.Version == identity.Devel:
		return pin{}, fmt.Errorf("this binary's module version is %s, which cannot be fetched; %s",
			identity.Devel, adviseFolder)
	case strings.HasSuffix(origin.Version, "+dirty"):
		return pin{}, fmt.Errorf("this binary's module version is %s, whose changes were never committed; %s",
			origin.Version, adviseFolder)
	}
	out, err := tool.run(ctx, "mod", "download", "-json", "--", origin.String())
	var download struct{ Dir, Sum, GoModSum, Error string }
	if json.Unmarshal(out, &download) == nil && download.Error != "" {
		err = errors.New(download.Error)
	}
	var found source
	if err == nil {
		found, err = readSource(download.Dir)
	}
	if err != nil {
		return pin{}, fmt.Errorf("cannot fetch regimen %s, which is this binary's module version; %s\n%w",
			origin.Version, adviseFolder, err)
	}
	found.goSum = fmt.Appendf(found.goSum, "\n%[1]s %[2]s %[3]s\n%[1]s %[2]s/go.mod %[4]s\n", origin.Path, origin.Version, download.Sum, download.GoModSum)
	return pin{source: found, origin: origin}, nil
}
