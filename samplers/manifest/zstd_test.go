package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func zstdOf(t *testing.T, text string) string {
	t.Helper()
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	return string(encoder.EncodeAll([]byte(text), nil))
}

func TestZstdIsReadFrameAfterFrame(t *testing.T) {
	const skippable = "\x50\x2A\x4D\x18\x04\x00\x00\x00size"
	text := skippable + zstdOf(t, "[1,2]\n[3") + skippable + zstdOf(t, ",4]\n")
	sizes, err := named("data", text).read(t)
	require.NoError(t, err)
	assert.Equal(t, [][]float64{{1, 2}, {3, 4}}, sizes)

	sizes, err = named("a.jsonl.zst", zstdOf(t, "[1,2]\n")).read(t)
	require.NoError(t, err)
	assert.Equal(t, [][]float64{{1, 2}}, sizes, "the ending before .zst tells the format")
}

func TestZstdThatIsCutOffOrDamagedIsRefused(t *testing.T) {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintln(&text, i*i+1)
	}
	frame := zstdOf(t, text.String())
	want, err := named("a", frame).read(t)
	require.NoError(t, err)
	for end := 4; end < 2*len(frame); end++ {
		if end != len(frame) {
			assert.Equal(t, "the zstd file is cut off", named("a", (frame + frame)[:end]).fault(t).Cause, "at %d", end)
		}
	}
	for at := 4; at < len(frame); at++ {
		damaged := []byte(frame)
		damaged[at] ^= 0x10
		if got, err := named("a", string(damaged)).read(t); err == nil {
			assert.Equal(t, want, got, "only a bit that means nothing may change, at %d", at)
		}
	}
	assert.Equal(t, "the zstd file is damaged", named("a", frame+"1\n2\n3\n").fault(t).Cause)

	const wantsAWindowOf256MiB = "\x28\xB5\x2F\xFD\x00\x90\x11\x00\x001\n"
	assert.Contains(t, named("a", wantsAWindowOf256MiB).fault(t).Cause, "limit of 128 MiB")
}
