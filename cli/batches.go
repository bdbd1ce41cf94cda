package cli

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	_ "github.com/regimen/regimen/samplers/manifest/parquet" // The commands read Parquet manifests.
)

// batchesCommand holds the flags of regimen batches.
type batchesCommand struct {
	*configFlags
	format   *choice
	dataset  string
	at       samplers.Position
	resume   []string
	stats    bool
	fromStep int64
}

func newBatches() *cobra.Command {
	command := &cobra.Command{
		Use:   "batches FILE [BLOCK]",
		Short: "Print one rank's batches, from a sampler, a sampled run or a mixture",
		Long: "Print one rank's batches for one epoch of a sampler, a JSON array of indices a line.\n" +
			"For a sampled run, the lines are the rank's batches of every step.\n" +
			"For a mixture or a blend, each line is an array of [source, index] pairs.",
		Example: "  regimen batches run.toml --epoch 3 --rank 0 --world-size 8\n" +
			"  regimen batches run.toml --data train.jsonl --fields duration --stats\n" +
			"  regimen batches mixture.toml --rank 0 --world-size 8 --from-step 5000\n" +
			"  regimen batches run.toml --resume 64:400,32:90 --rank 0 --world-size 16",
		Args: cobra.RangeArgs(1, 2),
	}
	b := &batchesCommand{configFlags: newConfigFlags(command), format: formatFlag(command, "text", "json")}
	flags := command.Flags()
	b.sizes.register(command)
	flags.StringVar(&b.dataset, "dataset", "", "the `BLOCK` of @datasets to use, where there are several")
	flags.IntVar(&b.at.Epoch, "epoch", 0, "the epoch, from 0")
	flags.IntVar(&b.at.Rank, "rank", 0, "the data-parallel rank")
	flags.IntVar(&b.at.WorldSize, "world-size", 1, "the number of data-parallel ranks")
	flags.StringSliceVar(&b.resume, "resume", nil, "this epoch's earlier legs, each as `RANKS:BATCHES` taken by a rank")
	flags.BoolVar(&b.at.NoRepeats, "no-repeats", false, "leave out the samples that are repeated to even out the ranks")
	flags.BoolVar(&b.stats, "stats", false, "print a summary over all ranks, in --format")
	flags.Int64Var(&b.fromStep, "from-step", 0, "for a run or a mixture: start at this step")
	flags.Var(&b.steps, "steps", "for a run or a mixture: stop before this step, and not at the run's end")
	command.RunE = b.run
	return command
}

// checkPosition checks the flags that say whose batches to print, and for which epoch.
func (b *batchesCommand) checkPosition(command *cobra.Command) error {
	given := command.Flags().Changed
	// A launcher such as torchrun sets WORLD_SIZE. Under one, the defaults would give every process the same batches.
	processes, _ := strconv.Atoi(strings.TrimSpace(os.Getenv("WORLD_SIZE")))
	lacksRank := !given("rank") && !b.stats // The summary covers all ranks.
	switch {
	case processes > 1 && (lacksRank || !given("world-size")):
		return usagef("WORLD_SIZE is above 1, so give --rank and --world-size: RANK need not be the data-parallel rank")
	case b.at.WorldSize < 1:
		return usagef("--world-size must be at least 1")
	case b.at.Rank < 0 || b.at.Rank >= b.at.WorldSize:
		return usagef("--rank must be from 0 to %d, since --world-size is %d", b.at.WorldSize-1, b.at.WorldSize)
	case b.at.Epoch < 0:
		return usagef("--epoch must be at least 0")
	}
	return nil
}

// parseResume adds the legs of --resume to the position. A leg is a part of the epoch that ran with one number of ranks.
func (b *batchesCommand) parseResume() error {
	for _, text := range b.resume {
		ranksText, batchesText, _ := strings.Cut(text, ":")
		ranks, ranksOK := parseCount(ranksText)
		batches, batchesOK := parseCount(batchesText)
		if !ranksOK || !batchesOK || ranks < 1 {
			return usagef("--resume: %q is not RANKS:BATCHES, such as 64:400", text)
		}
		b.at.Done = append(b.at.Done, samplers.Leg{WorldSize: int(ranks), Batches: int(batches)})
	}
	return nil
}

