// Mistakes that the type check must catch. It is never run: `make check` fails if one of them is accepted.

import { gamePath, get } from "../../services/winprob_services/gateway/static/common/api.js";
import { Board } from "../../services/winprob_services/gateway/static/common/board.js";
import { write } from "../../services/winprob_services/gateway/static/common/operator.js";

const board = new Board({}, (message) => {
  // @ts-expect-error: a field of a game on the stream
  if (message.event === "game") message.data.game.home_scor;
});
for (const game of board.games.values()) {
  // @ts-expect-error: a display string
  game.display.home_pcnt;
  // @ts-expect-error: a status
  game.status === "finished";
  // @ts-expect-error: a figure that may be null
  game.leverage.toFixed(1);
}

// @ts-expect-error: a field of an alert
(await get("alerts")).map((alert) => alert.anounced);
// @ts-expect-error: a field of a timeline row
(await get(gamePath("id", "timeline"))).map((row) => row.p_hom);
// @ts-expect-error: a route
get("sparkline");
// @ts-expect-error: a field of a request
write(gamePath("id", "control"), { hiden: true });
