import { readFileSync } from 'node:fs';

/** The first JSON example on a page of the manual. */
export function jsonExampleOf(page) {
  return JSON.parse(/```json\n(.*?)\n```/s.exec(readFileSync(`docs/${page}.md`, 'utf8'))[1]);
}
