package schedules

import (
	"github.com/regimen/regimen/internal/numeric/pymath"
	"github.com/regimen/regimen/internal/state/statejson"
)

// cutSizes is the part of a plateau's state that says how large its cuts were. It lets
// past cuts keep their size when the state is restored into a plateau with another factor.
type cutSizes struct {
	// Factor is that of the cuts after the earlier ones. A state that lacks it is taken to have the present factor.
	Factor *float64 `json:"factor,omitzero"`
	// EarlierCuts is how many cuts were made before the factor last changed, and EarlierScale is their product.
	EarlierCuts  int64           `json:"earlier_cuts,omitzero"`
	EarlierScale statejson.Float `json:"earlier_scale,omitzero"`
}

// valid reports whether the sizes can be those of so many cuts.
func (c cutSizes) valid(cuts int64) bool {
	if c.Factor == nil {
		return c == cutSizes{}
	}
	return *c.Factor >= 0 && c.EarlierScale >= 0 && c.EarlierCuts >= 0 && c.EarlierCuts <= cuts
}

// scale returns the product of all cuts. The base is that of c.Factor.
func (c cutSizes) scale(base pymath.Base, cuts int64) float64 {
	latest := base.Pow(float64(cuts - c.EarlierCuts))
	if c.EarlierCuts == 0 {
		return latest
	}
	return float64(c.EarlierScale) * latest
}

// adoptFactor fits saved sizes to a plateau that has made so many cuts, and makes further ones by factor.
// It reports false, and changes nothing, if the sizes cannot be those of so many cuts.
func (c *cutSizes) adoptFactor(factor float64, cuts int64) bool {
	if !c.valid(cuts) {
		return false
	}
	if c.Factor != nil && *c.Factor != factor && cuts > 0 {
		c.EarlierScale = statejson.Float(c.scale(pymath.NewBase(*c.Factor), cuts))
		c.EarlierCuts = cuts
	}
	c.Factor = &factor
	return true
}
