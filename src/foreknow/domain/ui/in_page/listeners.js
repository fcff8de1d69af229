// Runs before the page's own scripts, since a page cannot be asked afterwards which elements listen for clicks.
(() => {
  const listened = (window[Symbol.for("foreknow.listeners")] = new WeakMap());
  const add = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (this instanceof Element) listened.set(this, (listened.get(this) ?? new Set()).add(type));
    return add.call(this, type, ...rest);
  };
})();
