-- Players who walk at 50 frames a second until a file appears. Prints each frame's number, then a summary.
local isotrace, socket = require "isotrace", require "socket"

local server, url, stop_file, player_count = ...
local agent = isotrace.new({
  server = server, transport = isotrace.socket_transport(url), max_retry_delay_ms = 1000,
  request_timeout_ms = 3600000, on_error = function() end,
})
local sessions = {}
for index = 1, tonumber(player_count) do
  sessions[index] = agent:join({ session = server .. "-" .. index - 1, player = "p" .. index, map = "plain" })
end
io.stdout:setvbuf("line")
local frame, worst_ms = 0, 0
while not io.open(stop_file) do
  local start = socket.gettime()
  frame = frame + 1
  agent:tick(frame)
  for _, session in ipairs(sessions) do session:pos(frame / 30, 1) end
  worst_ms = math.max(worst_ms, (socket.gettime() - start) * 1000)
  print(frame)
  socket.sleep(0.02)
end
local stats = agent:close(100000)
print(('{"frames":%d,"worstMs":%f,"dropped":%d,"retries":%d}'):format(frame, worst_ms, stats.dropped, stats.retries))
