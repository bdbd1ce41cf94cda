local editor = require("editor")

local function write_bases()
  editor.write("bases/first.toml", "[model]\nwidth = 512\nlayers = 6")
  editor.write("bases/second.toml", '"@extends" = "first.toml"\n\n[model]\nwidth = 768')
end

local heir = '"@extends" = "bases/second.toml"\n'

--- Returns a case in which the definition of what is at the cursor is at `place`.
local function leads(text, place)
  return function()
    write_bases()
    editor.open("run.toml", text)
    editor.equal(place, editor.definition())
  end
end

return {
  ["to the file that set a key last"] = leads(heir .. 'a = "${model.wi‸dth}"', "bases/second.toml:4: width = 768"),
  ["to a base's base"] = leads(heir .. 'a = "${calc: 2 * model.lay‸ers}"', "bases/first.toml:3: layers = 6"),
  ["to the same file"] = leads(heir .. 'a = "${model.wi‸dth}"\n[model]\nwidth = 1', "run.toml:4: width = 1"),
  ["from @extends"] = leads('"@extends" = "bases/fi‸rst.toml"', "bases/first.toml:1: [model]"),

  ["through text outside ASCII"] = leads(
    heir .. 'a = "é学🙂🙂🙂🙂 ${b.n‸ame}"\nb = { "é学🙂" = 1, name = "x" }',
    'run.toml:3: name = "x" }'
  ),

  ["from a key to its uses"] = function()
    editor.write("base.toml", 'half = "${calc: width // 2}"')
    editor.open("run.toml", [[
"@extends" = "base.toml"
wid‸th = 768
name = "é学🙂 ${width}"
other = { width = 1, copy = "${.width}" }
]])
    editor.equal({ "base.toml:1: width", "run.toml:3: width" }, editor.references())
  end,

  ["from a base's key to its uses in an heir"] = function()
    editor.write("run.toml", '"@extends" = "base.toml"\ncopy = "${width}"')
    editor.open("base.toml", "wid‸th = 768")
    editor.equal({ "run.toml:2: width" }, editor.references())
  end,
}
