import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";

export interface PageTimes {
  /** From the start of navigation until a search that was typed at once has been answered and painted. */
  usable: number;
  /** The slowest of some further searches, from the keystroke to the paint. */
  filter: number;
}

/** Opens a page in a new tab and searches it, by the browser's own clock, in seconds. */
export async function timePage(browser: Browser, path: string, searches: readonly string[]): Promise<PageTimes> {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(path).href);
  const times = await page.locator("input[type=search]").evaluate(async (input: HTMLInputElement, searches) => {
    const ends: number[] = [];
    for (const text of searches) {
      const before = document.querySelector("main")!.textContent;
      input.value = text;
      input.dispatchEvent(new Event("input"));
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      if (document.querySelector("main")!.textContent === before) throw new Error(`"${text}" changed nothing`);
      ends.push(performance.now() / 1000);
    }
    return { usable: ends[0], filter: Math.max(...ends.slice(1).map((end, index) => end - ends[index])) };
  }, searches);
  await page.close();
  return times;
}
