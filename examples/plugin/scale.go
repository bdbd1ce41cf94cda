package acme

import "github.com/regimen/regimen/registry"

// scaleParams are the arguments of acme.scale.
type scaleParams struct {
	Rate  float64 `toml:"rate" validate:"gt=0" doc:"The rate that was tuned at a width of 256."`
	Width int64   `toml:"width" validate:"gte=1" doc:"The width of the model."`
}

func init() {
	registry.RegisterFunction("acme.scale", "A rate for a model of another width.",
		func(p scaleParams) (float64, error) { return p.Rate * 256 / float64(p.Width), nil },
		registry.Example("acme.scale(1e-3, width=512)"))
}
