// The diagram, which can be moved and zoomed, with the canvas over it.

const ROW_LABELS = {waiting: "queue", served: "service", servers: "servers"};
const FLIGHT_MS = 450, MOST_FLIGHTS = 200, TRACK_POINTS = 24;
const LARGEST_FIT = 1.5, SMALLEST_FIT = 0.3;

class Stage {
  /** `player` is told of `chooseNode(node)`, `chooseClient(number)` and `redraw()`. */
  constructor(player) {
    this.player = player;
    this.picture = svg("g");
    this.canvas = html("canvas");
    this.element = html(
      "div", {class: "cp-stage"},
      svg("svg", {role: "group", "aria-label": "Flow diagram"}, this.picture),
      this.canvas,
      html(
        "div", {class: "cp-zoom", onpointerdown: event => event.stopPropagation()},
        button("−", "Zoom out (-)", () => this.zoom(0.8)),
        button("+", "Zoom in (+)", () => this.zoom(1.25)),
        button("Fit", "Fit the diagram (0)", () => this.fit()),
      ),
    );
    this.view = {x: 0, y: 0, scale: 1};
    this.isFitted = true;
    this.flights = [];
    this.listen();
    new ResizeObserver(() => (this.isFitted ? this.fit() : this.moved())).observe(this.element);
  }

  show(scene, colours) {
    this.scene = scene;
    this.nodes = new Map(scene.nodes.map(node => [node.name, node]));
    this.painter = new Painter(this.canvas.getContext("2d"), colours, scene);
    this.flights = [];
    this.lines = new Map();
    this.tracks = new Map();
    this.groups = new Map(scene.nodes.map(node => [node.name, this.drawNode(node)]));
    this.picture.replaceChildren(
      ...scene.edges.map(edge => this.drawEdge(edge)),
      ...scene.edges.filter(edge => edge.label)
        .map(({x, y, label}) => svg("text", {class: "cp-label", x, y: y + 3.5}, label)),
      ...this.groups.values(),
    );
    if (this.isFitted) this.fit();
  }

  drawEdge(edge) {
    const line = svg("path", {class: "cp-line", d: edge.line});
    if (edge.kind === "way") this.lines.set(JSON.stringify([edge.sent ?? edge.from, edge.to]), line);
    return svg("g", {class: `cp-${edge.kind}`}, line, svg("path", {class: "cp-head", d: edge.head}));
  }

  drawNode(node) {
    const {width, height, kind} = node, isTerminal = kind === "type" || kind === "end";
    const fact = (words, y) => svg("text", {class: "cp-fact", x: INSET, y}, words);
    const place = kind === "end"
      ? {x: width / 2, y: 19, "text-anchor": "middle"}
      : {x: isTerminal ? 25 : INSET, y: isTerminal ? 19 : 17};
    return svg(
      "g",
      {
        class: `cp-node cp-${kind}`, transform: `translate(${node.x} ${node.y})`,
        tabindex: 0, role: "button", "aria-label": node.name,
        onkeydown: event => event.key === "Enter" && this.player.chooseNode(node),
        onfocus: event => event.target.matches(":focus-visible") && this.reveal(node),
      },
      svg("rect", {width, height, rx: isTerminal ? 16 : 6}),
      svg("text", {class: "cp-title", ...place}, node.title),
      ...node.shown.map((words, row) => fact(words, 31 + row * (this.scene.line - 3))),
      ...node.rows.map(row => fact(row.label ?? ROW_LABELS[row.kind], row.top + 11.5)),
    );
  }

  mark(name) {
    for (const [each, group] of this.groups) group.classList.toggle("cp-chosen", each === name);
  }

  listen() {
    const {element} = this;
    let drag = null;
    element.addEventListener("pointerdown", event => {
      if (event.button === 0) drag = {x: event.clientX, y: event.clientY, from: {...this.view}};
    });
    element.addEventListener("pointermove", event => {
      if (!event.buttons) drag = null;
      if (!drag) return this.hover(event);
      const dx = event.clientX - drag.x, dy = event.clientY - drag.y;
      drag.hasMoved ||= Math.hypot(dx, dy) > 4;
      if (!drag.hasMoved) return;
      element.setPointerCapture(event.pointerId);
      this.setView({...drag.from, x: drag.from.x + dx, y: drag.from.y + dy});
    });
    element.addEventListener("pointerup", event => {
      const {spot, node} = drag && !drag.hasMoved ? this.under(event) : {};
      drag = null;
      if (spot?.client) this.player.chooseClient(spot.client);
      else if (node) this.player.chooseNode(node);
    });
    element.addEventListener("wheel", event => {
      event.preventDefault();
      const {left, top} = element.getBoundingClientRect();
      this.zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
    }, {passive: false});
  }

