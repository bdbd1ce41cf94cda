local editor = require("editor")

--- Returns a case in which the quick fix at the cursor changes `old` to `new`, and leaves no diagnostic.
local function fixes(text, old, new)
  return function()
    editor.open("run.toml", text)
    local expected = editor.text():gsub(vim.pesc(old), new)
    editor.quick_fix()
    editor.equal(expected, editor.text())
    editor.await_diagnostics({})
  end
end

local decaying = '[lr]\n"@schedules" = "decaying.v1"\ndecay = 0.01\n'

return {
  ["a misspelt key"] = fixes(decaying .. "base_‸rte = 1e-3 # This stays.", "base_rte", "base_rate"),
  ["a misspelt name"] = fixes('"@schedules" = "con‸stnt.v1"\nrate = 1', "constnt", "constant"),
  ["a misspelt registry"] = fixes('"@sched‸ule" = "constant.v1"\nrate = 1', "@schedule", "@schedules"),
  ["a misspelt reference"] = fixes("peak = 1\n" .. decaying .. 'base_rate = "${pe‸ek}"', "peek", "peak"),
  ["needless quotes"] = fixes(decaying .. 'base_rate = "1e‸-3"', '"1e-3"', "1e-3"),
  ["Python's True"] = fixes("amp = Tr‸ue\n" .. decaying .. "base_rate = 1e-3", "True", "true"),

  ["a wrong length"] = fixes([[
run = { "@runs" = "run.v1", steps = 20_000, batch_size = 8 }
[lr]
"@schedules" = "warmup_cosine.v1"
max_rate = 3e-4
warmup_steps = 1000
total_steps = 12‸_000
]], "12_000", "20000"),

  ["text outside ASCII"] = fixes(
    '"é学🙂" = { "@schedules" = "decaying.v1", decay = 0.01, base_‸rte = 1e-3 } # 🐢',
    "base_rte",
    "base_rate"
  ),

  ["a missing parameter"] = fixes(
    '[lr]\n"@sched‸ules" = "decaying.v1"\ndecay = 0.01 # This stays.\n\n[other]\nseed = 1',
    "# This stays.\n",
    "# This stays.\nbase_rate = 0.001\n"
  ),
}
