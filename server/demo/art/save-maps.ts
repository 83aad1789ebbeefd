/** Run by the build, with the folder to fill. Drawing takes seconds, which a demo's start cannot spare. */
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { drawMaps } from './map-files';

const [folder] = process.argv.slice(2);
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
for (const { map, files } of drawMaps()) writeFileSync(join(folder, `${map}.zip`), zipSync(Object.fromEntries(files)));
