// The controls, and the passing of time.

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16, 64, 256];
const EVENTS_A_SECOND = 5; // on average, at a speed of 1
const LOGGED_EVENTS = 6, SLIDER_STEPS = 2000, FETCH_AHEAD = 800, WORDS_EVERY_MS = 120;

class Player {
  /** `onLine(line, column, isError)` shows a place in the model; `fetchWindow` asks Python. */
  constructor(container, {onLine = () => {}, fetchWindow = null} = {}) {
    Object.assign(this, {onLine, fetchWindow, colours: {}, reel: null, time: 0, isPlaying: false});
    this.stage = new Stage(this);
    this.details = new Details(this);
    this.playButton = button("Play", "Play or pause (Space)", () => this.play(!this.isPlaying), "cp-play");
    this.speed = html("select", {title: "Speed (Up, Down)", "aria-label": "Speed"},
      ...SPEEDS.map(speed => html("option", {value: speed}, `${speed}×`)));
    this.speed.value = 1;
    this.slider = html("input", {
      type: "range", min: 0, max: SLIDER_STEPS, value: 0, "aria-label": "Time",
      oninput: () => this.scrub(this.slider.value / SLIDER_STEPS),
    });
    this.clockFace = html("span", {class: "cp-clock"});
    this.controls = html(
      "div", {class: "cp-controls"}, this.playButton,
      button("←", "One event back (Left)", () => this.step(-1)),
      button("→", "One event on (Right)", () => this.step(1)),
      this.speed, this.slider, this.clockFace,
    );
    this.notice = html("div", {class: "cp-notice", role: "alert"});
    this.trouble = html("div", {class: "cp-notice", role: "status"});
    this.position = html("span", {class: "cp-position"});
    this.legend = html("div", {class: "cp-legend"});
    this.log = html("div", {class: "cp-log", role: "log", "aria-label": "Latest events"});
    this.swatches = html("div", {class: "cp-swatches", ontransitionend: () => this.readColours()},
      ...COLOURS.map(name => html("i", {style: `color: var(--${name})`})));
    this.element = html(
      "div", {class: "clismo-player", tabindex: -1, onkeydown: event => this.onKey(event)},
      this.swatches, this.controls, this.notice, this.trouble,
      html("div", {class: "cp-middle"}, this.stage.element, this.details.element),
      this.legend, this.log,
    );
    container.append(this.element);
    this.setReel(null);
  }

  /** The diagram alone. */
  showScene(scene) {
    this.setReel(null);
    this.stage.show(scene, this.colours);
    this.redraw();
  }

  async load(opening) {
    this.showScene(opening.scene);
    this.opening = opening;
    this.clock = clockOf(opening);
    this.clockFace.style.minWidth = `${this.clock(opening.end).length}ch`;
    this.setReel(new Reel(opening, this.fetchWindow));
    this.readColours();
    const first = opening.windows?.[0].first ?? 1;
    const {reel} = this;
    if (opening.error) this.showError(opening.error, first);
    await this.goTo(first); // where it stays if the error's moment is too crowded to show
    if (opening.error && reel === this.reel) await this.goToError();
  }

  focus() {
    this.element.focus({preventScroll: true});
  }

  setReel(reel) {
    this.play(false);
    Object.assign(this, {reel, chosen: null, wanted: null, isSeeking: false});
    for (const part of [this.controls, this.legend, this.log]) part.hidden = !reel;
    this.notice.hidden = this.trouble.hidden = true;
    this.details.hide();
  }

  showError({message, at, code, time}, first) {
    this.notice.hidden = false;
    this.notice.replaceChildren(
      button("Start", "Go to the start", () => this.goTo(first)),
      button("Error", "Go to the error", () => this.goToError()),
      html("strong", {}, `Line ${at[0]}, at ${this.clock(time)}: `), message,
      html("br"), html("code", {}, code),
    );
  }

  goToError() {
    this.onLine(...this.opening.error.at, true);
    return this.goTo(this.opening.error.event);
  }

