package editor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOpenYAML(t *testing.T) {
	w := newWorkspace(t, files{
		".regimen.toml": "plain = [{ files = '*.yaml', needs = ['rate'], overlay = 'overlay.toml' }]",
		"overlay.toml":  "lr = '${styles.${style:-flat}}'\nstyles.flat = { '@schedules' = 'constant.v1', rate = '${rate}' }",
	})
	for _, file := range []struct{ name, text, want string }{
		{"good.yaml", "rate: 1e-3\nout: ${HOME}\nlist:\n  - {é: [1]}\n", ""},
		{"bad.yaml", "rate: fast\n", "wrong-type"},
		{"slip.yaml", "rate: [\n", "syntax"},
		{"other.yaml", "a: 1\n---\nb: 2\n", ""},
		{"other.json", "// a comment\n{}", ""},
		{"heir.toml", "'@extends' = 'good.yaml'\ncopy = '${rate}'\n", ""},
	} {
		w.open(file.name, file.text)
		assert.Equal(t, file.want, w.codes(file.name), file.name)
		assist := w.Assist(w.id(file.name))
		assert.NotPanics(t, func() {
			assist.Hints()
			for offset := range len(file.text) + 1 {
				assist.Hover(offset)
				assist.Definition(offset)
				assist.References(offset, true)
				if completions := assist.Complete(offset); file.name != "heir.toml" {
					assert.Empty(t, completions, "TOML is offered in %s", file.name)
				}
			}
		})
	}
	w.edit("good.yaml", "speed: 1\n")
	assert.Equal(t, "dangling-reference", w.codes("heir.toml"))
}
