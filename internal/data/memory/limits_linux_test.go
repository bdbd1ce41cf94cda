package memory

import (
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/stretchr/testify/assert"
)

func TestACgroupMayUseItsMemoryAndTheSwap(t *testing.T) {
	swap := procBytes("/proc/meminfo", "SwapTotal")
	limited := residentLimits(memlimit.Limit(1000))[0]
	assert.Contains(t, limited.name, "cgroup")
	assert.Equal(t, 1000+swap, limited.total)
	assert.Less(t, limited.room, limited.total, "the process uses some already")
	for _, cause := range []error{memlimit.ErrNoLimit, memlimit.ErrNoCgroup} {
		free := residentLimits(func() (uint64, error) { return 0, cause })[0]
		assert.EqualValues(t, unlimited, free.total, cause)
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
