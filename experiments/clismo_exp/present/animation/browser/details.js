// The panel about the chosen client or box.

const MOST_LISTED = 40;

class Details {
  /** `player` gives `chooseClient(number)`, `chooseNothing()`, `goTo(event)`, `clock` and `focus()`. */
  constructor(player) {
    this.player = player;
    this.body = html("div");
    const close = button("×", "Close (Escape)", () => player.chooseNothing(), "cp-close");
    this.element = html("aside", {class: "cp-details", hidden: "", "aria-label": "Details"}, close, this.body);
  }

  showClient(reel, scene, chosen) {
    const {state} = reel, {clock} = this.player, client = state.clients.get(chosen.number);
    const parts = [html("h3", {}, `${chosen.type} ${chosen.number}`)];
    if (client) {
      const doing = {waiting: "Waiting", served: "In service", blocked: "Blocked"}[client.state];
      const shared = scene.types.find(type => type.name === client.type)?.attributes;
      const held = [...state.servers.values()].filter(server => server.client === client.number);
      parts.push(
        html("p", {}, `${doing} at ${client.step}. Arrived at ${clock(client.arrived)}.`),
        ...section("Attributes", Object.entries({...shared, ...client.attributes})
          .map(([name, value]) => [`${name} = ${value}`])),
        ...section("Holds", held.map(({owner, number, state}) => [`${owner} ${number}: ${state}`])),
      );
    } else {
      parts.push(html("p", {}, "Not in the system at this moment."));
    }
    const {first} = reel.window;
    const earlier = (chosen.earlier ?? []).filter(([event]) => event < first);
    const lines = [...earlier, ...reel.history(chosen.number)].slice(-MOST_LISTED);
    const history = lines.map(([event, time, words], place) => [
      time === lines[place - 1]?.[1] ? "" : html("div", {class: "cp-when"}, clock(time)),
      this.link(words.replace(`${chosen.type} ${chosen.number} `, ""), () => this.player.goTo(event)),
    ]);
    if (!reel.fetchWindow && first > 1 && client?.arrived < reel.window.frames[0].time) {
      history.unshift(["Its earlier events are not in this file."]);
    }
    this.fill([...parts, ...section("History", history)]);
  }

  showNode(reel, node) {
    const parts = [html("h3", {}, node.name), ...node.facts.map(fact => html("p", {}, fact))];
    const {state} = reel, counts = state.pools.get(node.name) ?? {};
    const servers = Object.entries(SERVER_STATES).filter(([key]) => counts[key]);
    parts.push(
      ...section("Servers", servers.map(([key, words]) => [`${counted(counts[key])} ${words}`])),
      ...section("Levels", (node.levels ?? []).map(({key, label, start}) =>
        [`${label} = ${state.levels.get(key)?.[0] ?? start}`])),
    );
    for (const [row, title] of [["served", "In service"], ["waiting", "Waiting, from the front"]]) {
      const clients = state.inOrder(node.name, row);
      const lines = clients.slice(0, MOST_LISTED).map(client => [
        this.link(`${client.type} ${client.number}`, () => this.player.chooseClient(client.number)),
        client.state === "blocked" ? ", blocked" : "",
      ]);
      if (clients.length > MOST_LISTED) lines.push([`and ${counted(clients.length - MOST_LISTED)} more`]);
      parts.push(...section(title, lines));
    }
    this.fill(parts);
  }

  link(words, onclick) {
    return html("button", {type: "button", class: "cp-link", onclick}, words);
  }

  /** Unchanged content is left alone, so that a link keeps the focus and can be clicked. */
  fill(parts) {
    this.element.hidden = false;
    if (parts.map(part => part.textContent).join("") === this.body.textContent) return;
    if (this.body.contains(document.activeElement)) this.element.firstChild.focus();
    this.body.replaceChildren(...parts);
  }

  hide() {
    if (this.element.contains(document.activeElement)) this.player.focus();
    this.element.hidden = true;
  }
}

function section(title, lines) {
  return lines.length ? [html("h4", {}, title), ...lines.map(line => html("p", {}, ...line))] : [];
}
