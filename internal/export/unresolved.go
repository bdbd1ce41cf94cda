package export

import (
	"bytes"
	"encoding/json"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// UnresolvedJSON returns a value whose references are not resolved as JSON on one line. Dates, nan and inf become strings.
func UnresolvedJSON(n *tree.Node) json.RawMessage {
	// Neither step can fail: the value has no extent to be past a limit, and what it prints is JSON.
	indented, _ := untyped(n).JSON(Style{})
	var compact bytes.Buffer
	_ = json.Compact(&compact, indented)
	return compact.Bytes()
}

func untyped(n *tree.Node) *Value {
	v := &Value{Key: n.Key, Kind: n.Kind, Scalar: n.Value, Node: n}
	for _, item := range n.Items {
		v.Items = append(v.Items, untyped(item))
	}
	return v
}
