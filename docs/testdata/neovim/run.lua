-- Runs the cases of one feature in Neovim, and exits with the number that failed.
--
-- FEATURE names the file, which returns its cases as functions by name. ENCODING is the only position
-- encoding that Neovim offers to the server. Each case gets an empty checkout and a server of its own.

package.path = vim.fs.dirname(debug.getinfo(1, "S").source:sub(2)) .. "/?.lua;" .. package.path
local editor = require("editor")

vim.o.swapfile = false
vim.o.showmode = false
vim.opt.shortmess:append("c")
vim.o.completeopt = "menuone,noselect"
vim.lsp.config("*", { capabilities = { general = { positionEncodings = { vim.env.ENCODING } } } })

local function enter_new_checkout()
  local folder = vim.fn.tempname()
  vim.fn.mkdir(folder .. "/.git", "p")
  vim.fn.chdir(folder)
end

local function clean_up()
  editor.leave_insert_mode()
  vim.cmd("silent %bwipeout!")
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
  end
  editor.await_equal({}, vim.lsp.get_clients)
end

local function run_cases()
  local cases = dofile(vim.env.FEATURE)
  assert(next(cases), "the file has no cases")
  local failures = 0
  for name, case in vim.spairs(cases) do
    enter_new_checkout()
    local passed, failure = xpcall(case, debug.traceback)
    if not passed then
      failures = failures + 1
      io.stdout:write(("\nFAIL: %s: %s\n"):format(name, failure))
    end
    clean_up()
  end
  return failures
end

-- The cases run in a coroutine, so that Neovim handles keys and messages whenever one of them waits.
vim.schedule(coroutine.wrap(function()
  local finished, result = xpcall(run_cases, debug.traceback)
  if not finished then
    io.stdout:write(result, "\n")
  end
  vim.cmd.cquit({ count = finished and result or 1 })
end))
