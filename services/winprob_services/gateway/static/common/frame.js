// The masthead of every page: its links, the delay, the connection, and a line for what went wrong.

import { link, options, remember } from "./address.js";
import { Board } from "./board.js";
import { $, render } from "./dom.js";

/** Give the links between pages the present delay and token. */
export function carryOptions() {
  for (const anchor of document.querySelectorAll("nav a"))
    anchor.href = link(anchor.getAttribute("href").split("?")[0]);
}
carryOptions();

const delay = $("#delay input");
delay.value = options.delay ?? "";
$("#delay").onsubmit = (event) => {
  event.preventDefault();
  delay.blur();
};
delay.onblur = () => {
  if (delay.value === (options.delay ?? "") || !delay.reportValidity()) return;
  remember({ delay: Number(delay.value) || null });
  location.reload();
};

export const showProblem = (text) => render($("#problem"), text);

/** A Board whose connection shows in the masthead. */
export function follow(filter, changed) {
  let refusal = "";
  const board = new Board(filter, (event, data) => {
    const trouble = board.lost ? "Connection lost" : board.stale && "Data is stale";
    render($("#connection"), trouble || (board.ready && "Connected"));
    $("#connection").classList.toggle("connected", !trouble);
    if (refusal !== board.refusal) showProblem((refusal = board.refusal));
    changed(event, data);
  });
  return board;
}
