// Making a file ready to upload.

import { Refusal } from "../common/api.js";

const MOST_BYTES = 8 * 2 ** 20; // What the gateway takes.
const LONGEST_SIDE = 4096;
const SHRUNK_SIDE = 1400; // However it compresses, it is then small enough.

/**
 * A picture that is made for print is shrunk here, and a font that browsers cannot use is refused.
 * @param {string} part @param {File} file @returns {Promise<Blob>}
 */
export async function uploadOf(part, file) {
  const upload = part === "font" ? await usable(file) : await shrunk(file);
  if (upload.size > MOST_BYTES) throw new Refusal("the file is over 8 MiB, which is the limit");
  return upload;
}

/** @param {File} file */
async function usable(file) {
  await new FontFace("Trial", await file.arrayBuffer()).load().catch(() => {
    throw new Refusal("this is not a TTF, OTF, WOFF or WOFF2 font that a browser can use");
  });
  return file;
}

/** @param {File} file @returns {Promise<Blob>} */
async function shrunk(file) {
  // An SVG fails here, as does what is no picture. The gateway reads the one and explains the other.
  const picture = await createImageBitmap(file).catch(() => null);
  const side = picture ? Math.max(picture.width, picture.height) : 0;
  if (!picture || (side <= LONGEST_SIDE && file.size <= MOST_BYTES)) return file;
  const [width, height] = [picture.width, picture.height].map((length) =>
    Math.ceil(length * Math.min(SHRUNK_SIDE / side, 1)),
  );
  const canvas = new OffscreenCanvas(width, height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, 0, 0, width, height);
  return canvas.convertToBlob();
}
