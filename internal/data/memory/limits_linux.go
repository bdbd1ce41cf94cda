package memory

import (
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	// The package above this one sets GOMEMLIMIT when it is imported. This one does nothing until it is called.
	"github.com/KimMachineGun/automemlimit/memlimit"
)

// unlimited stands for a limit that is not set or cannot be read. Two of them can be added without overflow.
const unlimited = math.MaxInt64 / 2

func limits() []limit { return append(mappingLimits(), residentLimits(memlimit.FromCgroup)...) }

// mappingLimits returns the limits on what the process may map, whether or not it uses the pages.
func mappingLimits() []limit {
	// The runtime reserves address space in whole arenas, and makes it writable in whole chunks.
	const (
		arena = 64 * mebibyte
		chunk = 4 * mebibyte
	)
	addressSpace := resourceLimit(syscall.RLIMIT_AS)
	data := resourceLimit(syscall.RLIMIT_DATA)
	if min(addressSpace, data) == unlimited {
		return nil
	}
	// The runtime never unmaps its heap, so a slice fits either in the heap's idle part or in a new mapping.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	idle := int64(stats.HeapIdle)
	newArenas := (addressSpace - procBytes("/proc/self/status", "VmSize")) / arena * arena
	unmapped := data - procBytes("/proc/self/status", "VmData")
	bookkeeping := unmapped / 1024 // The runtime keeps a pointer for each page of 8 KiB.
	newChunks := (unmapped - bookkeeping) / chunk * chunk
	return []limit{
		// A slice below the size of an arena may fit in the rest of the current one.
		{name: "the limit on address space (ulimit -v)", total: addressSpace, room: max(idle, newArenas, arena)},
		{name: "the limit on data (ulimit -d)", total: data, room: max(idle, newChunks)},
	}
}

func resourceLimit(resource int) int64 {
	var current syscall.Rlimit
	if syscall.Getrlimit(resource, &current) != nil {
		return unlimited
	}
	return int64(min(current.Cur, unlimited))
}

// residentLimits returns the limits on the pages in use. What other processes use is left out, since they may free it.
func residentLimits(cgroupRAM memlimit.Provider) []limit {
	ram := procBytes("/proc/meminfo", "MemTotal")
	if ram == 0 {
		return nil
	}
	swap := procBytes("/proc/meminfo", "SwapTotal")
	used := procBytes("/proc/self/status", "RssAnon")
	cgroup := int64(unlimited)
	if bytes, err := cgroupRAM(); err == nil {
		cgroup = int64(min(bytes, unlimited)) + swap // The library does not tell how much of the swap the group may use.
	}
	return []limit{
		{name: "the limit of the container or job (its cgroup)", total: cgroup, room: cgroup - used},
		{name: "the machine's memory", total: ram + swap, room: ram + swap - used},
	}
}

// procBytes reads a line such as "VmSize: 1024 kB". It returns 0 if there is none.
func procBytes(file, key string) int64 {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		if len(fields) == 3 && fields[0] == key+":" {
			kibibytes, _ := strconv.ParseInt(fields[1], 10, 64)
			return kibibytes << 10
		}
	}
	return 0
}
