// The masthead of every page: its delay, the connection, and a line for what went wrong.

import { Board } from "./board.js";
import "./delay.js";
import { $, render } from "./dom.js";

export const showProblem = (text) => render($("#problem"), text);

/** A refusal is an answer, so it is no lost connection. */
export function showConnection({ ready, lost, stale, refusal }) {
  const trouble = lost ? "Connection lost" : stale && "Data is stale";
  render($("#connection"), !refusal && (trouble || (ready && "Connected")));
  $("#connection").classList.toggle("connected", !trouble);
}

/** A Board whose connection shows in the masthead. */
export function follow(filter, changed) {
  let refusal = "";
  const board = new Board(filter, (event, data) => {
    showConnection(board);
    if (refusal !== board.refusal) showProblem((refusal = board.refusal));
    changed(event, data);
  });
  return board;
}
