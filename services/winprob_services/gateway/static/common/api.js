// Requests to the gateway.

import { link } from "./address.js";

const TIMEOUT_MS = 30000;
export const RETRY_MS = 1000;

/** The gateway's answer to a request that would fail again, unlike an outage. */
export class Refusal extends Error {
  /**
   * `fields` has what is wrong with each, in words that read on from its name.
   * @param {string} message @param {number} [status] @param {Record<string, string>} fields
   */
  constructor(message, status, fields = {}) {
    super(message);
    this.status = status;
    this.fields = fields;
  }
}

/** @type {(path: string, query?: Query) => string} */
export const api = (path, query) => link(`api/v1/${path}`, query);

/** @type {<Part extends string>(id: string, part: Part) => `games/${string}/${Part}`} */
export const gamePath = (id, part) => `games/${encodeURIComponent(id)}/${part}`;

/** Sent with every request. Control puts the write token here, which is good for reading too. */
export const headers = new Headers();

/**
 * @template {Path} P
 * @param {P} path
 * @param {Query} [query]
 * @param {RequestInit} init
 * @returns {Promise<{ headers: Headers, json(): Promise<Reply<P>> }>}
 */
export async function request(path, query, init = {}) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(api(path, query), { headers, signal, ...init }).catch((cause) => {
    const problem = cause.name === "TimeoutError" ? "is slow to answer" : "cannot be reached";
    throw cause.name === "AbortError" ? cause : new Error(`the service ${problem}`, { cause });
  });
  if (response.ok) return response;
  const { error = response.statusText, fields } = await response.json().catch(() => ({}));
  const { status } = response;
  throw status < 500 && status !== 429 ? new Refusal(error, status, fields) : new Error(error);
}

/** @type {<P extends Path>(path: P, query?: Query, init?: RequestInit) => Promise<Reply<P>>} */
export const get = async (path, query, init) => (await request(path, query, init)).json();

/**
 * A function that runs `load` and hands its result to `show`, or a Refusal to `refused`. It waits out an
 * outage, and calls that come while it is busy become one more run, so answers never arrive out of order.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(result: T) => unknown} show
 * @param {(refusal: Refusal) => void} refused
 */
export function refresher(load, show, refused, pauseMs = 0) {
  let busy = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (busy) return;
    busy = true;
    while (wanted) {
      wanted = false;
      await load()
        .then(show, (error) => {
          if (error instanceof Refusal) return refused(error);
          wanted = true;
          return sleep(RETRY_MS);
        })
        .catch(reportError);
      await sleep(pauseMs);
    }
    busy = false;
  };
}

/** @param {number} ms */
const sleep = (ms) => ms && new Promise((wake) => setTimeout(wake, ms));
