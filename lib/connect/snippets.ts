/** The shortest way to connect from each kind of server. The page and the manual show these, and tests run them. */

export interface Snippet {
  label: string;
  /** What to do before the code. */
  setUp: string;
  command?: string;
  code: string;
}

export type SnippetId = 'node' | 'lua' | 'luanti' | 'http' | 'log';

/** With `needsToken`, each takes the token from `ISOTRACE_TOKEN`, or shows where it goes. */
export function connectSnippets(url: string, needsToken = false): Record<SnippetId, Snippet> {
  const withToken = (text: string): string => (needsToken ? text : '');
  return {
    node: {
      label: 'Node',
      setUp:
        'Install the agent, which has no dependencies, from the folder that Isotrace is in. Then call it from your game.',
      command: 'npm install --install-links path/to/isotrace/dist/isotrace-agent',
      code: `import { createAgent } from 'isotrace-agent';

const agent = createAgent({ server: 'world-1', tickRate: 20, url: '${url}'${withToken(', token: process.env.ISOTRACE_TOKEN')} });
const session = agent.join({ player: 'p1', map: 'town', speed: 4 }); // a player enters
agent.tick(1); // on every frame,
session.pos(10, 20); // then each player's position, in tiles
session.claim(13, 20); // a client says where it is
session.correction({ from: [13, 20], to: [10, 20] }); // the server pulls it back
session.leave();
await agent.close(); // the server stops`,
    },
    lua: {
      label: 'Lua',
      setUp: 'Copy dist/lua/isotrace.lua from your Isotrace folder into the game. This transport needs LuaSocket.',
      code: `local isotrace = require "isotrace"

local transport = isotrace.socket_transport("${url}")
local agent = isotrace.new({ server = "world-1", tick_rate = 20, transport = transport${withToken(', token = os.getenv("ISOTRACE_TOKEN")')} })
local session = agent:join({ player = "p1", map = "town", speed = 4 }) -- a player enters
agent:tick(1) -- on every frame,
session:pos(10, 20) -- then each player's position, in tiles
session:claim(13, 20) -- a client says where it is
session:correction({ from = { 13, 20 }, to = { 10, 20 } }) -- the server pulls it back
session:leave()
agent:close() -- the server stops`,
    },
    luanti: {
      label: 'Luanti',
      setUp:
        "Copy dist/luanti/isotrace from your Isotrace folder into the world's worldmods, and add to minetest.conf:",
      code: `secure.http_mods = isotrace
isotrace.url = ${url}${withToken('\nisotrace.token = YOUR_TOKEN')}`,
    },
    http: {
      label: 'HTTP',
      setUp: 'Any language can post one JSON object a line. Send a batch about twice a second.',
      code: `now=$(date +%s)000
curl ${url}/api/v1/events -H 'Content-Type: application/x-ndjson'${withToken(' -H "Authorization: Bearer $ISOTRACE_TOKEN"')} --data-binary @- <<EOF
{"type":"join","session":"s1","t":$now,"player":"p1","server":"world-1","map":"town","speed":4}
{"type":"pos","session":"s1","t":$now,"col":10,"row":20}
{"type":"claim","session":"s1","t":$now,"col":13,"row":20}
{"type":"correction","session":"s1","t":$now,"from":[13,20],"to":[10,20]}
EOF`,
    },
    log: {
      label: 'Log file',
      setUp: 'A server that only writes a log, as NDJSON or CSV, needs no agent. Follow the file from its machine.',
      code: `isotrace tail movement.ndjson --url ${url}${withToken(' --token "$ISOTRACE_TOKEN"')}`,
    },
  };
}
