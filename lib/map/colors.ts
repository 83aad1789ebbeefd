/** A steady hue in degrees for a name, so that a kind keeps its colour everywhere. */
export function hueOfName(name: string): number {
  let hash = 2166136261;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 16777619);
  return Math.floor((((hash >>> 0) * 0.618033988749895) % 1) * 360);
}
