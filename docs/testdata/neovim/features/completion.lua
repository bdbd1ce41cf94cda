local editor = require("editor")

--- Returns a case in which accepting `label` at the cursor makes `line` of the cursor's line.
local function completes(text, label, line)
  return function()
    editor.write("base.toml", 'peak = 1e-3\n[lr]\n"@schedules" = "warmup_cosine.v1"\nmax_rate = "${peak}"')
    editor.write("parts/cosine.toml", "")
    editor.open("run.toml", text)
    editor.completions()
    editor.equal(line, editor.accept(label))
  end
end

local function sorted(list)
  table.sort(list)
  return list
end

local heir = '"@extends" = "base.toml"\n'
local run = '[run]\n"@runs" = "run.v1"\nsteps = 100\nbatch_size = 8\n'

return {
  ["a registry"] = completes(heir .. '[batches]\n"@sam‸', "@samplers", '"@samplers" = '),
  ["a registry between closed quotes"] = completes('"@extends" = "base.toml"\n[other]\n"@sche‸"', "@schedules", '"@schedules"'),
  ["a name"] = completes('"@schedules" = "warmup_c‸"', "warmup_cosine.v1", '"@schedules" = "warmup_cosine.v1"'),
  ["a name in an open string"] = completes('"@schedules" = "dec‸', "decaying.v1", '"@schedules" = "decaying.v1"'),
  ["a parameter"] = completes('"@schedules" = "decaying.v1"\nbase‸', "base_rate", "base_rate = "),
  ["an enum's value"] = completes(run .. 'round = "d‸"', "down", 'round = "down"'),
  ["a key path"] = completes(run .. '[log]\nevery = "${run.bat‸}"', "batch_size", 'every = "${run.batch_size}"'),
  ["a base's key"] = completes(heir .. 'low = "${calc: 0.1 * pe‸}"', "peak", 'low = "${calc: 0.1 * peak}"'),
  ["a function"] = completes(run .. '[log]\nat = "${calc: epo‸}"', "epochs", 'at = "${calc: epochs}"'),
  ["a file"] = completes('"@extends" = "ba‸"', "base.toml", '"@extends" = "base.toml"'),
  ["a file in a folder"] = completes('"@extends" = "parts/‸"', "cosine.toml", '"@extends" = "parts/cosine.toml"'),
  ["after a syntax error"] = completes(heir .. "broken = = 1\n[lr]\ntot‸", "total_steps", "total_steps = "),

  ["after text outside ASCII"] = completes(
    '"é学🙂" = { "@schedules" = "deca‸", decay = 0.1 }',
    "decaying.v1",
    '"é学🙂" = { "@schedules" = "decaying.v1", decay = 0.1 }'
  ),

  ["only the names of the registry"] = function()
    editor.open("run.toml", '"@microbatches" = "‸"')
    editor.equal({ "constant.v1", "rampup.v1", "stepwise.v1" }, sorted(editor.completions()))
  end,

  ["only the parameters that a block lacks"] = function()
    editor.open("run.toml", '[lr]\n"@schedules" = "decaying.v1"\n‸\ndecay = 0.01')
    editor.equal({ "@extends", "base_rate", "t" }, sorted(editor.completions()))
  end,

  ["the parameters of a block whose name is inherited"] = function()
    editor.write("base.toml", '[lr]\n"@schedules" = "decaying.v1"')
    editor.open("run.toml", heir .. "[lr]\ndecay = 0.01\n‸")
    editor.equal({ "@extends", "base_rate", "t" }, sorted(editor.completions()))
  end,
}
