// One step: let time pass, wait until nothing is under way, and look.

const TAP_MS = 2 * FRAME_MS;
const LONGEST_REST_MS = 1500;
const LONGEST_BLANK_MS = 10_000;
const LONGEST_CALL_MS = 250;
const LONGEST_KEY_WAIT_MS = 40;

function passTap() {
  record("tap");
  const end = shared.now + TAP_MS;
  for (let runs = 0; runs < 1000 && runNext(end); runs++);
  moveTo(end);
}

// A game that polls has to find the key down, so a tap lasts two frames.
for (const [down, up] of [["keydown", "keyup"], ["pointerdown", "pointerup"]]) {
  listen(window, down, (event) => event.isTrusted && (shared.tapped = true));
  listen(window, up, (event) => {
    if (!(event.isTrusted && shared.tapped && settings.virtual) || isField(event.target)) return;
    shared.tapped = false;
    passTap();
    shared.spent = (shared.spent ?? 0) + TAP_MS;
  });
}

// After the listeners above, since a tap's time passes before the game hears that the key is up.
recordEvents();

// An order may be sent along with its keys, to save a round trip. It waits here until they have been released.
listen(window, "keyup", (event) => {
  if (!event.isTrusted) return;
  shared.released = (shared.released ?? 0) + 1;
  shared.onRelease?.();
});

function keysReleased(count) {
  return new real.Promise((resolve) => {
    shared.onRelease = () => shared.released >= count && resolve(true);
    shared.onRelease();
    real.setTimeout(() => resolve(false), LONGEST_KEY_WAIT_MS);
  });
}

// Each `yield` is a chance to answer the driver, which then knows that the page has not hung.
async function* finishLoading() {
  await nextTask();
  for (let calm = !isLoading(); !calm && !shared.leaving; calm = !isLoading()) {
    await sleep(1);
    await nextTask();
    yield;
  }
}

async function* pass(ms, draws) {
  if (!settings.virtual) {
    for (const end = real.now() + ms; real.now() < end && !shared.leaving; yield) await sleep(Math.min(50, end - real.now()));
    return yield* finishLoading();
  }
  record("pass", ms);
  const end = shared.now + ms;
  // Two frames, for a game that draws every other one.
  shared.drawFrom = draws ? end - 2 * FRAME_MS : Infinity;
  yield* finishLoading();
  shared.animatedAt = shared.now;
  shared.animating = runningAnimations().length > 0;
  while (!shared.leaving && runNext(end)) {
    yield* finishLoading();
    yield;
  }
  moveTo(end);
  shared.drawFrom = Infinity;
  animate();
  if (shared.needsFrame) {
    shared.needsFrame = false;
    await realFrame();
    await nextTask();
  }
}

// How long until the reply to a move has played out: a short timer that was set, or an animation that ends.
function unrest(limit) {
  const timers = [...shared.timers.values()].filter((timer) => !timer.every && timer.depth < 40).map((timer) => timer.at - shared.now);
  const animations = runningAnimations().map((each) => each.effect?.getComputedTiming().endTime - each.currentTime);
  return Math.max(-1, ...[...timers, ...animations].filter((ms) => ms <= limit));
}

async function* playAgain(entries) {
  shared.journal = null;
  for (const [kind, ...details] of entries) {
    if (kind === "pass") yield* pass(details[0]);
    else if (kind === "tap") passTap();
    else if (kind === "turn") turn(...details);
    else dispatchAgain(...details);
    await null;
  }
  shared.journal = [];
}

function summedUp(seen) {
  Object.assign(seen, { notes: [...shared.notes], journal: shared.journal, signals: shared.agent?.take() });
  seen.moment = [shared.now, shared.random];
  shared.journal &&= [];
  shared.notes.clear();
  shared.said = [];
  shared.released = 0;
  return seen;
}

async function* perform({ ms, rest, frames, arriving, holding, draws, starting, again, turned, typed }) {
  if (typed) shared.agent?.type(typed);
  if (turned) record("turn", turned), turn(turned);
  if (again) return yield* playAgain(again), summedUp(look());
  // An order that was sent while a link was being followed finds the next page, still loading.
  if (!arriving && !shared.arrived) {
    for (const end = real.now() + LONGEST_WAIT_MS; document.readyState !== "complete" && real.now() < end; yield) await sleep(5);
    arriving = true;
  }
  shared.arrived = true;
  const spent = shared.spent ?? 0;
  shared.spent = 0;
  shared.tapped = false;
  // A real frame takes 16 ms. A game on a canvas gets one only when its elements have changed.
  const moved = !holding && shared.layoutWatcher && (shared.mayHaveMoved || shared.animating || !document.querySelector("canvas"));
  if (frames || arriving || moved) {
    shared.mayHaveMoved = false;
    for (let count = frames ? 3 : 1; count--; ) await realFrame();
  }
  yield* pass(arriving ? Math.max(ms, 500) : Math.max(0, ms - spent), draws);
  if (holding) return {};
  for (let left = LONGEST_REST_MS, wait, rounds = 0; rest && settings.virtual && rounds < 40 && (wait = unrest(left)) >= 0; rounds++) {
    yield* pass(wait, draws);
    left -= wait;
  }
  let seen = look();
  // A blank page may be between two scenes.
  for (let waited = 0; !seen.picture && !shared.blank && waited < LONGEST_BLANK_MS && !shared.leaving; waited += 250) {
    if (arriving) await sleep(25);
    yield* pass(settings.virtual ? 250 : 50, draws);
    seen = look();
  }
  shared.blank = !seen.picture;
  if (starting && settings.virtual) shared.journal = [];
  return summedUp(seen);
}

if (window === top) {
  let underWay;
  shared.obey = async (order) => {
    if (!isAllowed(location.href)) return real.stringify({ away: true });
    if (order?.arriving) shared.leaving = null;
    else if (order?.keys && !(await keysReleased(order.keys))) return real.stringify({ early: true });
    else if (order?.keys) await nextTask();
    underWay = order ? perform(order) : underWay;
    if (!underWay) return real.stringify({ leaving: true });
    for (const began = real.now(); !shared.leaving; ) {
      const { done, value } = await underWay.next();
      if (done && !shared.leaving) return real.stringify(value);
      if (real.now() - began > LONGEST_CALL_MS) return real.stringify({ more: true });
    }
    return real.stringify({ leaving: true });
  };
}
