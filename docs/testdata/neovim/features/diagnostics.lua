local editor = require("editor")

local decaying = [[
[lr]
"@schedules" = "decaying.v1"
base_rate = 1e-3
decay = 0.01
]]

return {
  ["follow unsaved text"] = function()
    editor.open("run.toml", decaying)
    editor.replace("0.01", "-1")
    editor.await_diagnostics({ "4 bad-value: decay = -1" })
    editor.equal(vim.diagnostic.severity.ERROR, vim.diagnostic.get(0)[1].severity)
    editor.contains(vim.diagnostic.get(0)[1].message, "lr.decay", "at least 0")
    editor.replace("-1", "1")
    editor.await_diagnostics({})
    editor.equal("decay = 0.01", vim.fn.readfile("run.toml")[4])
  end,

  ["warn of a wasted run, by the project file's length"] = function()
    editor.write(".regimen.toml", 'steps = ["steps"]')
    editor.open("run.toml", [[
steps = 20_000
[lr]
"@schedules" = "warmup_cosine.v1"
max_rate = 3e-4
warmup_steps = 1000
total_steps = 12_000
]])
    editor.await_diagnostics({ "6 ends-early: total_steps = 12_000" })
    editor.equal(vim.diagnostic.severity.WARN, vim.diagnostic.get(0)[1].severity)
  end,

  ["of an heir follow the unsaved text of its base"] = function()
    editor.write("base.toml", "peak = 1e-3")
    local heir = editor.open("run.toml", [[
"@extends" = "base.toml"
lr = { "@schedules" = "constant.v1", rate = "${peak}" }
]])
    editor.open("base.toml", "peak = 1e-3")
    editor.replace("peak", "height")
    editor.await_diagnostics({ '2 dangling-reference: rate = "${peak}"' }, heir)
    editor.replace("height", "peak")
    editor.await_diagnostics({}, heir)
  end,

  ["do not fault a base for what its heir supplies"] = function()
    editor.write("run.toml", '"@extends" = "base.toml"\npeak = 1e-3\nlr.decay = 0.01')
    editor.open("base.toml", [[
[lr]
"@schedules" = "decaying.v1"
base_rate = "${peak}"
t = "soon"
]])
    editor.await_diagnostics({ '4 wrong-type: t = "soon"' })
  end,

  ["go on after a syntax error, with no follow-on errors"] = function()
    editor.open("run.toml", [[
peak = 1e-3e
[lr]
"@schedules" = "decaying.v1"
base_rate = "${peak}"
decay = = 1
t = "soon"
]])
    editor.await_diagnostics({ "1 syntax: 1e-3e", "5 syntax: =", '6 wrong-type: t = "soon"' })
  end,

  ["underline the right text outside ASCII"] = function()
    editor.open("größe 1.toml", [[
# 学習率 🙂
"é学🙂" = { "@schedules" = "decaying.v1", base_rate = "遅い🐢", decay = -1 }
]])
    editor.await_diagnostics({ '2 wrong-type: base_rate = "遅い🐢"', "2 bad-value: decay = -1" })
    editor.replace('"遅い🐢"', "0.1")
    editor.await_diagnostics({ "2 bad-value: decay = -1" })
  end,

  ["leave pyproject.toml alone until it has a block"] = function()
    local pyproject = editor.open("pyproject.toml", [[
[project]
na‸me = "${nothing}"
broken = True
]])
    editor.equal(nil, editor.request("textDocument/hover"))
    editor.equal({}, editor.request("textDocument/definition") or {})

    -- Silence cannot be awaited. Two later rounds of diagnostics show that the server has had its turn.
    editor.open("run.toml", decaying .. "t = true")
    editor.await_diagnostics({ "5 wrong-type: t = true" })
    editor.replace("true", "1")
    editor.await_diagnostics({})
    editor.equal({}, editor.diagnostics(pyproject))
    editor.equal({}, vim.lsp.inlay_hint.get({ bufnr = pyproject }))

    vim.cmd.buffer(pyproject)
    editor.replace("broken = True", 'lr = { "@schedules" = "constant.v1", rate = 1 }')
    editor.await_diagnostics({ '2 dangling-reference: name = "${nothing}"' })
  end,
}
