// Draws the control-flow graph of the IR that is shown.
//
// The layout is in layers, after Sugiyama: each block lies below its predecessors, an edge that
// skips layers gets a waypoint in each, and one sweep down puts each node under those above it.
// Back edges go around the right side, and very long edges around the left.

const NODE = {width: 64, height: 22, gap: 10, pitch: 42};
const WAYPOINT_WIDTH = 2;
const MAX_WAYPOINTS = 16;
const LANE = 8;
const MARGIN = 8;

function svg(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

class Layout {
  layers = [];
  paths = [];    // Each is a list of nodes, going down.
  detours = [];  // Edges that go around the side.

  // Only back edges go backward in the blocks' order.
  constructor(blocks) {
    this.nodes = blocks.map((block, rank) => ({block, rank, layer: 0, width: NODE.width, above: []}));
    const byId = new Map(this.nodes.map((node) => [node.block.id, node]));
    const edges = this.nodes.flatMap((from) => from.block.successors.map((id) => [from, byId.get(id)]));
    for (const [from, to] of edges) {
      if (to.rank > from.rank) to.layer = Math.max(to.layer, from.layer + 1);
    }
    for (const node of this.nodes) (this.layers[node.layer] ??= []).push(node);
    for (const [from, to] of edges) this.addEdge(from, to);
    this.layers.forEach((layer) => this.place(layer));
    this.placeDetours();
  }

  addEdge(from, to) {
    const isBack = to.rank <= from.rank;
    if (isBack || to.layer - from.layer > MAX_WAYPOINTS) {
      this.detours.push({from, to, side: isBack ? 1 : -1});
      return;
    }
    const path = [from];
    for (let layer = from.layer + 1; layer < to.layer; ++layer) {
      path.push({layer, width: WAYPOINT_WIDTH, above: [path.at(-1)]});
      this.layers[layer].push(path.at(-1));
    }
    to.above.push(path.at(-1));
    this.paths.push([...path, to]);
  }

  // Packs the nodes from the left, then shifts them all to be as near their wishes as they can.
  place(layer) {
    for (const node of layer) node.wish = sum(node.above.map((each) => each.x)) / (node.above.length || 1);
    layer.sort((a, b) => a.wish - b.wish);
    let edge = -Infinity;
    for (const node of layer) {
      node.x = Math.max(node.wish, edge + node.width / 2);
      edge = node.x + node.width / 2 + NODE.gap;
    }
    const shift = sum(layer.map((node) => node.wish - node.x)) / layer.length;
    for (const node of layer) Object.assign(node, {x: node.x + shift, y: node.layer * NODE.pitch});
  }

  // Each takes the first lane that is clear of the layers it passes, and inner loops choose first.
  placeDetours() {
    const reach = (side) => this.layers.map((layer) => (
      layer.reduce((most, node) => Math.max(most, side * node.x + node.width / 2), -Infinity)));
    const reaches = new Map([[1, reach(1)], [-1, reach(-1)]]);
    const lengthOf = ({from, to}) => Math.abs(from.layer - to.layer);
    for (const detour of this.detours.sort((a, b) => lengthOf(a) - lengthOf(b))) {
      const first = Math.min(detour.from.layer, detour.to.layer);
      const end = first + lengthOf(detour) + 1;
      const lane = LANE + reaches.get(detour.side).slice(first, end).reduce((a, b) => Math.max(a, b));
      reaches.get(detour.side).fill(lane, first, end);
      detour.x = detour.side * lane;
    }
    this.left = -largest(reaches.get(-1), Number) - MARGIN;
    this.width = largest(reaches.get(1), Number) + MARGIN - this.left;
    this.top = -NODE.height / 2 - MARGIN;
    this.height = this.layers.length * NODE.pitch + MARGIN;
  }
}

function drawEdge(className, outline, to, x) {
  const tip = to.y - NODE.height / 2;
  return [svg('path', {class: `edge ${className}`, d: outline}),
          svg('path', {class: `arrow ${className}`, d: `M${x},${tip} l-3,-5 h6 z`})];
}

function drawPath(path) {
  const [half, to] = [NODE.height / 2, path.at(-1)];
  // An edge meets a block on the side that it comes from.
  const toward = (node, other) => (
    node.block ? node.x + Math.max(-1, Math.min(1, (other.x - node.x) / NODE.width)) * NODE.width / 4 : node.x);
  let x = toward(path[0], path[1]);
  let outline = `M${x},${path[0].y + half}`;
  for (let i = 1; i < path.length; ++i) {
    const [node, bend, next] = [path[i], path[i].y - NODE.pitch / 2 - 2, toward(path[i], path[i - 1])];
    outline += ` C${x},${bend} ${next},${bend} ${next},${node.y - half - 4}`;
    if (node !== to) outline += ` V${node.y + half}`;
    x = next;
  }
  return drawEdge('', outline, to, x);
}

// It runs in the gaps between layers, so that it crosses no block.
function drawDetour({from, to, side, x}) {
  const [start, end] = [from, to].map((node) => node.x + side * NODE.width * 0.38);
  const [below, above] = [from.y + NODE.height / 2, to.y - NODE.height / 2];
  const [across, along] = [4 * side, -4 * side];
  const outline = `M${start},${below} v2 q0,4 ${across},4 H${x - across} q${across},0 ${across},${along}`
    + ` V${above - 10 - along} q0,${along} ${-across},${along} H${end + across} q${-across},0 ${-across},4 v2`;
  return drawEdge(side > 0 ? 'back' : '', outline, to, end);
}

class GraphPane {
  static LEAST_SCALE = 0.8;

  constructor(page) {
    this.page = page;
    this.view = find('#graph .picture');
    this.nodes = [];
  }

  showStage(unit, index) {
    const layout = new Layout(blocksOf(unit.stages[index].lines));
    this.nodes = layout.nodes;
    for (const node of this.nodes) {
      node.time = sum(node.block.lines.map((line) => unit.timeByValue.get(line.value) ?? 0));
    }
    const mostTime = largest(this.nodes, (node) => node.time);
    const {left, top, width, height} = layout;
    const fit = Math.min(this.view.clientWidth / width, (this.view.clientHeight - 2) / height, 1.15);
    const scale = Math.max(fit, GraphPane.LEAST_SCALE);
    const picture = svg('svg', {viewBox: [left, top, width, height].join(' '), width: width * scale, height: height * scale});
    for (const path of layout.paths) picture.append(...drawPath(path));
    for (const detour of layout.detours) picture.append(...drawDetour(detour));
    for (const node of this.nodes) picture.append(node.shape = this.drawBlock(node, mostTime));
    this.view.replaceChildren(picture);
    const hottest = this.nodes.find((node) => node.time === mostTime);
    this.view.scrollLeft = (hottest.x - left) * scale - this.view.clientWidth / 2;
    this.scrollTo(hottest);
    find('#graph .aside').textContent = counted(this.nodes.length, 'block');
  }

  drawBlock({block, x, y, time}, mostTime) {
    const leaves = block.lines.at(-1).text.startsWith('Exit');
    const caption = describeShare(time, this.page.run.sampledTime) || (leaves ? 'exit' : '');
    const shape = svg('g', {class: leaves ? 'block leaves' : 'block', transform: `translate(${x},${y})`},
      svg('rect', {x: -NODE.width / 2, y: -NODE.height / 2, width: NODE.width, height: NODE.height, rx: 5}),
      svg('text', {y: 4}, `b${block.id} ${caption}`.trim()));
    shape.onmousemove = () => this.page.point(this, block, () => Focus.onLines(block.lines));
    shape.onclick = () => this.page.pin(Focus.onLines(block.lines));
    return heat(shape, time, mostTime);
  }

  scrollTo({shape}) {
    const [frame, box] = [this.view, shape].map((each) => each.getBoundingClientRect());
    if (box.top < frame.top || box.bottom > frame.bottom) this.view.scrollTop += box.top - frame.top - frame.height / 2;
    if (box.left < frame.left || box.right > frame.right) this.view.scrollLeft += box.left - frame.left - frame.width / 2;
  }

  light(focus, shouldReveal) {
    const having = (className) => this.nodes.filter(
      (node) => node.block.lines.some((line) => focus.classOf(line) === className));
    const pointed = having('pointed');
    const lit = new Set(pointed.length > 0 ? pointed : having('lit'));
    for (const node of this.nodes) node.shape.classList.toggle('lit', lit.has(node));
    if (shouldReveal && lit.size > 0) this.scrollTo([...lit][0]);
  }
}
