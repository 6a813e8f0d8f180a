// The measurements that have to be made inside the page. `page.py` evaluates this file and calls what it gives.

(async () => {
  const names = ["document", "playback", "runs", "trace", "training", "view"];
  const loaded = await Promise.all(names.map((name) => import(`./static/js/state/${name}.js`)));
  const [documents, playback, runs, trace, training, view] = loaded;
  const frame = () => new Promise(requestAnimationFrame);
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

  /** The milliseconds until the page has every answer that it asked for, and has painted it. */
  async function settled(change) {
    const started = performance.now();
    change();
    do await frame();
    while (!document.documentElement.hasAttribute("data-settled"));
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

  /** Each edit is made at the start of a frame, as a drag's is. Gives the time to the frame that shows its loss. */
  async function edits(count) {
    const address = { layer: 2, name: "b", index: [0], grad: false };
    const [gesture, found] = [{}, []];
    const shown = () => document.querySelector('.diagram .mark[data-address=":loss:"]').textContent;
    for (let at = 0; at < count; at++) {
      const [before, started] = [shown(), await frame()];
      documents.editNumber(address, (at % 2 ? -1 : 1) * (1 + at / count), gesture);
      let painted;
      do painted = await frame();
      while (!trace.current.peek() || shown() === before);
      found.push(painted - started);
    }
    return { delays: found, shown: shown(), network: documents.network.peek() };
  }

  async function updatesASecond(ms) {
    const step = () => runs.run.peek().moments.at(-1).step;
    const nextAnswer = async () => {
      for (const before = step(); step() === before; ) await sleep(2);
      return [step(), performance.now()];
    };
    training.pace.value = "full";
    training.train();
    await sleep(1000);
    const [first, started] = await nextAnswer();
    await sleep(ms);
    const [last, ended] = await nextAnswer();
    training.pause();
    return (1000 * (last - first)) / (ended - started);
  }

  const open = (json) => settled(() => documents.open(JSON.parse(json)));
  const showTab = (name) => settled(() => (view.tab.value = name));
  return { edits, frameRate, open, playing, showTab, updatesASecond };
})();
