// Each line is newer than Chromium 103, so the check fails if it accepts one.
[2, 1].toSorted();
Object.groupBy([1], String);
Promise.withResolvers();
new Set([1]).union(new Set([2]));
AbortSignal.any([]);
URL.canParse("/");
document.body.checkVisibility();
document.body.showPopover();
document.startViewTransition(() => {});
