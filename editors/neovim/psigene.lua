vim.filetype.add({ extension = { bind = "pedit", pedit = "pedit" } })
vim.api.nvim_create_autocmd("FileType", {
  pattern = "pedit",
  command = [[setlocal commentstring=#\ %s expandtab shiftwidth=4]],
})
vim.lsp.config("psigene", {
  cmd = { "psigene", "lsp" },
  filetypes = { "pedit", "toml" },
  root_markers = { "pyproject.toml" },
})
vim.lsp.enable("psigene")
