// Reads the data that page.cpp writes, and knows which things belong together.

const NONE = -1;

const readData = (id) => JSON.parse(document.getElementById(id).textContent);

// Offsets count bytes, as the compiler's do.
class Source {
  static decoder = new TextDecoder('utf-8', {ignoreBOM: true});

  constructor(name, text) {
    this.name = name;
    this.bytes = new TextEncoder().encode(text);
    this.heat = [];
  }

  slice(start, end) {
    return Source.decoder.decode(this.bytes.subarray(start, end));
  }
}

class Run {
  constructor(data) {
    Object.assign(this, data);
    this.sources = data.sources.map(([name, text]) => new Source(name, text));
    this.sampledTime = sum(data.tierTimes);
    this.units = data.units.map((fields) => new Unit(this, fields));
    this.unitsByNumber = new Map(this.units.map((unit) => [unit.number, unit]));
    this.events = data.events.map(([kind, at, unit, name, details]) => (
      {kind, at, unit: this.unitsByNumber.get(unit), name, details}));
    for (const [fields, time] of data.heat) {
      const place = this.spanOf(fields);
      place.source.heat.push({...place, time});
    }
  }

  spanOf(fields) {
    return fields && {source: this.sources[fields[0]], start: fields[1], end: fields[2]};
  }

  // A cell that gives a share of the run's time.
  shareCell(time, most) {
    const className = time > most / 4 ? 'share is-hot' : 'share';
    return heat(span(className, describeShare(time, this.sampledTime)), time, most);
  }
}

// One compilation of a function. Its code is read only when it is first shown.
class Unit {
  constructor(run, [number, name, place, bytes, time, compileTime, count, whyRetired]) {
    Object.assign(this, {run, number, name, bytes, time, compileTime, count, whyRetired});
    this.span = run.spanOf(place);
  }

  load() {
    if (this.steps) return;
    const data = readData(`unit-${this.number}`);
    this.steps = data.steps.map(([place, piece, definition, bytecode]) => (
      {span: this.run.spanOf(place), piece: this.run.spanOf(piece), definition, bytecode, time: 0}));

    // An origin is one use of a step. Its chain is that step, then the calls it is inlined at.
    const chainOf = (id) => (
      id === NONE ? [] : [this.steps[data.origins[id][0]], ...chainOf(data.origins[id][1])]);
    const origins = data.origins.map((_, id) => chainOf(id));
    const nowhere = [];

    const irLines = data.irLines.map(([text, note, origin, value, block, successors]) => (
      {text, note, chain: origins[origin] ?? nowhere, value, block, successors}));
    this.stages = data.stages.map(([name, ids]) => ({name, lines: ids.map((id) => irLines[id])}));

    this.assembly = data.assembly.map(
      ([offset, role, origin, value, label, mnemonic, operands, comment, time]) => (
        {offset, role, chain: origins[origin] ?? nowhere, value, label, mnemonic, operands, comment, time}));
    this.timeByValue = new Map();
    for (const {chain, value, time} of this.assembly) {
      for (const step of chain) step.hasCode = true;
      if (chain.length > 0) chain[0].time += time;
      if (value !== NONE) this.timeByValue.set(value, time + (this.timeByValue.get(value) ?? 0));
    }
  }
}

function holds(outer, inner) {
  return outer?.source === inner?.source && outer?.start <= inner?.start && inner.end <= outer.end;
}

// What the user points at, and so what every pane lights.
class Focus {
  steps = new Set();
  callers = new Set();
  chains = null;  // If null, every use of the steps is lit.
  values = new Set();
  labels = new Set();
  description = '';

  // A step that left no code stands for the piece of source that it is part of.
  static onSteps(unit, steps) {
    const focus = new Focus();
    focus.steps = new Set(steps);
    if (!steps.some((step) => step.hasCode)) {
      const owner = unit.steps.find((step) => step.hasCode && holds(step.piece, steps[0].span));
      if (owner) focus.steps.add(owner);
    }
    focus.description = `${steps[0].bytecode}   in ${steps[0].definition}`;
    return focus;
  }

  // Lines of the IR or of the machine code.
  static onLines(lines) {
    const focus = new Focus();
    focus.chains = new Set();
    for (const {chain, value} of lines) {
      if (value !== NONE) focus.values.add(value);
      if (chain.length === 0) continue;
      focus.chains.add(chain);
      focus.steps.add(chain[0]);
      for (const caller of chain.slice(1)) focus.callers.add(caller);
    }
    if (lines.length === 1 && lines[0].chain.length > 0) {
      const [{chain, operands, note, comment}] = lines;
      const definitions = chain.map((step) => step.definition).join(', inlined into ');
      focus.description = `${chain[0].bytecode}   in ${definitions}   ${note || comment || ''}`;
      focus.labels = new Set(operands?.split(/\W+/).filter(Boolean));
    }
    return focus;
  }

  classOf(line) {
    if (this.values.has(line.value)) return 'pointed';
    const isLit = this.chains?.has(line.chain) ?? line.chain.some((step) => this.steps.has(step));
    return isLit ? 'lit' : '';
  }
}
