local editor = require("editor")

local function hover_in(text)
  editor.open("run.toml", text)
  return editor.hover()
end

return {
  ["a component"] = function()
    editor.contains(hover_in('"@schedules" = "warmup_‸cosine.v1"'), "half a cosine wave down")
  end,

  ["a parameter"] = function()
    local text = hover_in('"@schedules" = "warmup_cosine.v1"\nmin_‸rate = 1e-5')
    editor.contains(text, "The value at the end", "float", "default", "0.0", "at least 0")
  end,

  ["a parameter of an inherited block, after a syntax error"] = function()
    editor.write("base.toml", '[lr]\n"@schedules" = "decaying.v1"')
    editor.contains(hover_in('"@extends" = "base.toml"\nbroken = = 1\n[lr]\nde‸cay = 0.1'), "How fast it falls")
  end,

  ["a reference, after text outside ASCII"] = function()
    editor.write("base.toml", "seed = 1\nwidth = 768")
    local text = hover_in('"@extends" = "base.toml"\nname = "é学🙂🙂🙂🙂🙂🙂 ${wid‸th} ${seed}"')
    editor.contains(text, "768", "base.toml:2")
  end,

  ["never a variable's value"] = function()
    editor.write("base.toml", 'token = "${env:TOKEN}"\nlogin = { url = "db://${token}" }')
    for index, reference in ipairs({ "${env:TO‸KEN}", "${to‸ken}", "${login.u‸rl}", "${log‸in}" }) do
      editor.open(index .. ".toml", ('"@extends" = "base.toml"\ncopy = "%s"'):format(reference))
      editor.lacks(editor.hover(), vim.env.TOKEN)
    end
  end,
}
