// The measurements that have to be made inside the page. `page.py` evaluates this file and calls what it gives.

(async () => {
  const names = ["document", "editing", "playback", "trace", "view"];
  const loaded = await Promise.all(names.map((name) => backpathModule(`state/${name}`)));
  const [documents, editing, playback, trace, view] = loaded;
  const frame = () => new Promise(requestAnimationFrame);

  /** The time of the first frame at which a condition holds. */
  async function until(condition) {
    for (const deadline = performance.now() + 30_000; performance.now() < deadline; ) {
      const now = await frame();
      if (condition()) return now;
    }
    throw new Error(`Still waiting after 30 s for ${condition}`);
  }

  /** The milliseconds until the page has every answer that it asked for, and has painted it. */
  async function settled(change) {
    const started = performance.now();
    change();
    await until(() => document.documentElement.hasAttribute("data-settled"));
    await frame();
    return performance.now() - started;
  }

  async function frameRate(ms) {
    const started = await frame();
    for (let frames = 1; ; frames++) {
      const elapsed = (await frame()) - started;
      if (elapsed >= ms) return (1000 * frames) / elapsed;
    }
  }

  /** The frame rate while the forward pass plays, and then the backward one. */
  async function playing(ms) {
    const { length } = playback.timeline.peek();
    let sum = 0;
    for (const share of [0.05, 0.6]) {
      playback.playBetween(share * length, length);
      sum += await frameRate(ms / 2);
      if (!playback.playing.peek()) throw new Error("Playback ended before the measurement did.");
    }
    playback.seek(null);
    return sum / 2;
  }

  /** Each edit is made at the start of a frame, as a drag's is. Gives the times to the frames that show their results. */
  async function delays(count, change) {
    const shown = () => document.querySelector('.graph-figure, .diagram .mark[data-address=":loss:"]').textContent;
    const found = [];
    for (let at = 0; at < count; at++) {
      const [before, started] = [shown(), await frame()];
      change(at);
      found.push((await until(() => trace.current.peek() && shown() !== before)) - started);
    }
    return { delays: found, shown: shown(), network: JSON.stringify(documents.network.peek()) };
  }

  function edits(address) {
    const gesture = {};
    return delays(100, (at) => documents.editNumber(address, (at % 2 ? -1 : 1) * (1 + at / 100), gesture));
  }

  /** Adds a term to the last line, each time from another line so that the layout is new, and takes it away again. */
  function keystrokes() {
    const text = editing.text.peek().trimEnd();
    return delays(40, (at) => editing.type(at % 2 ? text : `${text} + v${at / 2} * ${at + 2}`));
  }

  /** A weight moves in every frame. Gives how many different traces a second the page shows meanwhile. */
  async function dragging([address, ms]) {
    const [gesture, shown, started] = [{}, new Set([trace.traced.peek()]), await frame()];
    for (let at = 1; ; at++) {
      documents.editNumber(address, Math.sin(at) / 2, gesture);
      const elapsed = (await frame()) - started;
      shown.add(trace.traced.peek());
      if (elapsed < ms) continue;
      await settled(() => {});
      const { network, trace: last } = trace.traced.peek();
      return { rate: (1000 * (shown.size - 1)) / elapsed, network: JSON.stringify(network), loss: last.loss };
    }
  }

  const open = (json) => settled(() => documents.open(JSON.parse(json)));
  const showTab = (name) => settled(() => (view.tab.value = name));
  return { dragging, edits, frameRate, keystrokes, open, playing, showTab };
})();
