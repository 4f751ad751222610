// One game: its scoreboard, its chart and the choices above it, and its story.

import { link, options } from "../common/address.js";
import { api, gamePath, get, refresher } from "../common/api.js";
import { kit } from "../common/colours.js";
import { $, h, render, targetOf, throttled } from "../common/dom.js";
import { bind, values } from "../common/forms.js";
import { follow } from "../common/frame.js";
import { SIDES, faceoff, leagueTag, marks, showing } from "../common/graphics.js";
import { alertList, dayOf, empty, facts, isListed, versus } from "../common/parts.js";
import { timeline } from "../common/replica.js";
import { Chart } from "./chart.js";
import { OTHER_COLOURS, byPlayId } from "./figure.js";
import { biggestPlays, boxScore } from "./story.js";

/** @import { Signal } from "../common/board.js" */
/** @import { Replica, Timeline } from "../common/replica.js" */

const STORY_PAUSE_MS = 1500;
const MARKET = "kalshi";

/** @param {string} id */
export function showGame(id) {
  const form = $("#view");
  const chart = new Chart($("#chart"));
  const redraw = throttled(draw, 300);
  /** @type {Map<string, Replica<Timeline>>} */
  const timelines = new Map();
  /** @type {Story | undefined} */
  let story;
  /** @type {Alert[]} */
  let alerts = [];

  const retell = refresher(
    () => Promise.all([get(gamePath(id, "story")), get("alerts", { game: id })]),
    (answers) => {
      [story, alerts] = answers;
      redraw();
    },
    redraw,
    STORY_PAUSE_MS,
  );
  const board = follow({ game: id, events: "game,alert" }, (message) => {
    const { event } = message;
    if (event === "heartbeat") return;
    if (!board.games.has(id)) timelines.clear();
    else if (event !== "connection") retell();
    for (const copy of timelines.values()) copy.follow(message);
    redraw();
  });

  /** @param {string} forecaster */
  function rowsOf(forecaster) {
    if (!timelines.has(forecaster)) timelines.set(forecaster, timeline(id, forecaster, redraw));
    return timelines.get(forecaster)?.value?.rows;
  }

  function draw() {
    const game = board.games.get(id);
    $("#detail").hidden = !game;
    const price = game && MARKET in game.others ? rowsOf(MARKET)?.at(-1) : undefined;
    render($("#scoreboard"), game ? scoreboard(game, story, price, board) : board.ready && missing());
    const rows = game && rowsOf(game.forecaster);
    if (!rows) return;
    document.title = `${versus(game)} · winprob`;
    $("#detail").style.cssText = kit(game);

    const names = Object.keys(game.others).sort();
    /** @param {string} name */
    const colour = (name) => OTHER_COLOURS[names.indexOf(name) % OTHER_COLOURS.length];
    const chosen = names.filter((name) => options.with?.split(",").includes(name));
    render(
      $("#others"),
      names.map((name) =>
        h(
          "label.check",
          { "data-key": name, style: `--line: ${colour(name)}` },
          h("input", { type: "checkbox", name: "with", value: name, checked: chosen.includes(name) }),
          name,
        ),
      ),
    );
    const real = allow(
      "axis",
      rows.some((row) => row.time),
      "This game's source gives no times of day",
    );
    const even = allow("spread", game.prior !== "none", "This game has no spread");
    const others = chosen.map((name) => ({ name, colour: colour(name), rows: rowsOf(name) ?? [] }));
    const byId = byPlayId(rows);
    const biggest = story?.biggest_plays.flatMap((play) => byId.get(play.play_id) ?? []) ?? [];

    chart.draw({
      game,
      rows,
      others,
      biggest,
      real,
      even,
      maxima: Boolean(values(form).maxima),
      marks: board.marks(game),
    });
    render($("#biggest"), biggestPlays(game, biggest));
    render($("#box"), boxScore(game, story?.players ?? []));
    render($("#alerts"), alertList(alerts.filter(isListed)));
  }

  /**
   * Whether the second of a pair of choices is both possible and chosen.
   * @param {"axis" | "spread"} name @param {boolean} possible @param {string} reason
   */
  function allow(name, possible, reason) {
    const [usual, other] = form.elements[name];
    other.disabled = !possible;
    if (other.parentElement) other.parentElement.title = possible ? "" : reason;
    if (!possible) usual.checked = true;
    return other.checked;
  }

  bind(form, redraw);
  $("#csv").href = api(gamePath(id, "timeline"), { format: "csv" });
  $("#png").onclick = () => chart.download();
  $("#biggest").onclick = (event) => chart.point(targetOf(event).closest("button")?.value);
}

/** @param {Game} game @param {Story | undefined} story @param {Row | undefined} price @param {Signal} board */
function scoreboard(game, story, price, board) {
  const { display } = game;
  const { excitement = 0, comeback, comeback_pct } = story ?? {};
  return h(
    "section.panel.stack.washed",
    showing(game, board),
    h(
      "header.row",
      h("h1.unseen", versus(game)),
      leagueTag(game),
      h("span.muted", [dayOf(game), game.neutral && "Neutral court"].filter(Boolean).join(" · ")),
      h("span.push", marks(board.marks(game))),
    ),
    faceoff(game, { nickname: true }),
    facts([
      ["Spread", !game.series && display.spread],
      ...SIDES.map((side) => [`${display[side]} peak`, game.rows > 0 && display[`${side}_peak`]]),
      ["Kalshi", price && game.home_won === null && favoured(game, price)],
      ["Leverage", display.leverage],
      ["Excitement", excitement > 0 && excitement.toFixed(1)],
      ["Comeback", comeback && comeback.p < 0.5 && `${display[comeback.team]} from ${comeback_pct}`],
      ["Model", game.forecaster],
      ["Last play", game.status === "live" && game.text && h("span.last", game.text)],
    ]),
  );
}

/** With its moment, since a price can be old. @param {Game} game @param {Row} row */
function favoured({ display }, row) {
  const side = row.p_home < 0.5 ? "away" : "home";
  return `${display[side]} ${row[`${side}_pct`]}${row.elapsed ? ` at ${row.when}` : ""}`;
}

const missing = () =>
  empty(
    "No such game",
    "It is not known here, has not started in this delayed view, or is hidden. ",
    h("a", { href: link("game") }, "Find a game"),
  );
