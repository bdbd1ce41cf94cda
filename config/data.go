package config

import "context"

// WithData returns the config with its data read, as far as its values depend on that. The length of a sampled.v1 run
// does. The result's [Config.Lint], [Config.TOML] and [Config.JSON] know those values, and its fingerprint is unchanged.
// [Config.Resolve] reads the data by itself, so only a program that resolves several times, or has sizes to give, needs this.
//
// Sizes has a samplers.Dataset for each block of given.v1, by its key path. It replaces what an earlier call gave.
// Building a value that needs sizes which were not given is an error that wraps [registry.ErrNeedsData].
func (c *Config) WithData(ctx context.Context, sizes map[string]any) (*Config, error) {
	checked := c.engine.WithoutData().Check().WithData(ctx, sizes)
	if err := c.errorOf(checked.Errors()); err != nil {
		return nil, err
	}
	return &Config{engine: checked.Config()}, nil
}
