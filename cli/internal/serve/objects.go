package serve

import (
	"reflect"

	"github.com/regimen/regimen/internal/engine"
)

func init() { configMethod("build", build) }

type objectKey struct {
	path   string
	wanted reflect.Type
}

// objectAt is [engine.Build] for a path that is asked for again and again.
func objectAt[T any](c *loaded, path string) (T, error) {
	key := objectKey{path: path, wanted: reflect.TypeFor[T]()}
	return keep(c, key, func() (T, error) { return engine.Build[T](c.checked, path) })
}

// keep returns what the config keeps under a key, and has create make it the first time. It lives until the config is closed.
func keep[T any](c *loaded, key any, create func() (T, error)) (T, error) {
	if value, known := c.kept[key].(T); known {
		return value, nil
	}
	value, err := create()
	if err == nil {
		c.kept[key] = value
	}
	return value, err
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
