// The columns of each table of leaders, and how their cells are written.

import { link } from "../common/address.js";
import { h } from "../common/dom.js";
import { dayOf } from "../common/parts.js";

/**
 * A row has the columns of `winprob leaders`, which the OpenAPI document does not list.
 * @typedef {Record<string, any>} Line
 * @typedef {{ name: string, label: string, cell: (line: Line) => Child, style?: string }} Column
 */

/** @type {(name: string, label: string, write?: (value: any) => Child, style?: string) => Column} */
const column = (name, label, write = String, style = "") => ({
  name,
  label,
  style,
  cell: (line) => (line[name] == null ? "" : write(line[name])),
});

/** @type {(digits: number, sign?: boolean) => (value: number) => string} */
const fixed = (digits, sign = false) => {
  const { format } = new Intl.NumberFormat("en-US", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: sign ? "exceptZero" : "auto",
  });
  return (value) => format(value).replace("-", "−");
};
const [wins, tenths, signedTenths, whole] = [fixed(2, true), fixed(1), fixed(1, true), fixed(0)];

/** @param {number} p */
const chance = (p) => (p < 0.001 ? "<0.1%" : p > 0.999 ? ">99.9%" : `${tenths(100 * p)}%`);

/** @param {number} against */
const odds = (against) => `${(against < 10 ? tenths : whole)(Number(against.toPrecision(3)))} to 1`;

/** @type {(line: Line, text: Child) => Child} */
const toGame = ({ game_id }, text) => h("a", { href: link("game", { id: game_id }) }, text);

/** @param {Line} line */
const score = ({ away, home, away_score, home_score }) =>
  `${away ?? "Away"}\u00a0${away_score}, ${home ?? "Home"}\u00a0${home_score}`;

/** @type {Column} */
const GAME = {
  name: "date",
  label: "Game",
  cell: (line) => [toGame(line, score(line)), h("span.note", dayOf({ date: line.date }))],
};

/** @type {Column} */
const PLAY = {
  name: "date",
  label: "Play",
  cell: (line) => [
    toGame(line, line.text || "Scoreboard reading"),
    h("span.note", [line.when, score(line), dayOf({ date: line.date })].filter(Boolean).join(" · ")),
  ],
};

/** @type {Column} */
const WHEN = { name: "period", label: "When", cell: ({ when }) => when, style: "detail" };

const KINDS = {
  shots: "Shots",
  fouls_drawn: "Fouls drawn",
  free_throws: "Free throws",
  turnovers: "Turnovers",
  assists: "Assists",
  rebounds: "Rebounds",
  steals: "Steals",
  blocks: "Blocks",
  charges: "Charges",
  fouls: "Fouls",
};

/** @type {Record<Schemas["Season"]["table"], { about: string, columns: Column[] }>} */
export const TABLES = {
  players: {
    about:
      "Probability added, in wins. Created is shots, fouls drawn, free throws and turnovers, and Total is " +
      "everything. Clutch is how far that is beyond what the same plays are worth at average leverage.",
    columns: [
      { name: "player", label: "Player", cell: ({ player, team }) => [h("b", player), " ", h("small.muted", team)] },
      column("created", "Created", wins),
      column("wpa", "Total", wins),
      column("clutch_wpa", "Clutch", wins),
      column("games", "Games", whole, "detail"),
      ...Object.entries(KINDS).map(([name, label]) => column(name, label, wins, "detail")),
    ],
  },
  games: {
    about: "Excitement is how far the probability travelled. A steady win from even is 0.5.",
    columns: [
      GAME,
      column("excitement", "Excitement", fixed(2)),
      column("p_pregame", "Home chance at the tip", chance, "detail"),
    ],
  },
  comebacks: {
    about: "The winner’s lowest chance and the odds against it then, with the most points that it ever trailed by.",
    columns: [
      GAME,
      column("winner", "Winner", String, "words"),
      column("comeback_p", "Lowest", chance),
      column("comeback_odds", "Odds", odds),
      column("deficit", "Deficit", whole),
      WHEN,
    ],
  },
  peaks: {
    about: "The loser’s highest chance, and its lead at that moment.",
    columns: [
      GAME,
      column("loser", "Loser", String, "words"),
      column("peak", "Peak", chance),
      column("lead", "Lead", fixed(0, true)),
      WHEN,
    ],
  },
  plays: {
    about: "How many percentage points a play moved the probability, and the score after it.",
    columns: [
      PLAY,
      column("swing", "Swing", (swing) => signedTenths(100 * swing)),
      column("swing_to", "To", String, "words"),
    ],
  },
  teams: {
    about: "A team is expected to win the sum of its chances before each tip.",
    columns: [
      column("team", "Team", (team) => h("b", team)),
      column("wins_over_expected", "Over expected", signedTenths),
      column("wins", "Won", whole),
      column("losses", "Lost", whole),
      column("expected_wins", "Expected", tenths),
    ],
  },
};
