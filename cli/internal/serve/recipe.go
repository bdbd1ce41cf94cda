package serve

import (
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/export/recipe"
)

type recipeParams struct {
	pathParams
	// Wanted, unless it is empty, describes the type of the value as a declaration does that of a parameter.
	Wanted string `json:"wanted"`
}

// recipeAt builds the Go blocks that the value at a key path needs, and tells the client how to build the rest.
func recipeAt(c *loaded, p recipeParams) (*recipe.Recipe, error) {
	var wanted *catalog.Type
	if p.Wanted != "" {
		set, err := declaredIn(c.checked.Config().Set(), `regimen-read."read.v1".params.value = `+p.Wanted)
		if err != nil {
			return nil, err
		}
		wanted = set.Entry("regimen-read", "read.v1").Params.Field("value").Type
	}
	steps, err := c.checked.Recipe(p.Path, wanted)
	if err != nil {
		return nil, err
	}
	for i, block := range steps.Blocks {
		if block.Params != nil {
			continue
		}
		if steps.Blocks[i].Path, err = build(c, pathParams{Path: block.Path}); err != nil {
			return nil, err
		}
	}
	return &steps, nil
}
