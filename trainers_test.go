package regimen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/testenv"
)

// trainerRepo returns a new folder that has the files of a trainer's example.
func trainerRepo(t *testing.T, trainer string) string {
	repo := t.TempDir()
	require.NoError(t, os.CopyFS(repo, os.DirFS(filepath.Join("examples", "plain", trainer))))
	return repo
}

// findingsIn lints a repo, and returns each finding's file, the key on its line, and its code.
func findingsIn(t *testing.T, repo string) (findings []string) {
	for _, d := range config.Lint([]string{repo}, config.Project(), config.Overlays()) {
		file, err := filepath.Rel(repo, d.File)
		require.NoError(t, err)
		findings = append(findings, fmt.Sprint(filepath.ToSlash(file), " ", d.Path[strings.LastIndex(d.Path, ".")+1:], " ", d.Code))
	}
	return findings
}

func TestOverlaysOfTrainers(t *testing.T) {
	nanotron := func(keys string) string {
		return "tokens: {train_steps: 10_000}\noptimizer: {learning_rate_scheduler: {learning_rate: 3e-4, " + keys + "}}"
	}
	for _, test := range []struct{ trainer, text, want string }{
		{"nanotron", "name: no training config", ""},
		{"nanotron", nanotron("lr_warmup_style: constant, min_decay_lr: null, lr_decay_style: null"), ""},
		{"nanotron", nanotron("lr_warmup_steps: 200, lr_decay_starting_step: 9000, lr_decay_steps: 1000, lr_decay_style: 1-sqrt, min_decay_lr: 0"), ""},
		{"nanotron", nanotron("lr_warmup_steps: 2, lr_decay_steps: 8, min_decay_lr: 1e-5"), "lr_decay_steps ends-early"},
		{"nanotron", nanotron("lr_decay_style: exponential"), "lr_decay_style bad-value"},
		{"litgpt", "train: {epochs: 1, max_steps: null, max_tokens: null}\noptimizer: AdamW", ""},
		{"litgpt", "train: {max_steps: 100, lr_warmup_steps: 200}", "lr_warmup_steps warmup-too-long"},
		{"litgpt", "train: {max_tokens: 1e9, max_seq_length: null, max_steps: 10, lr_warmup_steps: 2000}", ""},
		{"litgpt", "train: {max_tokens: 1e9, max_seq_length: 2048, lr_warmup_steps: 2000}", "lr_warmup_steps warmup-too-long"},
		{"transformers", "model_name_or_path: a\nno_cuda: true", ""},
		{"transformers", "learning_rate: 1e-4\nmax_steps: -1\nwarmup_steps: 500\nlora_rank: 8\nlr_scheduler_kwargs: null", ""},
		{"transformers", "learning_rate: 1e-4\noutput_dir: a\nevaluation_strategy: steps", "evaluation_strategy bad-value"},
		{"transformers", "output_dir: a\nsave_strategy: epochs\neval_strategy: 'no'", "save_strategy bad-value"},
		{"transformers", "output_dir: a\nper_device_train_batch_size: 0.5\nmax_steps: 1e4", "per_device_train_batch_size wrong-type"},
		{"transformers", "output_dir: a\nlr_scheduler_type: cosine\nlr_scheduler_kwargs: {min_lr: 1e-6}", "min_lr unknown-parameter"},
		{"transformers", "output_dir: a\nlr_scheduler_type: cosine_with_min_lr\nlr_scheduler_kwargs: {min_lr: 1e-6}", ""},
		{"transformers", "args: [--output_dir=a, --learning_rate, 1]\n---\nkind: Job", ""},
		{"transformers", "output_dir: a\nmax_steps: 100\nwarmup_steps: 200", "warmup_steps warmup-too-long"},
	} {
		t.Run(test.trainer, func(t *testing.T) {
			repo := trainerRepo(t, test.trainer)
			require.NoError(t, os.WriteFile(filepath.Join(repo, "run.yaml"), []byte(test.text), 0o600))
			assert.Equal(t, test.want, strings.TrimPrefix(strings.Join(findingsIn(t, repo), "\n"), "run.yaml "), test.text)
		})
	}
}

func TestAHintSpeaksOfThePlainKey(t *testing.T) {
	const text = "tokens: {train_steps: 10_000}\noptimizer: {learning_rate_scheduler: {learning_rate: 3e-4, min_decay_lr: 0, %s}}"
	for keys, hint := range map[string]string{
		"lr_warmup_steps: 500, lr_decay_steps: 5000": "set until to 10000; the overlay computes until from this key, and it is 5500 now",
		"lr_decay_steps: 5000":                       "set lr_decay_steps to 10000",
	} {
		repo := trainerRepo(t, "nanotron")
		require.NoError(t, os.WriteFile(filepath.Join(repo, "run.yml"), fmt.Appendf(nil, text, keys), 0o600))
		found := config.Lint([]string{repo}, config.Project(), config.Overlays())
		require.Len(t, found, 1)
		assert.Contains(t, found[0].Hint, hint)
	}
}

func TestOverlaysOnPublicConfigs(t *testing.T) {
	for trainer, mistakes := range map[string][]string{
		"nanotron": {
			"config_qwen_with_moe.yaml  duplicate-key",
			"config_tiny_llama.yaml lr_decay_steps ends-early",
			"doremi/configs/config_2.8b_llama.yaml lr_decay_steps ends-early",
			"doremi/configs/config_2.8b_llama_with_tuned_weights.yaml lr_decay_steps ends-early",
		},
		"litgpt": {
			"finetune/gemma-2b/full.yaml lr_warmup_steps warmup-too-long",
			"finetune/phi-2/full.yaml lr_warmup_steps warmup-too-long",
		},
	} {
		repo := trainerRepo(t, trainer)
		require.NoError(t, os.CopyFS(repo, os.DirFS(testenv.Data(t, "plain/"+trainer))))
		assert.ElementsMatch(t, mistakes, slices.DeleteFunc(findingsIn(t, repo), debatable.MatchString))
	}
}

// debatable matches the public files for which a warning is fair but not required, such as those whose decay ends half-way.
var debatable = regexp.MustCompile(`^(config_nanoset|config_tiny_llama_with_s3_upload|mup/)`)
