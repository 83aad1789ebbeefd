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

--- Wall time, less what Linux says that the process spent waiting for a free core.
local function own_ms()
  local file = io.open("/proc/self/schedstat")
  local waited_ns = file and file:read("*a"):match("%d+ (%d+)") or 0
  if file then file:close() end
  return socket.gettime() * 1000 - waited_ns / 1e6
end

io.stdout:setvbuf("line")
local frame, worst_ms, worst_cpu_ms = 0, 0, 0
while not io.open(stop_file) do
  local start, cpu_start = own_ms(), os.clock()
  frame = frame + 1
  agent:tick(frame)
  for _, session in ipairs(sessions) do session:pos(frame / 30, 1) end
  worst_cpu_ms = math.max(worst_cpu_ms, (os.clock() - cpu_start) * 1000)
  worst_ms = math.max(worst_ms, own_ms() - start)
  print(frame)
  socket.sleep(0.02)
end
local stats = agent:close(100000)
local summary = '{"frames":%d,"worstMs":%.1f,"worstCpuMs":%.1f,"dropped":%d,"retries":%d}'
print(summary:format(frame, worst_ms, worst_cpu_ms, stats.dropped, stats.retries))
