package memory

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestCgroupLimits(t *testing.T) {
	const swap = 50
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"no cgroups": {nil, unlimited},
		"no limit":   {map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"}, unlimited},
		"version 2, limited from above": {map[string]string{
			"proc/self/cgroup":                       "0::/job/step\n",
			"sys/fs/cgroup/job/memory.max":           "1000\n",
			"sys/fs/cgroup/job/step/memory.max":      "max\n",
			"sys/fs/cgroup/job/step/memory.swap.max": "20\n",
		}, 1020},
		"version 1, in a container that sees its group as the root": {map[string]string{
			"proc/self/cgroup":                           "5:cpu:/other\n4:memory:/docker/1\n0::/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
		}, 1000 + swap},
	} {
		root := fstest.MapFS{}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		assert.Equal(t, c.want, cgroupLimit(root, swap), name)
	}
}

func TestASliceThatNoMachineHoldsIsAnError(t *testing.T) {
	makeFloats := func(count int) (err error) {
		defer Catch(&err)
		Make[float64](count)
		return nil
	}
	assert.NoError(t, makeFloats(leastChecked/8))
	assert.ErrorContains(t, makeFloats(1<<44), "not enough memory: the samples need another 134217728 MiB")
	assert.Panics(t, func() { _ = makeFloats(-1) }, "other panics go on")
}
