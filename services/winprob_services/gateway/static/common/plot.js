// plotly, which is 5 MB, so it is fetched only when there is a chart to draw.

import { RETRY_MS } from "./api.js";
import { h } from "./dom.js";

/** @type {Promise<Plotly> | undefined} */
let loading;

export function loadPlotly() {
  loading ??= new Promise(function attempt(loaded) {
    const script = h("script", { src: "static/plotly.min.js" });
    script.onload = () => loaded(window.Plotly);
    script.onerror = () => {
      script.remove();
      setTimeout(attempt, RETRY_MS, loaded);
    };
    document.head.append(script);
  });
  return loading;
}

/**
 * plotly reads tags in any label, so a user's text goes through this.
 * @param {string} text
 */
export const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// A saved picture has no style sheet, so plotly is given the page's colours and type as values.
const style = getComputedStyle(document.documentElement);
/** @param {string} name */
export const shade = (name) => style.getPropertyValue(`--${name}`).trim();
export const font = () => style.fontFamily;
