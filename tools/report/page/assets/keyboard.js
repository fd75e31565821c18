// Keys. A list is one stop for Tab, and the arrows move inside it. Every other key is left to the browser.

/** @type {(target: HTMLElement, actions: Record<string, () => void>) => void} Keys are named as "Home" or "Shift+End". */
function onKeys(target, actions) {
  target.onkeydown = (event) => {
    const name = (event.shiftKey && event.key.length > 1 ? "Shift+" : "") + event.key;
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, name)) return;
    event.preventDefault();
    actions[name]();
  };
}

/** The keys that move in a list. `move` takes a number of steps. @param {(steps: number) => void} move */
function movingKeys(move) {
  return {
    ArrowUp: () => move(-1), ArrowDown: () => move(1), ArrowLeft: () => move(-1), ArrowRight: () => move(1),
    PageUp: () => move(-10), PageDown: () => move(10), Home: () => move(-Infinity), End: () => move(Infinity),
  };
}

/**
 * Call it again when the items have changed.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} items
 * @param {HTMLElement} [stop] The item at which Tab stops, unless another has the focus.
 */
function makeArrowList(list, items, stop = items[0]) {
  const focused = () => items.findIndex((item) => item === document.activeElement);
  const setStop = () => {
    stop = items[focused()] ?? stop;
    for (const item of items) item.tabIndex = item === stop ? 0 : -1;
  };
  setStop();
  for (const item of items) item.addEventListener("focus", setStop);
  const press = () => items[focused()]?.click();
  onKeys(list, { ...movingKeys((steps) => items[clamp(focused() + steps, 0, items.length - 1)].focus()), Enter: press, " ": press });
}
