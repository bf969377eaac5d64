-- Starts `solassay lsp` for Solidity files. For Neovim 0.7 and later.
local command = vim.g.solassay_command or { 'solassay', 'lsp' }
local clients = {}

local function root_of(file)
  local folder = vim.fn.fnamemodify(file, ':p:h')
  while folder ~= vim.fn.fnamemodify(folder, ':h') do
    for _, name in ipairs(vim.fn.isdirectory(folder) == 1 and vim.fn.readdir(folder) or {}) do
      if name == 'foundry.toml' or name == '.git' or name:match('^hardhat%.config%.') or name == 'solassay.toml' then
        return folder
      end
    end
    folder = vim.fn.fnamemodify(folder, ':h')
  end
end

local function show_gas(_, buffer)
  if vim.lsp.codelens.enable then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  local function refresh()
    vim.api.nvim_buf_call(buffer, function() vim.lsp.codelens.refresh({ bufnr = buffer }) end)
  end
  vim.api.nvim_create_autocmd({ 'BufEnter', 'InsertLeave', 'TextChanged' }, { buffer = buffer, callback = refresh })
  vim.schedule(refresh)
end

vim.api.nvim_create_autocmd('FileType', {
  pattern = 'solidity',
  callback = function()
    local root = root_of(vim.api.nvim_buf_get_name(0))
    local config = { name = 'solassay', cmd = command, root_dir = root, on_attach = show_gas }
    if vim.lsp.start then
      vim.lsp.start(config)
    else
      clients[root or ''] = clients[root or ''] or vim.lsp.start_client(config)
      vim.lsp.buf_attach_client(0, clients[root or ''])
    end
  end,
})
