package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/samplers/manifest"
)

// sizesFlags give the sizes of samples on the command line.
type sizesFlags struct {
	data, counts, fields  []string
	format, order, quotes choice
	keepTotals            bool
	// manifests has each manifest by its names, so that several configs share one reading, as standard input requires.
	manifests map[string]samplers.Dataset
}

func (s *sizesFlags) register(command *cobra.Command) {
	s.manifests = map[string]samplers.Dataset{}
	flags := command.Flags()
	flags.StringArrayVar(&s.data, "data", nil, "manifest `[KEY=]FILE`, pattern or - with the sizes of the samples; may be repeated")
	flags.StringSliceVar(&s.fields, "fields", nil, "the `NAMES` of the fields of --data that hold the sizes")
	s.format.register(command, "data-format", "the `FORMAT` of --data, where its name and content leave that open",
		"jsonl", "json", "columns", "csv", "tsv", "ids", "segments", "numbers", "parquet")
	s.order.register(command, "order", "the order of the files of a pattern in --data", "natural", "bytes")
	s.quotes.register(command, "quotes", "what quotes mean in a table of --data", "enclose", "text")
	flags.BoolVar(&s.keepTotals, "keep-totals", false, "take rows of --data that look like totals for samples")
	flags.StringArrayVar(&s.counts, "count", nil, "in place of --data, `[KEY=]N` samples of size 1")
}

// datasets returns what the flags give, by the key path of the block that each names. Those that name none are under "".
func (s *sizesFlags) datasets(cfg *engine.Checked) (map[string]samplers.Dataset, error) {
	// A script may pass an empty name for "use the config's dataset".
	names := slices.DeleteFunc(slices.Clone(s.data), func(name string) bool { return name == "" })
	switch {
	case len(names) == 0 && s.fields != nil:
		return nil, usagef("--fields goes with --data; for a block of @datasets, --set its fields")
	case len(names) == 0 && (s.keepTotals || cmp.Or(s.format.value, s.order.value, s.quotes.value) != ""):
		return nil, usagef("--data-format, --order, --quotes and --keep-totals go with --data; " +
			"for a block of @datasets, --set its parameters")
	case len(names) > 0 && len(names) < len(s.data):
		return nil, usagef("one of the names given to --data is empty")
	}
	paths := map[string][]string{}
	for _, text := range names {
		key, name := cutKey(cfg, text)
		paths[key] = append(paths[key], name)
	}
	datasets := map[string]samplers.Dataset{}
	for _, text := range s.counts {
		key, number := cutKey(cfg, text)
		count, isCount := parseCount(number)
		switch {
		case !isCount || count < 1:
			return nil, usagef("--count must be at least 1, as N or as KEY=N with the key path of a block, but is %q", text)
		case paths[key] != nil:
			return nil, usagef("give only one of --data, --dataset and --count")
		case datasets[key] != nil:
			notef("--count is given more than once, so %s replaces the earlier one", text)
		}
		sizes, err := samplers.EqualSizes(int(count))
		if err != nil {
			return nil, err
		}
		datasets[key] = sizes
	}
	for key := range paths {
		dataset, err := s.manifestOf(paths[key])
		if err != nil {
			return nil, err
		}
		datasets[key] = dataset
	}
	return datasets, nil
}

func (s *sizesFlags) manifestOf(names []string) (_ samplers.Dataset, err error) {
	id := fmt.Sprintf("%q", names)
	if s.manifests[id] == nil {
		params := manifest.V2Params{
			Fields: s.fields, Format: s.format.value, Order: s.order.value, Quotes: s.quotes.value,
			KeepTotals: s.keepTotals,
		}
		for _, name := range names {
			path, err := dataPath(name)
			if err != nil {
				return nil, err
			}
			params.Paths = append(params.Paths, path)
		}
		s.manifests[id], err = manifest.V2.New(params)
	}
	return s.manifests[id], err
}

// cutKey takes KEY= off a flag's value, if KEY is a block. A file's name may have "=" in it too, as in split=train/0.parquet.
func cutKey(cfg *engine.Checked, text string) (path, rest string) {
	key, rest, hasKey := strings.Cut(text, "=")
	if block, isBlock := cfg.BlockAt(key); hasKey && isBlock && block.Registry == samplers.Datasets.Name() {
		return block.Path, rest
	}
	return "", text
}

// givenBlocks returns the key paths of the blocks that stand for sizes which the program has.
func givenBlocks(cfg *engine.Checked) (paths []string) {
	for _, block := range cfg.Config().Blocks() {
		if block.Registry == samplers.Datasets.Name() && block.Name == samplers.GivenV1.Name() {
			paths = append(paths, block.Path)
		}
	}
	return paths
}

// readData returns a config with its data read, and with the sizes of the flags given to its blocks.
func (s *sizesFlags) readData(cfg *engine.Checked) (*engine.Checked, error) {
	datasets, err := s.datasets(cfg)
	if err != nil {
		return nil, err
	}
	sizes := map[string]any{}
	for key, dataset := range datasets {
		if key == "" {
			switch paths := givenBlocks(cfg); {
			case len(paths) == 0:
				return nil, usagef("--data and --count are for a block of given.v1, and the config has none; change its data with --set")
			case len(paths) > 1 || datasets[paths[0]] != nil:
				return nil, usagef("say which sizes --data or --count gives, as in --count %s=N; the blocks of given.v1 are %s",
					paths[0], wording.List(paths, "and"))
			default:
				key = paths[0]
			}
		}
		sizes[key] = dataset
	}
	ctx, done := readingContext()
	defer done()
	cfg = cfg.WithData(ctx, sizes)
	return cfg, cfg.Err()
}

// readingContext returns a context under which a manifest shows its progress. Call done once it is read.
func readingContext() (_ context.Context, done func()) {
	bar := newProgressBar()
	return records.WithProgress(context.Background(), bar.update), bar.clear
}

// dataPath returns the path for one name of --data, where "-" is standard input.
func dataPath(name string) (registry.Path, error) {
	if name != "-" {
		return registry.NewPath(nil, name), nil
	}
	if _, err := os.Stat(name); err == nil {
		return registry.Path{}, usagef(
			`--data - is either standard input or the file named "-"; write /dev/stdin or ./-`)
	}
	return registry.NewPath(stdinFS{}, "stdin"), nil
}

// stdinFS is a file system in which every name opens standard input.
type stdinFS struct{}

func (stdinFS) Open(string) (fs.File, error) { return keptOpen{os.Stdin}, nil }

// keptOpen is a file that closing leaves open, so that it can be looked at first and read later.
type keptOpen struct{ *os.File }

func (keptOpen) Close() error { return nil }