func (b *batchesCommand) run(command *cobra.Command, args []string) error {
	if err := b.checkPosition(command); err != nil {
		return err
	}
	if err := b.parseResume(); err != nil {
		return err
	}
	cfg, err := b.load(args[0])
	if err != nil {
		return err
	}
	if path, isRun := b.chooseRun(command, cfg, optionalArg(args, 1)); isRun {
		return b.runSampled(command, cfg, path)
	}
	err = b.runBlock(command, cfg, optionalArg(args, 1))
	if errors.Is(err, registry.ErrNeedsData) && cfg.AwaitsData() {
		// A parameter depends on the length of a sampled run. Counting that is slow, so it is done only if need be.
		err = b.runBlock(command, cfg.WithData(context.Background(), nil), optionalArg(args, 1))
	}
	return err
}

// runBlock prints the batches of a mixture or a sampler.
func (b *batchesCommand) runBlock(command *cobra.Command, cfg *engine.Checked, named string) error {
	mixture, isMixture, err := chooseMixture(cfg, named)
	if err != nil {
		return err
	}
	if isMixture {
		return b.runMixture(command, cfg, mixture)
	}
	if err := refuseFlags(command, mixtureFlags, "is for a mixture or a sampled run; a sampler takes --epoch and --resume"); err != nil {
		return err
	}
	sampler, dataset, err := b.build(cfg, named)
	if err != nil {
		return err
	}
	// The heap will be a few large arrays with no pointers, which are cheap to collect and costly to keep.
	debug.SetGCPercent(10)
	ctx, done := readingContext()
	prepared, err := samplers.Prepare(ctx, sampler, dataset)
	done()
	if err != nil {
		return cfg.Conceal("", err)
	}
	plan, err := prepared.Plan(b.at)
	if err != nil {
		return err
	}
	warnOfRankChange(sampler, b.at)
	noteDropped(plan.Dropped())
	if b.stats {
		return printStats(command.OutOrStdout(), plan, b.format.value)
	}
	return printBatches(command.OutOrStdout(), plan)
}

// build returns the sampler of the named block, and the dataset that the flags or the config give.
func (b *batchesCommand) build(cfg *engine.Checked, named string) (samplers.Sampler, samplers.Dataset, error) {
	samplerPath, err := chooseBlock(cfg, named, samplers.Registry.Name())
	if err != nil {
		return nil, nil, err
	}
	fromFlags, err := b.sizes.datasets(cfg)
	if err != nil {
		return nil, nil, err
	}
	dataset := fromFlags[""]
	switch {
	case dataset != nil && b.dataset != "":
		return nil, nil, usagef("give only one of --data, --dataset and --count")
	case dataset == nil:
		datasetPath, err := b.chooseDataset(cfg, samplerPath)
		if err != nil {
			return nil, nil, err
		}
		if len(fromFlags) > 0 {
			if cfg, err = b.sizes.readData(cfg); err != nil {
				return nil, nil, err
			}
		}
		if dataset, err = engine.Build[samplers.Dataset](cfg, datasetPath); err != nil {
			return nil, nil, err
		}
	}
	sampler, err := engine.Build[samplers.Sampler](cfg, samplerPath)
	return sampler, dataset, err
}

func noteDropped(dropped []samplers.Group) {
	for _, group := range dropped {
		notef("dropped %s: %s", wording.Samples(group.Samples), group.Reason)
	}
}

// chooseDataset returns the path of the config's block that gives the sizes.
func (b *batchesCommand) chooseDataset(cfg *engine.Checked, samplerPath string) (string, error) {
	if b.dataset == "" && outermost(cfg, samplers.Datasets.Name()) == nil {
		return "", usagef("the config has no block of @datasets; give --data or --count")
	}
	path, err := chooseBlock(cfg, b.dataset, samplers.Datasets.Name())
	if err != nil {
		return "", err
	}
	if path == samplerPath {
		return "", usagef("%s cannot be both the sampler and the dataset", path)
	}
	return path, nil
}
