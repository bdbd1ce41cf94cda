package serve

import "github.com/regimen/regimen/internal/export/recipe"

// recipeAt builds the Go blocks that the value at a key path needs, and tells the client how to build the rest.
func recipeAt(c *loaded, p pathParams) (*recipe.Recipe, error) {
	steps, err := c.checked.Recipe(p.Path)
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
