-- A stand-in for skynet's HTTP client: a real request, from a coroutine that yields first.
local http, ltn12, skynet = require "socket.http", require "ltn12", require "skynet"

local function request(method, host, path, answer_headers, headers, body)
  skynet.sleep(1)
  local pieces, sent_headers = {}, { ["Content-Length"] = #body }
  for name, value in pairs(headers) do sent_headers[name] = value end
  local _, status, received = assert(http.request({
    method = method, url = host .. path, headers = sent_headers,
    source = ltn12.source.string(body), sink = ltn12.sink.table(pieces),
  }))
  for name, value in pairs(received) do answer_headers[name] = value end
  return status, table.concat(pieces)
end

return { request = request }
