//go:build !unix

package stdio

import "os"

// Take returns the standard streams for a protocol alone. Whatever a plugin prints afterwards goes to the standard error.
func Take() (in, out *os.File, err error) {
	out = os.Stdout
	os.Stdout = os.Stderr
	return os.Stdin, out, nil
}
