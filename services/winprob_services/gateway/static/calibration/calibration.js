// Calibration: one forecaster's verdict and the audit's charts, redrawn as games end.

import { options, remember } from "../common/address.js";
import { api, get, refresher } from "../common/api.js";
import { $, h, render } from "../common/dom.js";
import { bind, offer, offerLeagues, values } from "../common/forms.js";
import { follow, showProblem } from "../common/frame.js";
import { marks } from "../common/graphics.js";
import { findLeague, leagues, leaguesOf, rulesOf } from "../common/leagues.js";
import { empty, facts } from "../common/parts.js";
import { font, loadPlotly } from "../common/plot.js";
import { teamsOf } from "../common/teams.js";

/**
 * The OpenAPI document does not describe a report's charts.
 * @typedef {{ title: string, caption: string, figure: Figure }} AuditChart
 */

const POOLS = { real: "Real", preseason: "Pre-season", simulated: "Simulated" };
const PAUSE_MS = 1000;

const form = $("#slice");
const refresh = refresher(load, show, (refusal) => showProblem(refusal.message), PAUSE_MS);

let teamsLeague = ""; // The league whose teams are offered.
const offerTeams = refresher(
  () => teamsOf(teamsLeague),
  (teams) => offer(form.elements.team, [["", "Any team"], ...teams.map(({ code, name }) => [code, name])]),
  () => {}, // The report's own request says what is wrong.
);

async function load() {
  await offerLeagues(form.elements.league);
  const all = await get("calibration", { pool: "all", league: leagues.map(({ league }) => league).join() });
  // Until the user chooses, the page shows the first league and pool with any games, and the model on air.
  const usual = leaguesOf(all.filter(({ pool }) => pool === "real"))[0] ?? leaguesOf(all)[0] ?? leagues[0];
  const league = options.league ? (findLeague(options.league)?.league ?? options.league) : usual.league;
  form.elements.league.value = league;
  form.hidden = !all.length && !options.league;
  if (league !== teamsLeague) {
    teamsLeague = league;
    offerTeams();
  }
  const models = await get("models", { league, delay: null });
  const standings = all.filter((standing) => standing.league === league);
  const pools = Object.keys(POOLS).filter((pool) => standings.some((standing) => standing.pool === pool));
  const pool = options.pool || pools[0];
  const rivals = standings.filter((standing) => standing.pool === pool);
  const names = rivals.map(({ forecaster }) => forecaster);
  const forecaster =
    [options.forecaster ?? "", models.default].find((name) => names.includes(name)) ?? names[0];
  /** @param {"pool" | "forecaster" | "against"} name @param {string} chosen @param {string[][]} choices */
  const list = (name, chosen, choices) => {
    offer(form.elements[name], choices);
    form.elements[name].value = chosen;
  };
  list("pool", pool, Object.entries(POOLS));
  list(
    "forecaster",
    forecaster,
    names.map((name) => [name, name]),
  );
  const others = names.filter((name) => name !== forecaster);
  list("against", others.find((name) => name === options.against) ?? "", [
    ["", "Nobody"],
    ...others.map((name) => [name, name]),
  ]);
  if (!forecaster) return {};
  const slice = values(form);
  return {
    slice,
    standing: rivals[names.indexOf(forecaster)],
    report: await get("calibration/report", slice),
  };
}

/** @param {Awaited<ReturnType<typeof load>>} loaded */
async function show({ slice, standing, report }) {
  showProblem("");
  $("#csv").hidden = !report;
  if (report) {
    $("#csv").href = api("calibration/report", { ...slice, format: "csv" });
    offer(form.elements.model_version, [
      ["", "Any"],
      ...report.model_versions.map((version) => [version, version]),
    ]);
  }
  render(
    $("#verdict"),
    report
      ? verdict(report, standing)
      : empty("No finished games yet", "The verdict and its charts appear as games end."),
  );
  await drawCharts(/** @type {AuditChart[]} */ (report?.charts ?? []), JSON.stringify(slice));
}

/** @param {Reply<"calibration/report">} report @param {Schemas["Standing"]} standing */
function verdict({ figures, facts: headlines, league, pool, forecaster }, standing) {
  const { verdict, sentence } = /** @type {Record<string, string>} */ (figures);
  const simulated = pool === "simulated";
  return h(
    "section.verdict.panel.stack",
    { "data-verdict": verdict },
    h(
      "div.row",
      h("h2", verdict),
      h("span.muted", `${rulesOf({ league }).title} · ${forecaster}`),
      h("span.push", marks(simulated ? ["SIMULATED"] : [])),
    ),
    h("p.sentence", sentence),
    standing.drifting && h("p.drift", "Its latest games have drifted from calibration."),
    simulated &&
      h(
        "p.note",
        "These games were simulated. They show how the audit works, and say nothing of accuracy on real games.",
      ),
    facts(headlines.map(([label, value, note]) => [label, [h("b", value), h("span.note", note)]])),
  );
}

/**
 * plotly owns what is inside each chart, so these are not rendered afresh as the rest is.
 * @param {AuditChart[]} charts @param {string} uirevision
 */
async function drawCharts(charts, uirevision) {
  const plotly = charts.length ? await loadPlotly() : window.Plotly;
  const box = $("#charts");
  for (const panel of [...box.children].slice(charts.length)) {
    plotly.purge(panel.children[1]);
    panel.remove();
  }
  for (const [place, { title, caption, figure }] of charts.entries()) {
    const panel = box.children[place] ?? box.appendChild(h("figure.panel.stack", h("figcaption"), h("div")));
    const [heading, plot] = panel.children;
    render(heading, h("h3", title), h("p.note", caption));
    const layout = { ...figure.layout, font: { ...figure.layout.font, family: font() }, uirevision };
    await plotly.react(plot, { ...figure, layout });
    await new Promise((resume) => setTimeout(resume)); // Let the page paint and take input between charts.
  }
}

bind(form, refresh);
// The rest of what was chosen belongs to the league that was shown.
$("[name=league]").oninput = (event) => {
  event.stopPropagation();
  for (const name of /** @type {const} */ (["team", "model_version"])) form.elements[name].value = "";
  remember({ ...values(form), pool: null, forecaster: null });
  refresh();
};
follow({ events: "calibration" }, ({ event }) => ["snapshot", "calibration"].includes(event) && refresh());
