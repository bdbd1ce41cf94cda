package cli

import (
	"fmt"
	"os"

	"github.com/regimen/regimen/cli/internal/trace"
	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

func isCalculator(cfg *config.Config, path string) bool {
	block, _ := cfg.BlockAt(path)
	return block.Registry == microbatches.Registry.Name()
}

// newPlayer builds the schedules at paths, as one graph.
func newPlayer(cfg *config.Config, paths []string, scores []trace.Score) (*trace.Player, error) {
	player := &trace.Player{Schedules: make([]schedules.Schedule, len(paths)), Scores: scores}
	dsts := map[string]any{}
	for i, path := range paths {
		dsts[path], player.Names = &player.Schedules[i], append(player.Names, blockName(path))
	}
	_, err := cfg.ResolveEach(dsts)
	return player, err
}

func readScores(name string) ([]trace.Score, error) {
	if name == "" {
		return nil, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	scores, err := trace.ReadScores(file)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return scores, nil
}
