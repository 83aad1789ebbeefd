/** The dashboard is static files that the collector serves, so Next is not needed at run time. */
export default {
  output: 'export',
  reactStrictMode: true,
  images: { unoptimized: true },
  // `npm run typecheck` covers the whole tree; a second pass would only slow the first start.
  typescript: { ignoreBuildErrors: true },
};
