package serve

import (
	"encoding/json"

	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/state"
	"github.com/regimen/regimen/schedules"
)

// This file keeps the values of variables out of messages, and serves a copy some of whose variables have changed.

// refuseChanged returns an error if the value at a key path, without those at other paths, awaits a variable.
func (c *loaded) refuseChanged(path string, ignored ...string) error {
	if !c.hasChangedEnv {
		return nil
	}
	done := map[*export.Value]bool{}
	for _, path := range ignored {
		v, _ := c.checked.Meaning(path) // The caller reports a wrong path.
		done[v] = true
	}
	var search func(v *export.Value) error
	search = func(v *export.Value) error {
		if v == nil || done[v] {
			return nil
		}
		done[v] = true
		if awaited := v.Node.Awaited(); awaited != nil && awaited.Block.IsChangedVariable() {
			return c.checked.ErrorOf(bind.NeedsData(v.Node, awaited.Block))
		}
		for _, item := range v.Items {
			if err := search(item); err != nil {
				return err
			}
		}
		return nil
	}
	v, _ := c.checked.Meaning(path)
	return search(v)
}

// changedSchedules returns the schedules that await a variable. They cannot be built, so their state is unknown.
func (c *loaded) changedSchedules() (blocks []*bind.Block) {
	for _, block := range c.checked.Blocks() {
		if block.Awaits.IsChangedVariable() && block.Node.Get("@"+schedules.Registry.Name()) != nil {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// withoutChangedSchedules returns a saved state without the entries of [loaded.changedSchedules].
func (c *loaded) withoutChangedSchedules(saved string) string {
	var members, blocks map[string]json.RawMessage
	var attached map[string]map[string]json.RawMessage
	lacking := c.changedSchedules()
	if len(lacking) == 0 || json.Unmarshal([]byte(saved), &members) != nil ||
		json.Unmarshal(members["blocks"], &blocks) != nil || json.Unmarshal(members["attached"], &attached) != nil {
		return saved // Restoring explains what is wrong with a state.
	}
	for _, block := range lacking {
		delete(blocks, state.NameOf(block))
		delete(attached[scoresName], block.Node.Path())
	}
	// What was read as JSON can be written as JSON.
	members["blocks"], _ = json.Marshal(blocks)
	members["attached"], _ = json.Marshal(attached)
	rest, _ := json.Marshal(members)
	return string(rest)
}
