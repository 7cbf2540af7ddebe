// Opens a preview page in Chromium.
import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

export const [width, height] = [900, 500];
export const browser = await chromium.launch({
  executablePath: execSync("command -v chromium").toString().trim(),
  args: ["--enable-unsafe-swiftshader", "--disable-quic"],
});
export const page = await browser.newPage({ viewport: { width, height } });
page.setDefaultTimeout(180_000);

export const drawn = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

export async function open(address) {
  await page.goto(address);
  await page.waitForFunction(() => !document.querySelector("#status:not([hidden])")?.textContent.startsWith("Loading"));
  if (await page.isVisible("#status")) throw new Error(await page.textContent("#status"));
}
