// A worker, because a background tab's own timers slow to one a minute.

setInterval(() => postMessage(null), 100);
