import { fileURLToPath } from 'node:url';

/** The dashboard is static files that the collector serves, so Next is not needed at run time. */
export default {
  output: 'export',
  reactStrictMode: true,
  images: { unoptimized: true },
  // Turbopack reads nothing outside its root, and a workspace may keep node_modules above this folder.
  turbopack: { root: fileURLToPath(new URL('../..', import.meta.resolve('next/package.json'))) },
  // `npm run typecheck` covers the whole tree; a second pass would only slow the first start.
  typescript: { ignoreBuildErrors: true },
};
