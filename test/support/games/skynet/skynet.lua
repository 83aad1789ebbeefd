-- A stand-in for the part of skynet that the manual uses: coroutines that take turns, and sleep by yielding.
local socket = require "socket"
local skynet, ready = { time = socket.gettime }, {}

function skynet.fork(work)
  ready[#ready + 1] = coroutine.create(work)
end

function skynet.sleep(hundredths)
  local wake_at = socket.gettime() + hundredths / 100
  repeat coroutine.yield() until socket.gettime() >= wake_at
end

function skynet.start(work)
  skynet.fork(work)
  while #ready > 0 do
    local running = table.remove(ready, 1)
    assert(coroutine.resume(running))
    if coroutine.status(running) ~= "dead" then ready[#ready + 1] = running end
  end
end

return skynet
