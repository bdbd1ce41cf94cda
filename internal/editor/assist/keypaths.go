package assist

import (
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// speller spells one segment of a key path, if the place that is being written can hold it.
type speller func(key string) (spelt string, ok bool)

// writtenKey is a value with the key path that leads to it, as that is to be written.
type writtenKey struct {
	written string
	value   *typed.Value
}

// keysBelow returns the keys of a table or an array, and then those of the tables further down, for as long as the list stays short.
// It leaves out the value that is being written, which may be nil.
func keysBelow(table, writing *typed.Value, spell speller) []writtenKey {
	const shortList = 500
	keys := keysOf(writtenKey{value: table}, writing, spell)
	for i := 0; i < len(keys) && len(keys) < shortList; i++ {
		if n := keys[i].value.Node; n.Kind == tree.Table && !n.IsAlias() {
			keys = append(keys, keysOf(keys[i], writing, spell)...)
		}
	}
	return keys
}

func keysOf(table writtenKey, writing *typed.Value, spell speller) (keys []writtenKey) {
	if marker := table.value.Node.Marker(); marker != nil && marker.IsSecret() {
		return nil // Its defaults would tell the name.
	}
	items := table.value.Contents().Items
	for i := range items {
		item := &items[i]
		segment, canBeWritten := spell(item.Node.Key)
		if table.value.Node.Kind == tree.Array {
			segment, canBeWritten = strconv.Itoa(i), true
		}
		if item == writing || !canBeWritten || item.Node.IsLost() || strings.HasPrefix(item.Node.Key, "@") {
			continue
		}
		if table.written != "" {
			segment = table.written + "." + segment
		}
		keys = append(keys, writtenKey{segment, item})
	}
	return keys
}
