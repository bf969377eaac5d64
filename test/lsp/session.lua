-- Drives Neovim as a user would, and writes what it saw to $REPORT.
local seen = {}

local function wait_for(what, condition)
  assert(vim.wait(100000, condition, 20), 'waited in vain for ' .. what)
end

local function diagnostic(pattern)
  for _, found in ipairs(vim.diagnostic.get(0)) do
    if (found.code .. ' ' .. found.message):match(pattern) then return found end
  end
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
end

local function take_action(found, title)
  local before = text()
  vim.ui.select = function(items, options, choose)
    for _, item in ipairs(items) do
      if options.format_item(item):match(title) then return choose(item) end
    end
  end
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  vim.lsp.buf.code_action()
  wait_for(title, function() return text() ~= before end)
end

local function session()
  vim.cmd('edit src/Vault.sol')
  wait_for('a finding', function() return diagnostic('^reentrancy') end)
  local found = diagnostic('^reentrancy')
  seen.marked = vim.api.nvim_buf_get_lines(0, found.lnum, found.lnum + 1, true)[1]:sub(found.col + 1, found.end_col)

  wait_for('lenses', function()
    for _, namespace in pairs(vim.api.nvim_get_namespaces()) do
      local marks = vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })
      seen.lens = seen.lens or vim.inspect(marks):match('about [%d,]+ gas')
    end
    return seen.lens or #vim.lsp.codelens.get(0) > 0
  end)
  seen.lens = seen.lens or vim.inspect(vim.lsp.codelens.get(0)):match('about [%d,]+ gas')

  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  vim.lsp.buf.hover()
  wait_for('hover', function() return #vim.api.nvim_list_wins() > 1 end)
  seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.api.nvim_list_wins()[2]), 0, 1, true)[1]

  vim.cmd('normal! 3Gofunction half(uint a) external { if (a >')
  wait_for('a syntax error', function() return diagnostic('^syntax') end)
  seen.moved = diagnostic('^reentrancy').lnum - found.lnum
  vim.cmd('normal! 4Gdd')
  wait_for('no syntax error', function() return not diagnostic('^syntax') end)

  take_action(diagnostic('^reentrancy'), 'Suppress reentrancy here')
  wait_for('the finding to go', function() return not diagnostic('^reentrancy') end)
  seen.suppressed = text()

  vim.cmd('hide edit src/Tally.sol')
  wait_for('a gas finding', function() return diagnostic('total') end)
  take_action(diagnostic('total'), 'Verify and apply')
  wait_for('the gas finding to go', function() return not diagnostic('total') end)
  seen.rewritten = text()
end

local _, failure = pcall(session)
seen.failure = failure
vim.fn.writefile({ vim.fn.json_encode(seen) }, vim.env.REPORT)
vim.cmd('qall!')
