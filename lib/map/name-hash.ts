/** FNV-1a. */
export function hashOfText(text: string): number {
  let hash = 2166136261;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
  return hash >>> 0;
}

/** A steady hue in degrees for a name, so that a kind keeps its colour everywhere. */
export function hueOfName(name: string): number {
  return Math.floor(((hashOfText(name) * 0.618033988749895) % 1) * 360);
}
