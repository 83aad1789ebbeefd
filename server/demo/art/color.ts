/** Red, green and blue, from 0 to 255. */
export type Color = readonly [number, number, number];

export function hex(code: number): Color {
  return [code >> 16, (code >> 8) & 255, code & 255];
}

function clamp(value: number): number {
  return Math.max(0, Math.min(1, value));
}

/** 0 up to `from`, 1 from `to`, and smooth between. */
export function ramp(value: number, from: number, to: number): number {
  const share = clamp((value - from) / (to - from));
  return share * share * (3 - 2 * share);
}

export function fraction(value: number): number {
  return value - Math.floor(value);
}

export function blend(one: Color, other: Color, share: number): Color {
  const rest = 1 - share;
  return [one[0] * rest + other[0] * share, one[1] * rest + other[1] * share, one[2] * rest + other[2] * share];
}

export function tone(color: Color, factor: number): Color {
  return [color[0] * factor, color[1] * factor, color[2] * factor];
}

/** Mid tones of little saturation, so that trajectories stand out on them in both themes. */
export const PALETTE = {
  grass: hex(0x8aa06f),
  lushGrass: hex(0x769366),
  dryGrass: hex(0x9fab78),
  shade: hex(0x24382f),
  dirt: hex(0xbbaa88),
  soil: hex(0x8b775c),
  sand: hex(0xcfc39f),
  paving: hex(0xb5afa2),
  shallows: hex(0x8db5b4),
  deeps: hex(0x628fa1),
  foam: hex(0xdfebe6),
  wheat: hex(0xc9b678),
  leaf: hex(0x74975f),
  pine: hex(0x557d62),
  rock: hex(0x9d9b94),
  stone: hex(0xbab5a9),
  plaster: hex(0xe8dfca),
  timber: hex(0x6f5846),
  plank: hex(0xa88c6a),
  terracotta: hex(0xb27a62),
  slate: hex(0x748394),
  thatch: hex(0xbba36f),
  cloth: hex(0xb0655c),
  glass: hex(0x4d5d6b),
  flame: hex(0xf0b45c),
} as const;
