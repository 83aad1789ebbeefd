export const dynamic = 'force-static';

/** Runs before the first paint, so that the other theme never flashes. It is a file because inline scripts are barred. */
const SCRIPT = `{
  let theme = matchMedia('(prefers-color-scheme: light)').matches ? 'light' : 'dark';
  try { theme = localStorage.getItem('isotrace.theme') ?? theme; } catch {}
  document.documentElement.dataset.theme = theme;
}`;

export function GET(): Response {
  return new Response(SCRIPT, { headers: { 'Content-Type': 'text/javascript' } });
}
