// The page's address: its options, and the two that follow the user to every other page and request.

export const options = Object.fromEntries(new URLSearchParams(location.search));

/** A relative address, so that the pages work under a proxy's path prefix too. */
export function link(path, query = {}) {
  return path + search({ delay: options.delay, token: options.token, ...query });
}

/** Change options without loading the page again, so that its address can be shared as it stands. */
export function remember(changes) {
  history.replaceState(null, "", location.pathname + search(Object.assign(options, changes)));
}

function search(query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}
