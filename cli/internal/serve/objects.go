package serve

import (
	"reflect"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/syntax/diag"
)

func init() { configMethod("build", build) }

type objectKey struct {
	path   string
	wanted reflect.Type
}

// objectAt returns the object at a key path, or the config's error if it is no T or cannot be built.
// A number serves where it may stand for a T. Each block is built once, whatever path leads to it.
func objectAt[T any](c *loaded, path string) (T, error) {
	key := objectKey{path: path, wanted: reflect.TypeFor[T]()}
	object, known := c.objects[key].(T)
	if known {
		return object, nil
	}
	wanted, err := catalog.TypeOf(key.wanted)
	if err != nil {
		return object, err
	}
	if errs := c.checked.BuildMore(path, reflect.ValueOf(&object).Elem(), wanted); len(errs) > 0 {
		return object, c.errorOf(errs)
	}
	c.objects[key] = object
	return object, nil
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
		return "", c.errorOf(diag.List{problem})
	}
	_, err := objectAt[any](c, p.Path)
	return n.Def().Path(), err
}
