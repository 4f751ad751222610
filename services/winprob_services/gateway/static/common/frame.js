// The masthead of every page: its delay, the connection, and a line for what went wrong.

import { Board } from "./board.js";
import { hasBadDelay } from "./delay.js";
import { $, render } from "./dom.js";

/** @param {Child} text */
export const showProblem = (text) => render($("#problem"), text);

/**
 * A refusal is an answer, so it is no lost connection.
 * @param {{ ready: boolean, lost: boolean, stale: boolean, refusal?: string }} connection
 */
export function showConnection({ ready, lost, stale, refusal }) {
  const trouble = lost ? "Connection lost" : stale && "Data is stale";
  render($("#connection"), !refusal && (trouble || (ready && "Connected")));
  $("#connection").classList.toggle("connected", !trouble);
}

/**
 * A Board whose connection shows in the masthead.
 * @param {Query} filter @param {(message: BoardEvent) => void} changed
 */
export function follow(filter, changed) {
  let refusal = "";
  const board = new Board(filter, (message) => {
    showConnection(board);
    if (refusal !== board.refusal && !hasBadDelay) showProblem((refusal = board.refusal));
    changed(message);
  });
  return board;
}
