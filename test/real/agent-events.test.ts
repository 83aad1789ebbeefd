// A real Colyseus room and every Lua interpreter deliver exact events. These are quick, so `npm test` has them too.
import '../lib/agent/colyseus.test';
import '../lib/agent/golden.test';
