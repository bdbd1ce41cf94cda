package memory

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// unlimited stands for a limit that is not set or cannot be read. Two of them can be added without overflow.
const unlimited = math.MaxInt64 / 2

func limits() []limit {
	root := os.DirFS("/")
	return append(mappingLimits(root), residentLimits(root)...)
}

// mappingLimits returns the limits on what the process may map, whether or not it uses the pages.
func mappingLimits(root fs.FS) []limit {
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
	newArenas := (addressSpace - procBytes(root, "proc/self/status", "VmSize")) / arena * arena
	unmapped := data - procBytes(root, "proc/self/status", "VmData")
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
func residentLimits(root fs.FS) []limit {
	ram := procBytes(root, "proc/meminfo", "MemTotal")
	if ram == 0 {
		return nil
	}
	swap := procBytes(root, "proc/meminfo", "SwapTotal")
	used := procBytes(root, "proc/self/status", "RssAnon")
	cgroup := cgroupLimit(root, swap)
	return []limit{
		{name: "the limit of the container or job (its cgroup)", total: cgroup, room: cgroup - used},
		{name: "the machine's memory", total: ram + swap, room: ram + swap - used},
	}
}

// cgroupLimit returns the memory and swap that the process's control group may use, in either version of cgroups.
func cgroupLimit(root fs.FS, swap int64) int64 {
	least := int64(unlimited)
	text, _ := fs.ReadFile(root, "proc/self/cgroup") // Without the file there is no group.
	for line := range strings.Lines(string(text)) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		switch {
		case controllers == "":
			ram := leastOnPath(root, "sys/fs/cgroup", group, "memory.max")
			least = min(least, ram+min(swap, leastOnPath(root, "sys/fs/cgroup", group, "memory.swap.max")))
		case slices.Contains(strings.Split(controllers, ","), "memory"):
			ram := leastOnPath(root, "sys/fs/cgroup/memory", group, "memory.limit_in_bytes")
			least = min(least, ram+swap, leastOnPath(root, "sys/fs/cgroup/memory", group, "memory.memsw.limit_in_bytes"))
		}
	}
	return least
}

// leastOnPath returns the least number in the named file of a group and of the groups above it, which bind it too.
func leastOnPath(root fs.FS, mount, group, name string) int64 {
	least := int64(unlimited)
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		text, _ := fs.ReadFile(root, path.Join(mount, group, name)) // A missing file sets no limit, and nor does "max".
		if number, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			least = min(least, number)
		}
		if group == "/" {
			return least
		}
	}
}

// procBytes reads a line such as "VmSize: 1024 kB". It returns 0 if there is none.
func procBytes(root fs.FS, file, key string) int64 {
	text, _ := fs.ReadFile(root, file)
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		if len(fields) == 3 && fields[0] == key+":" {
			kibibytes, _ := strconv.ParseInt(fields[1], 10, 64)
			return kibibytes << 10
		}
	}
	return 0
}
