// Finds the labels of the diagram that overlap each other or are cut off.

export const clashes = () => {
  const frame = document.querySelector(".diagram .viewport").getBoundingClientRect();
  const shown = (element) => element.checkVisibility({ opacityProperty: true });
  const labels = [...document.querySelectorAll(".diagram .numbers text")].filter(
    (text) => text.textContent && shown(text),
  );
  const controls = [...document.querySelectorAll(".structure .control > .button, .structure .quick > *")];
  const boxes = [...labels, ...controls]
    .map((element) => {
      const { left, right, top, bottom, height } = element.getBoundingClientRect();
      // A line of text has room above and below its letters.
      const spare = element.tagName === "text" ? height * 0.24 : 0;
      // The activation's name is drawn under its own drop-down, for the pictures that have no controls.
      const under =
        element.matches(".hint") &&
        document.elementFromPoint((left + right) / 2, top + height / 2)?.closest(".quick, .summary");
      return {
        text: element.textContent || element.ariaLabel,
        left,
        right,
        top: top + spare,
        bottom: bottom - spare,
        under,
      };
    })
    .filter(({ under }) => !under);
  const clashes = boxes.flatMap((a, at) =>
    boxes
      .slice(0, at)
      .filter((b) => a.left < b.right - 0.5 && b.left < a.right - 0.5 && a.top < b.bottom && b.top < a.bottom)
      .map((b) => `${a.text} | ${b.text}`),
  );
  const { scrollWidth, clientWidth } = document.querySelector(".diagram .scroller");
  const outside = boxes.filter(
    ({ left, right }) => scrollWidth <= clientWidth && (left < frame.left - 1 || right > frame.right + 1),
  );
  const wider = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
  return { count: boxes.length, clashes: [...clashes, ...outside.map(({ text }) => `${text} is cut off`), ...wider] };
};
