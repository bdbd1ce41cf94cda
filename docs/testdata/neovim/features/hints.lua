local editor = require("editor")

local heir = '"@extends" = "base.toml"\n'

return {
  ["show references and calc, and follow unsaved text"] = function()
    editor.write("base.toml", "width = 768")
    editor.open("run.toml", heir .. '"é学🙂" = "${width}" # 🐢\nheads = "${calc: width // 64}"')
    editor.await_equal({ '"é学🙂" = "${width}"«= 768»', 'heads = "${calc: width // 64}"«= 12»' }, editor.inlay_hints)
    editor.replace("64", "128")
    editor.await_equal({ '"é学🙂" = "${width}"«= 768»', 'heads = "${calc: width // 128}"«= 6»' }, editor.inlay_hints)
  end,

  ["follow the unsaved text of a base"] = function()
    local base = editor.open("base.toml", "width = 768")
    vim.cmd.split()
    editor.open("run.toml", heir .. 'copy = "${width}"')
    editor.await_equal({ 'copy = "${width}"«= 768»' }, editor.inlay_hints)
    vim.api.nvim_buf_set_lines(base, 0, -1, true, { "width = 512" })
    editor.await_equal({ 'copy = "${width}"«= 512»' }, editor.inlay_hints)
  end,

  ["never show a variable's value"] = function()
    editor.write("base.toml", "width = 768")
    editor.open("run.toml", heir .. 'token = "${env:TOKEN}"\nurl = "db://${token}"\ncopy = "${width}"')
    editor.await_equal('copy = "${width}"«= 768»', function()
      return table.remove(editor.inlay_hints())
    end)
    editor.lacks(vim.inspect(vim.lsp.inlay_hint.get({ bufnr = 0 })), vim.env.TOKEN)
  end,
}
