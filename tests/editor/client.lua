-- Neovim as a user's editor. Each line of input names a function below and its arguments
-- in JSON, and is answered with one line.
local PATIENCE = 30000
local commands, published = {}, {}
local client, exit_status

local function buffer(path)
  return vim.fn.bufnr(path)
end

local function await(condition)
  assert(vim.wait(PATIENCE, condition, 5), "it never happened")
end

local function ask(path, method, params)
  params.textDocument = { uri = vim.uri_from_bufnr(buffer(path)) }
  local answer = assert(client:request_sync(method, params, PATIENCE, buffer(path)))
  assert(not answer.err, vim.inspect(answer.err))
  return answer.result
end

local function note_diagnostics(err, result, context)
  table.insert(published[vim.uri_to_fname(result.uri)], result.version or -1)
  vim.lsp.diagnostic.on_publish_diagnostics(err, result, context)
end

function commands.start(command, encoding, watches_files)
  local id = vim.lsp.start({
    cmd = command,
    handlers = { ["textDocument/publishDiagnostics"] = note_diagnostics },
    on_exit = function(status) exit_status = status end,
    flags = { debounce_text_changes = 0 },
    capabilities = {
      general = { positionEncodings = { encoding } },
      workspace = { didChangeWatchedFiles = { dynamicRegistration = watches_files } },
    },
  }, { attach = false })
  client = vim.lsp.get_client_by_id(id)
  await(function() return client.initialized end)
end

function commands.stop()
  client:stop()
  await(function() return exit_status ~= nil end)
  return exit_status
end

function commands.open(path)
  published[path] = {}
  vim.cmd.edit(vim.fn.fnameescape(path))
  vim.lsp.buf_attach_client(0, client.id)
end

function commands.close(path)
  vim.api.nvim_buf_delete(buffer(path), { force = true })
end

function commands.type(path, lines)
  vim.api.nvim_buf_set_lines(buffer(path), 0, -1, false, lines)
end

function commands.lines(path)
  return vim.api.nvim_buf_get_lines(buffer(path), 0, -1, false)
end

function commands.publications(path)
  return #published[path]
end

function commands.tell_of_change(path)
  local change = { uri = vim.uri_from_fname(path), type = 2 }
  client:notify("workspace/didChangeWatchedFiles", { changes = { change } })
end

-- This waits until more than `seen` have been published, the last for the present text.
function commands.diagnostics(path, seen)
  local versions, shown = published[path], {}
  await(function()
    return #versions > seen and versions[#versions] == vim.lsp.util.buf_versions[buffer(path)]
  end)
  for _, each in ipairs(vim.diagnostic.get(buffer(path))) do
    local line = commands.lines(path)[each.lnum + 1]
    table.insert(shown, {
      line = each.lnum + 1,
      under = line:sub(each.col + 1, each.end_col),
      message = each.message,
      severity = vim.diagnostic.severity[each.severity],
      related = each.user_data.lsp.relatedInformation,
    })
  end
  return { #versions, shown }
end

function commands.at(path, method, line, byte)
  local text = commands.lines(path)[line + 1]
  local character = vim.str_utfindex(text, client.offset_encoding, byte)
  return ask(path, method, { position = { line = line, character = character } })
end

function commands.apply(path, edits)
  vim.lsp.util.apply_text_edits(edits, buffer(path), client.offset_encoding)
end

function commands.fix_all(path)
  local diagnostics = vim.lsp.diagnostic.from(vim.diagnostic.get(buffer(path)))
  local start, edits = { line = 0, character = 0 }, {}
  local params = { range = { start = start, ["end"] = start }, context = { diagnostics = diagnostics } }
  for _, action in ipairs(ask(path, "textDocument/codeAction", params)) do
    vim.list_extend(edits, action.edit.changes[vim.uri_from_bufnr(buffer(path))])
  end
  commands.apply(path, edits)
end

function commands.format(path)
  vim.lsp.buf.format({ bufnr = buffer(path), timeout_ms = PATIENCE })
end

for line in io.lines() do
  local call = vim.json.decode(line)
  local ok, result = pcall(commands[call[1]], unpack(call, 2))
  io.stdout:write(vim.json.encode({ ok, result == nil and vim.NIL or result }), "\n")
  io.stdout:flush()
end