  under(event) {
    if (!this.scene) return {};
    const {left, top} = this.element.getBoundingClientRect(), {view} = this;
    const x = (event.clientX - left - view.x) / view.scale;
    const y = (event.clientY - top - view.y) / view.scale;
    const distance = spot => Math.max(Math.abs(spot.x - x), Math.abs(spot.y - y));
    return {
      spot: this.painter.spots.filter(spot => distance(spot) <= 6.5).sort((a, b) => distance(a) - distance(b))[0],
      node: this.scene.nodes.find(n => x >= n.x && x <= n.x + n.width && y >= n.y && y <= n.y + n.height),
    };
  }

  hover(event) {
    const {spot, node} = this.under(event);
    this.element.title = spot?.title ?? (node ? [node.name, ...node.facts].join("\n") : "");
  }

  fit() {
    if (!this.scene) return;
    const [left, top, width, height] = this.scene.frame, {clientWidth, clientHeight} = this.element;
    const whole = Math.min(clientWidth / width, clientHeight / height, LARGEST_FIT);
    const scale = Math.max(whole, SMALLEST_FIT);
    const x = Math.max(0, (clientWidth - width * scale) / 2) - left * scale;
    const y = Math.max(0, (clientHeight - height * scale) / 2) - top * scale;
    this.setView({x, y, scale});
    this.isFitted = true;
  }

  zoom(by, x = this.element.clientWidth / 2, y = this.element.clientHeight / 2) {
    const {view} = this, scale = Math.min(4, Math.max(0.05, view.scale * by));
    const grown = scale / view.scale;
    this.setView({x: x - (x - view.x) * grown, y: y - (y - view.y) * grown, scale});
  }

  reveal(node) {
    const {clientWidth, clientHeight} = this.element, {x, y, scale} = this.view;
    const left = x + node.x * scale, top = y + node.y * scale;
    const shift = (start, size, room) => (start < 0 || start + size > room ? (room - size) / 2 - start : 0);
    const dx = shift(left, node.width * scale, clientWidth);
    const dy = shift(top, node.height * scale, clientHeight);
    if (dx || dy) this.setView({x: x + dx, y: y + dy, scale});
  }

  setView(view) {
    this.view = view;
    this.isFitted = false;
    this.picture.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
    this.moved();
  }

  moved() {
    this.size = [this.element.clientWidth, this.element.clientHeight];
    this.player.redraw();
  }

  /** Moves take no time in a model, so a mark flies along the edge after its client has arrived. */
  fly(moves = []) {
    if (matchMedia("(prefers-reduced-motion)").matches) return;
    for (const [type, from, to] of moves.slice(0, MOST_FLIGHTS - this.flights.length)) {
      const key = JSON.stringify([from, to]);
      if (!this.tracks.has(key)) this.tracks.set(key, this.track(this.lines.get(key), from, to));
      if (this.tracks.get(key)) this.flights.push({type, points: this.tracks.get(key), since: performance.now()});
    }
  }

  track(line, ...names) {
    if (!line) {
      const ends = names.map(name => this.nodes.get(name));
      return ends.every(Boolean) && ends.map(n => ({x: n.x + n.width / 2, y: n.y + n.height / 2}));
    }
    const length = line.getTotalLength();
    return Array.from({length: TRACK_POINTS + 1}, (_, n) => line.getPointAtLength((n * length) / TRACK_POINTS));
  }

  /** Without a reel, it only clears the canvas. */
  paint(reel, chosen) {
    const {canvas, painter, view} = this, ratio = devicePixelRatio, context = canvas.getContext("2d");
    const [width, height] = this.size ?? [0, 0];
    if (canvas.width !== Math.round(width * ratio)) canvas.width = Math.round(width * ratio);
    if (canvas.height !== Math.round(height * ratio)) canvas.height = Math.round(height * ratio);
    context.resetTransform();
    context.clearRect(0, 0, canvas.width, canvas.height);
    if (painter) painter.spots = [];
    if (!reel?.window) return;
    context.setTransform(view.scale * ratio, 0, 0, view.scale * ratio, view.x * ratio, view.y * ratio);
    painter.begin(reel, chosen, view.scale);
    const overlaps = (start, size, shift, room) =>
      shift + start * view.scale < room && shift + (start + size) * view.scale > 0;
    for (const node of this.scene.nodes) {
      if (overlaps(node.x, node.width, view.x, width) && overlaps(node.y, node.height, view.y, height)) {
        painter.node(node);
      }
    }
    const now = performance.now();
    this.flights = this.flights.filter(flight => now - flight.since < FLIGHT_MS);
    for (const {type, points, since} of this.flights) {
      const along = ((now - since) / FLIGHT_MS) * (points.length - 1), share = along % 1;
      const a = points[Math.floor(along)], b = points[Math.ceil(along)];
      painter.mark(type, a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, RADIUS);
    }
  }
}
