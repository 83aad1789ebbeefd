import { openPage } from '../../support/browser';

/** Runs in the page before its own scripts. It notes when the replay is first whole on screen, and times seeks. */
const STOPWATCH = `
  const isShown = () =>
    document.querySelector('[data-status=paused]') && document.querySelector('[aria-label=Lanes][aria-busy=false]');
  const afterPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const until = (isDone) => new Promise((resolve) => {
    const observer = new MutationObserver(() => isDone() && resolve(observer.disconnect()));
    if (isDone()) resolve();
    else observer.observe(document, { subtree: true, childList: true, attributes: true });
  }).then(afterPaint).then(() => performance.now());
  window.openedAt = until(isShown);
  addEventListener('pointerdown', ({ timeStamp }) => {
    window.pressedAt = timeStamp;
    const isSought = () => document.querySelector('[data-status=paused]');
    window.seekMs = new Promise((resolve) => setTimeout(resolve)).then(() => until(isSought)).then((now) => now - timeStamp);
    window.lanesMs = window.seekMs.then(() => isShown() ? performance.now() : until(isShown)).then((now) => now - timeStamp);
  });
`;

/** A page in a fresh context, so that nothing is cached, with Chromium's own counters. */
export async function meteredPage(browser, url) {
  const { page, problems } = await openPage(browser);
  await page.addInitScript(STOPWATCH);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.goto(url);
  const openMs = await page.evaluate('openedAt');

  async function scriptMs() {
    const { metrics } = await devtools.send('Performance.getMetrics');
    return 1000 * metrics.find(({ name }) => name === 'ScriptDuration').value;
  }
  return {
    page,
    openMs,
    /** The main thread's CPU time in script, over a number of frames. `eachFrame` is code to run in each. */
    async scriptMsPerFrame(frameCount, eachFrame = '') {
      const before = await scriptMs();
      await page.evaluate(`(async () => {
        for (let frame = 0; frame < ${frameCount}; frame++) { ${eachFrame}; await new Promise(requestAnimationFrame); }
      })()`);
      return ((await scriptMs()) - before) / frameCount;
    },
    /** The heap and its array buffers, after a full collection. */
    async memoryMb() {
      await devtools.send('HeapProfiler.collectGarbage');
      const { usedSize, backingStorageSize = 0 } = await devtools.send('Runtime.getHeapUsage');
      return (usedSize + backingStorageSize) / 1e6;
    },
    async close() {
      await page.context().close();
      if (problems.length > 0) throw new Error(`the page reported: ${problems.join('; ')}`);
    },
  };
}
