// Prints as JSON how many pixels of a preview page are magenta on each of some frames.
//   node count_magenta.mjs PAGE.html FRAME...
import { pathToFileURL } from "node:url";
import { browser, drawn, open, page } from "./browser.mjs";

/** Runs in the page, which can read a PNG. */
async function count(png) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
  const paper = new OffscreenCanvas(image.width, image.height).getContext("2d");
  paper.drawImage(image, 0, 0);
  const { data } = paper.getImageData(0, 0, image.width, image.height);
  return data.filter((red, at) => at % 4 === 0 && Math.min(red, data[at + 2]) > data[at + 1] + 100).length;
}

await open(pathToFileURL(process.argv[2]).href);
const counts = [];
for (const frame of process.argv.slice(3)) {
  await page.fill("#scrub", frame);
  await drawn();
  counts.push(await page.evaluate(count, (await page.screenshot()).toString("base64")));
}
await browser.close();
console.log(JSON.stringify(counts));
