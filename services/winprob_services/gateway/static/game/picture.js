// The chart as a PNG. A picture travels without its page, so it carries the score, the marks and a key.

import { h } from "../common/dom.js";
import { dayOf, scoreLine, versus } from "../common/parts.js";
import { drawing, marked, scalesOf } from "./drawing.js";
import { gain, playText } from "./story.js";

/** @import { Range } from "./axis.js" */
/** @import { Scales } from "./drawing.js" */
/** @import { Figure } from "./figure.js" */

const [WIDTH, HEIGHT, DENSITY] = [1280, 720, 1.5];
const MARGIN = 36;
const HEAD = 96;
const KEY_LINE = 22;
const KEY_COLUMN = (WIDTH - 2 * MARGIN) / 2;
const LONGEST_PLAY = 58; // Letters.

/**
 * The drawing is made again at the picture's size, inside `parent`, whose styles it takes.
 * @param {Figure} figure @param {Range | undefined} zoom @param {HTMLElement} parent
 */
export async function savePicture(figure, zoom, parent) {
  await document.fonts.ready;
  const key = keyOf(figure, scalesOf(figure, WIDTH, HEIGHT, zoom));
  const keyRows = Math.ceil(key.length / 2);
  const keyTop = HEIGHT - MARGIN / 2 - KEY_LINE * keyRows;
  const scales = scalesOf(figure, WIDTH - 2 * MARGIN, keyTop - HEAD - 8, zoom);
  const sheet = h(
    "svg.drawing.picture",
    h("path.ground", { d: `M0 0H${WIDTH}V${HEIGHT}H0Z` }),
    h("text.headline", { x: MARGIN, y: 52, "data-room": WIDTH - 2 * MARGIN }, headline(figure)),
    h("text.facts", { x: MARGIN, y: 80, "data-room": WIDTH - 2 * MARGIN }, facts(figure, scales)),
    key.map(({ sign, text }, i) => {
      const [x, y] = [
        MARGIN + KEY_COLUMN * Math.floor(i / keyRows),
        keyTop + KEY_LINE * ((i % keyRows) + 0.7),
      ];
      return [sign(x, y), h("text.key", { x: x + 30, y, "data-room": KEY_COLUMN - 44 }, text)];
    }),
  );
  const chart = drawing(figure, scales);
  const canvas = Object.assign(document.createElement("canvas"), {
    width: DENSITY * WIDTH,
    height: DENSITY * HEIGHT,
  });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const holder = parent.appendChild(h("div", { hidden: true }, sheet, chart));
  pen.scale(DENSITY, DENSITY);
  paint(pen, sheet);
  pen.translate(MARGIN, HEAD);
  paint(pen, chart);
  holder.remove();
  const name = [figure.game.game_id, figure.even && "no-spread", zoom && "zoomed"].filter(Boolean).join("-");
  Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: `${name}.png` }).click();
}

/** @param {Figure} figure */
const headline = ({ game }) =>
  `${(game.rows && scoreLine(game, game)) || versus(game)} · ${game.display.status}`;

/** @param {Figure} figure @param {Scales} scales */
function facts({ game, rows, x, marks }, { zoom, shows }) {
  const inView = rows.filter((row, i) => row.when && shows(x[i]));
  const stretch = zoom && inView.length && `${inView[0].when} to ${inView.at(-1)?.when}`;
  const { league_title, spread } = game.display;
  return ["Win probability", stretch, league_title, dayOf(game), spread, ...marks]
    .filter(Boolean)
    .join(" · ");
}

/**
 * @param {Figure} figure @param {Scales} scales
 * @returns {{ sign: (x: number, y: number) => Child, text: string }[]}
 */
function keyOf(figure, scales) {
  /** @type {(name: string, style: string) => (x: number, y: number) => Child} */
  const stroke = (name, style) => (x, y) => h(`path.${name}`, { d: `M${x} ${y - 4}h22`, style });
  const plays = marked(figure, scales).map(({ play, rank }) => {
    const { side, points } = gain(play);
    const said = playText(play);
    const short = said.length > LONGEST_PLAY ? `${said.slice(0, LONGEST_PLAY - 1)}…` : said;
    return {
      /** @type {(x: number, y: number) => Child} */
      sign: (x, y) => [
        h("path.marker", { d: `M${x + 2} ${y - 4}a9 9 0 1 0 18 0a9 9 0 1 0 -18 0Z` }),
        h("text.rank", { x: x + 11, y }, rank),
      ],
      text: [play.when, `${figure.game.display[side]} ${points}`, short].filter(Boolean).join(" · "),
    };
  });
  return [
    ...plays,
    ...figure.others.map(({ name, colour }) => ({ sign: stroke("other", `--line: ${colour}`), text: name })),
    ...(figure.maxima
      ? [{ sign: stroke("maximum", "--side: var(--text)"), text: "Each side's highest chance so far" }]
      : []),
  ];
}

/**
 * An SVG that is drawn as an image would lose the page's styles and font, so its parts are painted instead.
 * @param {CanvasRenderingContext2D} pen @param {Element} part
 */
function paint(pen, part) {
  const style = getComputedStyle(part);
  const [x, y, width, height, room] = ["x", "y", "width", "height", "data-room"].map((name) =>
    Number(part.getAttribute(name)),
  );
  pen.save();
  pen.fillStyle = style.fill === "none" ? "transparent" : style.fill;
  pen.strokeStyle = style.stroke === "none" ? "transparent" : style.stroke;
  pen.globalAlpha = Number(style.opacity);
  pen.lineWidth = parseFloat(style.strokeWidth);
  pen.lineJoin = "round";
  if (part.tagName === "path") {
    const path = new Path2D(part.getAttribute("d") ?? "");
    pen.setLineDash(style.strokeDasharray.match(/[\d.]+/g)?.map(Number) ?? []);
    pen.fill(path);
    pen.stroke(path);
  } else if (part.tagName === "text") {
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    pen.textAlign = style.textAnchor === "middle" ? "center" : style.textAnchor === "end" ? "end" : "start";
    pen.fillText(part.textContent ?? "", x, y, room || undefined);
  } else {
    if (part.hasAttribute("viewBox")) pen.clip(new Path2D(`M${x} ${y}h${width}v${height}h${-width}Z`));
    for (const child of part.children) paint(pen, child);
  }
  pen.restore();
}
