package catalog

import (
	"reflect"
	"runtime"
	"sync"
	"weak"
)

// An object knows its parameters only by value, and a program hands it on without its config. So what came from
// environment variables is kept beside the objects, where whatever saves an object's parameters can ask for it.

// secretParams is a set of [objectParam].
var secretParams sync.Map

// objectParam is one parameter of one object. An object that is no pointer cannot be told from others of its type,
// so a mark on it holds for them all.
type objectParam struct {
	objectType reflect.Type
	object     weak.Pointer[byte]
	key        string
}

func paramOf(object any, key string) objectParam {
	param := objectParam{objectType: reflect.TypeOf(object), key: key}
	if v := reflect.ValueOf(object); v.Kind() == reflect.Pointer {
		param.object = weak.Make((*byte)(v.UnsafePointer()))
	}
	return param
}

// MarkSecretParam records, for as long as an object lives, that a parameter has a value from an environment variable.
func MarkSecretParam(object any, key string) {
	param := paramOf(object, key)
	_, isKnown := secretParams.LoadOrStore(param, true)
	if pointer := param.object.Value(); pointer != nil && !isKnown {
		runtime.AddCleanup(pointer, func(param objectParam) { secretParams.Delete(param) }, param)
	}
}

// IsSecretParam reports whether [MarkSecretParam] has marked a parameter of an object.
func IsSecretParam(object any, key string) bool {
	_, isSecret := secretParams.Load(paramOf(object, key))
	return isSecret
}
