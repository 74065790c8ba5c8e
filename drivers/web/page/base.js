// These files are joined, in order, into one function that runs in every frame before the game's scripts.
// `settings` holds seed, seeded, virtual, allowed, served, byScript, pictures and instruments.

const KEY = Symbol.for("playtroupe");

function sharedWithParent() {
  try {
    return window === top ? undefined : parent[KEY];
  } catch {
    return undefined; // A frame from another origin.
  }
}

// One for a page and its frames, so that they keep the same time.
const shared = sharedWithParent() ?? {
  now: 0,
  timers: new Map(),
  frames: new Map(),
  lastId: 0,
  loading: new Map(),
  notes: new Set(),
  said: [],
  keyListeners: [],
  clickable: new WeakSet(),
  canvasTexts: new WeakMap(),
};
Object.defineProperty(window, KEY, { value: shared });

const real = {
  now: performance.now.bind(performance),
  setTimeout: window.setTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  listen: EventTarget.prototype.addEventListener,
  reportError: window.reportError.bind(window),
  stringify: JSON.stringify,
  Promise,
};

function listen(target, type, listener, options = true) {
  real.listen.call(target, type, listener, options);
}

// A proxy keeps the function's name, length and look of native code.
function intercept(owner, name, around) {
  if (typeof owner?.[name] !== "function") return;
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => around(() => Reflect.apply(original, self, args), self, args),
  });
}

function afterSetting(prototype, name, after) {
  const property = Object.getOwnPropertyDescriptor(prototype, name);
  Object.defineProperty(prototype, name, {
    ...property,
    set(value) {
      property.set.call(this, value);
      after(this, value);
    },
  });
}

const channel = new MessageChannel();
const waitingForTask = [];
channel.port1.onmessage = () => waitingForTask.shift()();

// Lets promises and queued tasks run, as they would between two timers.
function nextTask() {
  return new real.Promise((resolve) => {
    waitingForTask.push(resolve);
    channel.port2.postMessage(0);
  });
}

function sleep(ms) {
  return new real.Promise((resolve) => real.setTimeout(resolve, ms));
}

function realFrame() {
  return real.Promise.race([new real.Promise((resolve) => real.requestAnimationFrame(resolve)), sleep(500)]);
}
