// Starts the page, or tells a browser that is too old for it. Its syntax is old enough for any browser to run.

{
  const supported =
    typeof Map.groupBy === "function" && "popover" in HTMLElement.prototype && CSS.supports("selector(&)");
  const notServed = location.protocol === "file:" && document.getElementById("not-served");
  if (notServed) {
    notServed.removeAttribute("hidden");
  } else if (supported) {
    const main = document.createElement("script");
    main.type = "module";
    main.src = String(/** @type {HTMLElement} */ (document.currentScript).dataset.main);
    document.head.appendChild(main);
  } else {
    /** @type {HTMLElement} */ (document.getElementById("too-old")).removeAttribute("hidden");
  }
}
