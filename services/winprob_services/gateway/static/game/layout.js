// The chart's axes, grid and type.

import { font, plain, shade } from "../common/plot.js";

/** @import { Span } from "../common/periods.js" */
/** @import { View } from "./figure.js" */

const UPPER = [0.26, 1];
const LOWER = [0, 0.2];
const BESIDE_PX = 110; // Of a phone's width, what is not the plot.
const LETTER_EM = 0.62;

/** @param {View} view @param {Span[]} spans @param {object} xTicks @param {number[]} margins */
export function layout({ game, real }, spans, xTicks, margins) {
  const lead = 5 * Math.ceil(Math.max(1, ...margins.map(Math.abs)) / 5);
  const fixed = { fixedrange: true, gridcolor: "#ffffff10", zerolinecolor: "#56637d", ticklabelstandoff: 6 };
  /** @param {string} text @param {string} yref @param {0 | 1} y @param {object} [type] */
  const corner = (text, yref, y, type) => ({
    text,
    font: type,
    xref: "paper",
    x: 0,
    xshift: 6,
    xanchor: "left",
    yref: `${yref} domain`,
    y,
    yanchor: y ? "top" : "bottom",
    showarrow: false,
  });
  /** @param {Side} side */
  const name = (side) => `<b>${plain(game.display[`${side}_name`])}</b>`;
  // plotly does not wrap, so on a phone a long name gets smaller type.
  const letters = Math.max(game.display.home_name.length, game.display.away_name.length);
  const large = { size: Math.min(15, (innerWidth - BESIDE_PX) / (LETTER_EM * letters)), color: shade("text") };
  return {
    // plotly keeps a user's zoom only while this and `range` stay the same, so the axis has no `range`.
    uirevision: String(real),
    xaxis: {
      autorangeoptions: { minallowed: 0, maxallowed: spans.at(-1)?.to || 1 },
      anchor: "y2",
      ...xTicks,
      automargin: true,
      fixedrange: matchMedia("(pointer: coarse)").matches, // A finger scrolls the page.
      showgrid: false,
      zeroline: false,
      showspikes: true,
      spikemode: "across",
      spikesnap: "data",
      spikecolor: shade("muted"),
      spikethickness: -1,
      spikedash: "solid",
    },
    yaxis: {
      ...fixed,
      domain: UPPER,
      range: [-0.52, 0.52],
      tickvals: [-0.5, -0.25, 0, 0.25, 0.5],
      ticktext: ["100", "75", "50", "75", "100"],
    },
    yaxis2: {
      ...fixed,
      domain: LOWER,
      range: [-lead, lead],
      tickvals: [-lead, 0, lead],
      ticktext: [`+${lead}`, "0", `+${lead}`],
    },
    shapes: spans.flatMap(({ from, to }) =>
      [UPPER, LOWER].map(([y0, y1]) => ({
        type: "rect",
        layer: "below",
        x0: from,
        x1: to,
        yref: "paper",
        y0,
        y1,
        fillcolor: "#ffffff04",
        line: { color: shade("rule"), width: 1 },
      })),
    ),
    annotations: [
      corner(name("home"), "y", 1, large),
      corner(name("away"), "y", 0, large),
      corner("Margin", "y2", 1),
    ],
    showlegend: false,
    legend: { orientation: "h", x: 1, xanchor: "right", y: 1, yanchor: "bottom" },
    hovermode: "x",
    hoversubplots: "axis",
    hoverlabel: {
      bgcolor: shade("ground"),
      bordercolor: "#56637d",
      align: "left",
      font: { family: font(), size: 13, color: shade("text") },
    },
    margin: { l: 36, r: 10, t: 8, b: 24 },
    font: { family: font(), size: 12, color: shade("muted") },
    paper_bgcolor: shade("panel"),
    plot_bgcolor: shade("panel"),
  };
}
