import { columnKey } from '../../import/header';
import { openTable, type TableOptions } from '../../import/table';
import type { MapImportOptions } from '../../model/map-import-options';
import { inFile, type MapFiles, refusal, requireFile } from './files';
import { IMAGE_EXTENSION } from './image-header';

export const TABLE_EXTENSION = /\.(csv|tsv|txt|xlsx)(\.gz)?$/i;
const LEGEND_COLUMNS = ['name', 'color', 'colour', 'cost', 'blocks', 'blocked', 'terrain', 'image'];
const SNIFFED_BYTES = 4096;

type Roles = Pick<MapImportOptions, 'entry' | 'objects' | 'legend'>;

export function roleOfTable(path: string, files: MapFiles, options: TableOptions): Promise<keyof Roles> {
  const bytes = requireFile(files, path, 'table');
  return inFile(path, async () => {
    const { columns } = await openTable(bytes, { ...options, expect: ['id', 'kind', 'col', 'row', ...LEGEND_COLUMNS] });
    const has = (...names: string[]): boolean => columns.header.some((heading) => names.includes(columnKey(heading)));
    if (has('kind', 'col', 'index', 'biasx') || (has('x') && has('y') && has('type'))) return 'objects';
    return has('id', 'terrainid') && has(...LEGEND_COLUMNS) ? 'legend' : 'entry';
  });
}

function isTiledMap(path: string, files: MapFiles): boolean {
  if (!/\.(json|xml)$/i.test(path)) return /\.tm[xj]$/i.test(path);
  const bytes = files.read(path) ?? new Uint8Array();
  const ends = Buffer.concat([bytes.subarray(0, SNIFFED_BYTES), bytes.subarray(-SNIFFED_BYTES)]).toString();
  return /<map\s|"type"\s*:\s*"map"|"(infinite|nextobjectid|renderorder|tilesets)"/.test(ends);
}

/** Which of an upload's files is the map, the table of objects and the legend, where the options do not say. */
export async function findRoles(files: MapFiles, options: MapImportOptions): Promise<Roles> {
  const paths = files.list().sort();
  const found: Record<keyof Roles, string[]> = { entry: [], objects: [], legend: [] };
  const maps = paths.filter((path) => isTiledMap(path, files));
  const given = [options.entry, options.objects, options.legend];
  for (const path of paths.filter((each) => TABLE_EXTENSION.test(each) && !given.includes(each))) {
    // Art comes with licences and notes, which are no tables.
    if (!/\.txt$/i.test(path)) found[await roleOfTable(path, files, options)].push(path);
  }
  if (maps.length > 0) found.entry = maps;
  const images = paths.filter((path) => IMAGE_EXTENSION.test(path));
  if (found.entry.length === 0 && (options.origin || (!options.objects && found.objects.length === 0)))
    found.entry = images;

  function only(role: keyof Roles, plural: string): string | undefined {
    if (options[role] !== undefined || found[role].length < 2) return options[role] ?? found[role][0];
    throw refusal(`there are several ${plural} (${found[role].slice(0, 6).join(', ')}). Choose one as "${role}".`);
  }
  return {
    entry: only('entry', 'maps'),
    objects: only('objects', 'tables of objects'),
    legend: only('legend', 'legends'),
  };
}
