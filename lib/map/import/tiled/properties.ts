import { refusal } from '../files';
import { flagOfText, type SurfaceRule } from '../surfaces';
import type { Properties } from './schema';

const BLOCKING = ['blocks', 'blocked', 'collides', 'collision', 'solid'];
const OPEN = ['walkable', 'passable'];

export function flagProperty(properties: Properties, names: string[]): boolean | undefined {
  return names.map((name) => flagOfText(properties.get(name) ?? '')).find((flag) => flag !== undefined);
}

export function numberProperty(properties: Properties, name: string): number | undefined {
  const text = properties.get(name.toLowerCase());
  if (text === undefined || text === '') return undefined;
  if (Number.isFinite(Number(text))) return Number(text);
  throw refusal(`the property ${name} must be a number, found ${JSON.stringify(text.slice(0, 40))}`);
}

/** What the properties say of walking, over what their owner inherits. */
export function ruleOf(properties: Properties, inherited?: SurfaceRule): SurfaceRule | undefined {
  const isOpen = flagProperty(properties, OPEN);
  const blocks = flagProperty(properties, BLOCKING) ?? (isOpen === undefined ? undefined : !isOpen);
  const cost = numberProperty(properties, 'cost');
  if (cost !== undefined && cost < 0) throw refusal(`the property cost must not be negative, found ${cost}`);
  return blocks === undefined && cost === undefined ? inherited : mergeRules(inherited, { blocks, cost });
}

export function mergeRules(under: SurfaceRule | undefined, over: SurfaceRule | undefined): SurfaceRule | undefined {
  return under && over ? { blocks: over.blocks ?? under.blocks, cost: over.cost ?? under.cost } : (over ?? under);
}

/** Tiled writes `#AARRGGBB`, sometimes without the `#`. */
export function cssColor(color: string | undefined): string | undefined {
  const match = /^#?([\da-f]{2})?([\da-f]{6})$/i.exec(color ?? '');
  return match ? `#${match[2]}${match[1] ?? ''}`.toLowerCase() : undefined;
}
