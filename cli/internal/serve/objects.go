package serve

import (
	"reflect"

	"github.com/regimen/regimen/internal/engine"
)

type objectKey struct {
	path   string
	wanted reflect.Type
}

// objectAt is [engine.Build] for a path that is asked for again and again.
func objectAt[T any](c *loaded, path string) (T, error) {
	key := objectKey{path: path, wanted: reflect.TypeFor[T]()}
	if object, known := c.objects[key].(T); known {
		return object, nil
	}
	object, err := engine.Build[T](c.checked, path)
	if err == nil {
		c.objects[key] = object
	}
	return object, err
}

// build builds the block at a key path, and returns the path that defines it.
func build(c *loaded, p pathParams) (string, error) {
	n, problem := c.checked.Find(p.Path)
	if problem != nil {
		return "", c.checked.ErrorOf(problem)
	}
	_, err := objectAt[any](c, p.Path)
	return n.Def().Path(), err
}
