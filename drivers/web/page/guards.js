// Dialogs, popups and ways out of the game, none of which may stall a run.

function isAllowed(address) {
  const url = URL.parse(address, location.href);
  return url?.protocol === "javascript:" || url?.protocol === "about:" || settings.allowed.includes(url?.origin);
}

// A dialog's words go on the screen, and it is answered as by someone who wants to go on.
function dialog(answer) {
  return (message = "", suggestion = "") => {
    shared.said = [...shared.said.slice(-3), String(message).slice(0, 400)];
    return answer(suggestion);
  };
}
window.alert = dialog(() => undefined);
window.confirm = dialog(() => true);
window.prompt = dialog((suggestion) => String(suggestion) || "Ada");
window.print = () => {};
window.open = () => {
  shared.notes.add("The game opened a popup, which was closed.");
  const nothing = () => {};
  const popup = document.implementation.createHTMLDocument();
  return { closed: false, close: nothing, focus: nothing, blur: nothing, postMessage: nothing, location: {}, document: popup };
};

// A service worker would outlive the episode. The page is told that it has one, which never takes control.
if (window.ServiceWorkerContainer && window.origin !== "null") {
  const done = async () => true;
  const worker = Object.assign(new EventTarget(), { state: "activated", scriptURL: location.href, postMessage() {} });
  const registration = Object.assign(new EventTarget(), {
    scope: URL.parse(".", location.href)?.href,
    active: worker,
    installing: null,
    waiting: null,
    update: async () => registration,
    unregister: done,
    showNotification: done,
    sync: { register: done },
    pushManager: { getSubscription: async () => null },
  });
  navigator.serviceWorker.register = async () => registration;
  Object.defineProperty(navigator.serviceWorker, "ready", { get: async () => registration });
}

// Each would cross to the driver, and a chatty game would crawl.
for (const level of ["log", "info", "debug", "warn", "trace", "table", "dir"]) console[level] = () => {};

if (window === top && window.navigation) {
  listen(navigation, "navigate", (event) => {
    if (shared.retired) return;
    if (event.downloadRequest !== null) {
      shared.notes.add("The game began a download, which was dropped.");
      event.preventDefault();
    } else if (!isAllowed(event.destination.url)) {
      shared.notes.add("The game tried to leave for another site, and was kept where it was.");
      event.preventDefault();
    } else if (!event.destination.sameDocument) {
      shared.leaving = event;
    }
  });
  // A router may take the navigation over, and stay in this document.
  for (const type of ["navigatesuccess", "navigateerror"]) listen(navigation, type, () => (shared.leaving = null));
  // Going back would lead to the last episode.
  intercept(History.prototype, "back", (original) => navigation.currentEntry.index > shared.firstEntry && original());
  shared.firstEntry = navigation.currentEntry?.index ?? 0;
}

// Games save as they unload. At the end of an episode they are not told, so nothing outlives it.
for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange", "blur"])
  listen(window, type, (event) => shared.retired && event.stopImmediatePropagation());
// Returns whether the game has now stopped for good.
shared.retire ??= () => {
  history.scrollRestoration = "manual";
  shared.retired = true;
  return settings.virtual && !shared.hasWorkers && !shared.loading.size;
};
