// The theme on air: its title and marks, and the shades that follow from its colours.

import { blend, inkOn, setGround } from "../common/colours.js";
import { followTheme } from "../common/theme.js";

/** @import { Brand } from "../common/theme.js" */

// How far each is from the background to the text.
const SHADES = { raised: 0.08, rule: 0.14, edge: 0.3, muted: 0.78 };

/**
 * Keep `stage` in the named theme. Chromium 103 cannot mix colours in a style sheet.
 * @param {HTMLElement} stage @param {string} name @param {string | undefined} token
 * @param {(brand: Brand) => void} changed
 */
export function wear(stage, name, token, changed) {
  return followTheme(name, token, (brand) => {
    const root = getComputedStyle(document.documentElement);
    const [background, text, accent] = ["background", "text", "accent"].map((part) =>
      root.getPropertyValue(`--theme-${part}`).trim(),
    );
    const ground = setGround(background);
    const ink = text || inkOn(ground);
    const shades = Object.entries(SHADES).map(([shade, share]) => [shade, blend(ground, ink, share)]);
    for (const [shade, colour] of [...shades, ["panel", ground], ["text", ink]])
      stage.style.setProperty(`--${shade}`, background || text ? colour : "");
    stage.style.setProperty("--on-accent", accent && inkOn(accent));
    changed(brand);
  });
}