  onKey(event) {
    const {target, key} = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target === this.speed) return;
    if (key === " " && target.tagName === "BUTTON") return;
    const faster = by => {
      this.speed.selectedIndex = Math.min(SPEEDS.length - 1, Math.max(0, this.speed.selectedIndex + by));
    };
    const jump = by => this.scrub(this.slider.value / SLIDER_STEPS + by);
    const always = {
      "+": () => this.stage.zoom(1.25), "=": () => this.stage.zoom(1.25),
      "-": () => this.stage.zoom(0.8), "0": () => this.stage.fit(),
    };
    const action = always[key] ?? (this.reel?.window && {
      " ": () => this.play(!this.isPlaying),
      ArrowLeft: () => this.step(-1), ArrowRight: () => this.step(1),
      ArrowUp: () => faster(1), ArrowDown: () => faster(-1),
      PageUp: () => jump(-0.05), PageDown: () => jump(0.05),
      Home: () => this.goTo(this.opening.windows?.[0].first ?? 1), End: () => this.scrub(1),
      Escape: this.chosen && (() => this.chooseNothing()),
    }[key]);
    if (!action) return;
    event.preventDefault();
    action();
  }

  play(isPlaying) {
    this.isPlaying = isPlaying && Boolean(this.reel?.window);
    this.playButton.textContent = this.isPlaying ? "Pause" : "Play";
    this.log.setAttribute("aria-live", this.isPlaying ? "off" : "polite");
    this.lastTick = performance.now();
    if (this.isPlaying && !this.canReach(this.reel.event + 1)) this.scrub(0);
    this.redraw();
  }

  async step(by) {
    const {reel} = this;
    this.play(false);
    await this.goTo((this.wanted?.event ?? reel.event) + by);
    if (by > 0 && reel === this.reel && reel.window) this.stage.fly(reel.frame.moves);
  }

  canReach(event) {
    const {reel} = this;
    return event >= 1 && event <= reel.events && Boolean(reel.fetchWindow || reel.windowOf(event));
  }

  /** The times that the slider covers: the whole run, or in a file the window at hand. */
  get extent() {
    const {fetchWindow, window: {first, frames}} = this.reel;
    if (fetchWindow) return [0, this.opening.end];
    return [frames[0].time, first + frames.length > this.reel.events ? this.opening.end : frames.at(-1).time];
  }

  scrub(share) {
    if (!this.reel.window) return;
    const [start, end] = this.extent, time = start + (end - start) * Math.min(1, Math.max(0, share));
    return this.seek({time: share >= 1 ? end : time});
  }

  async goTo(event) {
    if (this.canReach(event)) await this.seek({event});
  }

  /** Only one window is fetched at a time, and only the latest wish is met. */
  async seek(wanted) {
    const {reel} = this;
    this.wanted = wanted;
    if (this.isSeeking) return;
    this.isSeeking = true;
    while (this.wanted) {
      const {time, event: given} = (wanted = this.wanted);
      let event = given ?? reel.eventAt(time);
      if (!event || !reel.windowOf(event)) event = await this.fetch(wanted);
      if (reel !== this.reel) return;
      if (wanted !== this.wanted) continue;
      this.wanted = null;
      if (!event) break;
      reel.goTo(event);
      this.time = time ?? reel.frame.time;
      this.stage.flights = [];
      this.trouble.hidden = true;
    }
    this.isSeeking = false;
    this.redraw();
  }

  async fetch(request) {
    const {reel} = this;
    try {
      return await reel.fetch(request);
    } catch (error) {
      if (reel !== this.reel) return;
      this.play(false);
      this.trouble.textContent = error.message ?? String(error);
      this.trouble.hidden = false;
    }
  }

  advance(seconds) {
    const {reel, opening} = this, pace = (opening.end || 1) / opening.events;
    const goal = this.time + seconds * pace * EVENTS_A_SECOND * Number(this.speed.value);
    let next;
    while ((next = reel.frameOf(reel.event + 1)) && next.time <= goal) {
      reel.goTo(reel.event + 1);
      this.stage.fly(next.moves);
    }
    this.time = next ? goal : Math.max(this.time, reel.frame.time);
    let beyond = reel.window.first + reel.window.frames.length;
    if (!next && !this.canReach(beyond)) {
      this.time = this.extent[1];
      this.play(false);
    } else if (beyond - reel.event < FETCH_AHEAD && this.canReach(beyond) && !reel.windowOf(beyond)) {
      if (!reel.pending.size) this.fetch({event: beyond});
    }
  }

  chooseNode(node) {
    if (node.at) this.onLine(...node.at, false);
    if (this.reel?.window) this.choose({node});
  }

  chooseClient(number) {
    const client = this.reel.state.clients.get(number);
    if (client) this.choose({number, type: client.type});
  }

  chooseNothing() {
    this.choose(null);
    this.details.hide();
  }

  choose(chosen) {
    this.chosen = chosen;
    this.stage.mark(chosen?.node?.name);
    this.redraw();
  }

  /** Asks for what happened to the chosen client before the present window. */
  async fetchHistory(chosen) {
    const {fetchWindow, window: {first}} = this.reel;
    if (!fetchWindow || first <= (chosen.knownUntil ?? 1)) return;
    chosen.knownUntil = first;
    const answer = await fetchWindow({client: chosen.number, event: first}).catch(() => ({}));
    chosen.earlier = answer.history ?? chosen.earlier;
    this.redraw();
  }

  readColours() {
    COLOURS.forEach((name, place) => {
      this.colours[name] = getComputedStyle(this.swatches.children[place]).color;
    });
    if (this.reel) this.drawLegend();
    this.redraw();
  }

  drawLegend() {
    const {scene} = this.opening;
    const item = (words, draw) => {
      const canvas = html("canvas", {width: 42, height: 42}), context = canvas.getContext("2d");
      context.scale(3, 3);
      draw(new Painter(context, this.colours, scene));
      return html("span", {}, canvas, words);
    };
    this.legend.replaceChildren(
      ...scene.types.slice(0, 28).map(({name}) => item(name, pen => pen.mark(name, 7, 7, RADIUS))),
      ...Object.entries(SERVER_STATES).map(([state, words]) => item(words, pen => pen.cell(state, 7, 7))),
      this.position,
    );
  }

  redraw() {
    this.request ??= requestAnimationFrame(() => this.tick());
  }

  tick() {
    const {reel} = this, now = performance.now();
    this.request = null;
    if (this.isPlaying && !this.isSeeking) this.advance(Math.min(0.25, (now - this.lastTick) / 1000));
    this.lastTick = now;
    this.stage.paint(reel, this.chosen?.number);
    if (!reel?.window) return;
    if (!this.isPlaying || !(now - this.lastWords < WORDS_EVERY_MS)) {
      this.lastWords = now;
      this.writeWords();
    }
    if (this.isPlaying || this.stage.flights.length) this.redraw();
  }

  writeWords() {
    const {reel, clock, chosen, time} = this, [start, end] = this.extent;
    this.clockFace.textContent = clock(time);
    this.slider.setAttribute("aria-valuetext", clock(time));
    if (!this.isSeeking) this.slider.value = ((time - start) / (end - start || 1)) * SLIDER_STEPS;
    this.position.textContent = [
      ...(time < this.opening.warmup ? ["warm-up"] : []),
      `${counted(reel.state.clients.size)} present`,
      `event ${counted(reel.event)} of ${counted(reel.events)}`,
    ].join(" · ");
    if (chosen?.node) this.details.showNode(reel, chosen.node);
    else if (chosen) {
      this.fetchHistory(chosen);
      this.details.showClient(reel, this.opening.scene, chosen);
    }
    if (this.logged === reel.frame) return;
    this.logged = reel.frame;
    const lines = [];
    for (let event = reel.event - LOGGED_EVENTS; event <= reel.event; event++) {
      const frame = reel.frameOf(event), style = {class: event === reel.event ? "cp-latest" : ""};
      for (const [, words] of frame?.lines ?? []) {
        lines.push(html("p", style, html("span", {class: "cp-when"}, clock(frame.time)), words));
      }
    }
    this.log.replaceChildren(...lines);
    this.log.scrollTop = this.log.scrollHeight;
  }
}
