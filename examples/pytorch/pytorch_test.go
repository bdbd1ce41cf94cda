package pytorch_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/testenv"
)

type record struct {
	Step, Rank int
	Loss       float64
	Batch      []int
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

func TestARunResumesOnFewerRanks(t *testing.T) {
	torchrun, checkpoint := testenv.Tool(t, "torchrun"), filepath.Join(t.TempDir(), "run.pt")
	environment := append(os.Environ(), "REGIMEN="+testenv.Binary(t), "GLOO_SOCKET_IFNAME=lo", "OMP_NUM_THREADS=1", "PYTHONDONTWRITEBYTECODE=1")
	var records []record
	for _, leg := range []struct{ ranks, stopAfter int }{{3, 12}, {2, 31}, {1, 0}} {
		ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute) // A rank that hangs fails the test.
		command := exec.CommandContext(ctx, torchrun, "--nnodes=1", fmt.Sprint("--nproc-per-node=", leg.ranks),
			"--master-addr=127.0.0.1", fmt.Sprint("--master-port=", freePort(t)),
			"train.py", "--checkpoint", checkpoint, fmt.Sprint("--stop-after=", leg.stopAfter))
		command.Cancel = func() error { return command.Process.Signal(os.Interrupt) } // torchrun then ends its ranks.
		command.Env, command.Stderr, command.WaitDelay = environment, t.Output(), time.Minute
		out, err := command.Output()
		cancel()
		require.NoError(t, err)
		batchesOfRank := make([]int, leg.ranks)
		for line := range bytes.Lines(out) {
			var r record
			if json.Unmarshal(line, &r) == nil { // gloo prints lines of its own.
				records = append(records, r)
				batchesOfRank[r.Rank]++
			}
		}
		assert.Positive(t, batchesOfRank[0])
		assert.Equal(t, slices.Min(batchesOfRank), slices.Max(batchesOfRank))
	}
	var seen, all []int
	for _, r := range records {
		seen = append(seen, r.Batch...)
	}
	for i := range 600 {
		all = append(all, i)
	}
	assert.Equal(t, all, slices.Sorted(slices.Values(seen)), "each sample is seen once")
	assert.Less(t, records[len(records)-1].Loss, records[0].Loss/100)
}
