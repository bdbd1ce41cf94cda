package serve

import "github.com/regimen/regimen/internal/export/recipe"

func init() { configMethod("recipe", recipeAt) }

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
		definingPath, err := build(c, pathParams{Path: block.Path})
		if err != nil {
			return nil, err
		}
		steps.Blocks[i].Path = definingPath
	}
	return &steps, nil
}
