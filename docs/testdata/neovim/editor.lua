-- What a user does in Neovim and sees there, for the cases to build on.
--
-- In a text that is given to `open`, the mark ‸ stands for the cursor. A case names any other
-- place by the text that is there, so it never counts columns in the way that the server does.

local M = {}

local cursor_mark = "‸"
-- Only a case that fails waits this long.
local patience_seconds = 60

-- Waiting and comparing

local function let_neovim_work()
  local case = coroutine.running()
  vim.defer_fn(function()
    assert(coroutine.resume(case))
  end, 5)
  coroutine.yield()
end

function M.equal(expected, actual)
  if not vim.deep_equal(expected, actual) then
    error(("expected %s, but got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

function M.contains(text, ...)
  for _, part in ipairs({ ... }) do
    assert(text:find(part, 1, true), ("%q lacks %q"):format(text, part))
  end
end

function M.lacks(text, part)
  assert(not text:find(part, 1, true), ("%q has %q"):format(text, part))
end

--- Waits until `observe` returns the expected value.
function M.await_equal(expected, observe)
  local deadline = os.time() + patience_seconds
  while not vim.deep_equal(expected, observe()) and os.time() < deadline do
    let_neovim_work()
  end
  M.equal(expected, observe())
end

--- Waits until `observe` returns anything but nil or false, and returns that.
local function await(what, observe)
  local deadline = os.time() + patience_seconds
  while not observe() do
    assert(os.time() < deadline, "gave up waiting for " .. what)
    let_neovim_work()
  end
  return observe()
end

-- Files and buffers

--- Returns the lines of a text without the mark, and the position of the mark.
local function parse(text)
  local lines = vim.split(text:gsub("\n$", ""), "\n")
  for row, line in ipairs(lines) do
    local before, after = line:match("^(.*)" .. cursor_mark .. "(.*)$")
    if before then
      lines[row] = before .. after
      return lines, { row, #before }
    end
  end
  return lines, { 1, 0 }
end

local function place_cursor(position)
  vim.wo.virtualedit = "onemore" -- The mark may be at the end of a line.
  vim.api.nvim_win_set_cursor(0, position)
end

local function client()
  return vim.lsp.get_clients({ name = "regimen", bufnr = 0 })[1]
end

--- Writes a file to the disk.
function M.write(name, text)
  vim.fn.mkdir(vim.fs.dirname(name), "p")
  vim.fn.writefile((parse(text)), name)
end

--- Writes a file and edits it. Returns its buffer once the server has attached.
function M.open(name, text)
  M.write(name, text)
  vim.cmd.edit(vim.fn.fnameescape(name))
  place_cursor(select(2, parse(text)))
  M.equal(vim.env.ENCODING, await("the server", client).offset_encoding)
  return vim.api.nvim_get_current_buf()
end

--- Replaces the first `old` in the buffer, without saving.
function M.replace(old, new)
  for row, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    local first, last = line:find(old, 1, true)
    if first then
      return vim.api.nvim_buf_set_text(0, row - 1, first - 1, row - 1, last, vim.split(new, "\n"))
    end
  end
  error("the buffer lacks " .. old)
end

--- Returns the text of the buffer.
function M.text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n") .. "\n"
end

function M.leave_insert_mode()
  vim.api.nvim_input("<Esc>")
  M.await_equal("n", vim.fn.mode)
end

local function file_name(buffer)
  return vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":.")
end

local function rest_of_line(buffer, row, column)
  return vim.api.nvim_buf_get_text(buffer, row - 1, column, row - 1, -1, {})[1]
end

-- The features

local function by_position(a, b)
  return a.lnum < b.lnum or (a.lnum == b.lnum and a.col < b.col)
end

--- Returns each diagnostic of a buffer as "LINE CODE: UNDERLINED TEXT".
function M.diagnostics(buffer)
  local found = vim.diagnostic.get(buffer or 0)
  table.sort(found, by_position)
  return vim.tbl_map(function(d)
    local underlined = vim.api.nvim_buf_get_text(d.bufnr, d.lnum, d.col, d.end_lnum, d.end_col, {})
    return ("%d %s: %s"):format(d.lnum + 1, d.code, table.concat(underlined, "\n"))
  end, found)
end

function M.await_diagnostics(expected, buffer)
  M.await_equal(expected, function()
    return M.diagnostics(buffer)
  end)
end

--- Sends a request about the cursor's position, and returns the server's answer.
function M.request(method)
  local params = vim.lsp.util.make_position_params(0, client().offset_encoding)
  local response = assert(client():request_sync(method, params, patience_seconds * 1000, 0))
  M.equal(nil, response.err)
  return response.result
end

local function menu_labels()
  return vim.tbl_map(function(item)
    return item.abbr
  end, vim.fn.complete_info({ "items" }).items)
end

--- Opens the menu of completions at the cursor, and returns the labels in it.
function M.completions()
  vim.api.nvim_input("i<C-x><C-o>")
  M.await_equal(1, vim.fn.pumvisible)
  return menu_labels()
end

--- Accepts the completion with this label from the open menu, and returns the line that results.
function M.accept(label)
  local labels = menu_labels()
  local rank = vim.fn.index(labels, label) + 1
  assert(rank > 0, ("the menu lacks %s: %s"):format(label, vim.inspect(labels)))
  vim.api.nvim_input(("<C-n>"):rep(rank) .. "<C-y>")
  M.await_equal(0, vim.fn.pumvisible)
  M.leave_insert_mode()
  return vim.api.nvim_get_current_line()
end

--- Returns the text of the window that hovering opens.
function M.hover()
  -- Neovim may notice only later that `open` moved the cursor, which would close the window.
  vim.lsp.buf.hover({ close_events = {} })
  local window = await("the hover", function()
    return vim.b.lsp_floating_preview
  end)
  local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
  vim.api.nvim_win_close(window, true)
  return table.concat(lines, "\n")
end

--- Returns the cursor's place as "FILE:LINE: REST OF THE LINE".
local function cursor_place()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  return ("%s:%d: %s"):format(file_name(0), row, rest_of_line(0, row, column))
end

--- Jumps to the definition, and returns the place in the form of `cursor_place`.
function M.definition()
  local start = cursor_place()
  vim.lsp.buf.definition()
  await("the jump", function()
    return cursor_place() ~= start
  end)
  return cursor_place()
end

--- Returns the uses of the key at the cursor, sorted, as "FILE:LINE: MARKED TEXT".
function M.references()
  local items
  vim.lsp.buf.references({ includeDeclaration = false }, {
    on_list = function(list)
      items = list.items
    end,
  })
  await("the references", function()
    return items
  end)
  local uses = vim.tbl_map(function(item)
    local name = vim.fn.fnamemodify(item.filename, ":.")
    return ("%s:%d: %s"):format(name, item.lnum, item.text:sub(item.col, item.end_col - 1))
  end, items)
  table.sort(uses)
  return uses
end

local function label_of(hint)
  if type(hint.label) == "string" then
    return hint.label
  end
  return table.concat(vim.tbl_map(function(part)
    return part.value
  end, hint.label))
end

--- Returns each inlay hint as "LINE UP TO THE HINT«LABEL»".
function M.inlay_hints()
  return vim.tbl_map(function(shown)
    -- Neovim has converted the position to bytes by now.
    local position = shown.inlay_hint.position
    local line = vim.fn.getline(position.line + 1)
    return ("%s«%s»"):format(line:sub(1, position.character), label_of(shown.inlay_hint))
  end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
end

--- Applies the one quick fix that is offered at the cursor, once there is a diagnostic to fix.
function M.quick_fix()
  await("a diagnostic", function()
    return #vim.diagnostic.get(0) > 0
  end)
  local before = M.text()
  vim.lsp.buf.code_action({ context = { only = { "quickfix" } }, apply = true })
  await("the edit", function()
    return M.text() ~= before
  end)
end

-- Neovim would wait for a key here, and nobody is there to press one.
vim.ui.select = function(choices)
  error("Neovim asks for a choice among " .. vim.inspect(choices))
end

return M
