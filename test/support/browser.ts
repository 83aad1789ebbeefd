import { createRequire } from 'node:module';
import { chromium } from 'playwright-core';
import { findChromium } from '../../config/system-packages.js';

export function launchBrowser(args = []) {
  return chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic', ...args] });
}

/** A page in a context of its own. `problems` collects console errors and uncaught exceptions. */
export async function openPage(browser, contextOptions = {}) {
  const context = await browser.newContext({
    viewport: { width: 1366, height: 768 },
    timezoneId: 'UTC',
    locale: 'en-GB',
    ...contextOptions,
  });
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const problems: string[] = [];
  page.on('console', (message) => {
    if (['error', 'warning'].includes(message.type())) problems.push(`${message.text()} (${message.location().url})`);
  });
  page.on('pageerror', (error) => problems.push(String(error)));
  return { page, problems };
}

/** The serious and critical accessibility violations that axe finds on the page as it is now. */
export async function seriousViolations(page) {
  const { source } = createRequire(import.meta.url)('axe-core');
  await page.evaluate(source);
  const { violations } = await page.evaluate('axe.run()');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(
      ({ id, nodes }) =>
        `${id}: ${nodes
          .map(({ html }) => html)
          .slice(0, 3)
          .join(' | ')}`,
    );
}
