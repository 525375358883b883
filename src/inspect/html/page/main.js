// Ties the panes together: which function and pass they show, and what they light.

class FunctionsPane {
  constructor(page) {
    this.page = page;
    const {units} = page.run;
    this.rows = new Rows('#functions', {
      render: (unit) => this.render(unit),
      onPick: (unit) => page.showUnit(unit),
    });
    this.rows.show(units);
    find('#filter').oninput = ({target}) => this.rows.show(
      units.filter((unit) => unit.name.toLowerCase().includes(target.value.toLowerCase())));
  }

  show(unit) {
    this.rows.reveal((each) => each === unit);
  }

  step(direction) {
    const {items} = this.rows;
    const next = items[items.indexOf(this.page.unit) + direction];
    if (next) this.page.showUnit(next);
  }

  render(unit) {
    const {run} = this.page;
    const name = span(unit.whyRetired ? 'name retired' : 'name', oneLine(unit.name));
    name.title = unit.whyRetired ? `${unit.name}, retired: ${unit.whyRetired}` : unit.name;
    return row(unit === this.page.unit ? 'current' : '', run.shareCell(unit.time, run.units[0].time), name);
  }
}

class Page {
  static HINT = 'Point at anything to light what belongs to it, and click to keep it lit. '
    + '← and → step through the passes, ↑ and ↓ through the functions.';

  unit = null;
  focus = new Focus();
  pinned = new Focus();
  pointedAt = null;

  constructor(run) {
    this.run = run;
    this.functions = new FunctionsPane(this);
    this.source = new SourcePane(this);
    this.bytecode = new BytecodePane(this);
    this.ir = new IrPane(this);
    this.assembly = new AssemblyPane(this);
    this.graph = new GraphPane(this);
    this.timeline = new TimelinePane(this);
    this.showTotals();
    this.listen();
    this.showUnitOfAddress();
  }

  showTotals() {
    const {run} = this;
    const dropped = run.compilations > run.units.length ? ` (${run.units.length.toLocaleString('en')} are shown)` : '';
    find('#totals').textContent = [
      `ran for ${describeTime(run.elapsed)}`,
      `compiled ${counted(run.compilations, 'function')} in ${describeTime(run.compileTime)}${dropped}`,
      counted(run.exitCount, 'deoptimization'),
    ].join('  ·  ');
    document.body.classList.toggle('is-brief', run.heat.length === 0);
    run.tiers.forEach((tier, index) => {
      const share = describeShare(run.tierTimes[index], run.sampledTime);
      const swatch = element('i');
      swatch.style.background = `var(--${tier})`;
      if (share) find('#tiers').append(span('', swatch, `${tier} `, element('b', '', share)));
    });
  }

  listen() {
    const keys = new Map([
      ['ArrowLeft', () => this.stepPass(-1)], ['ArrowRight', () => this.stepPass(1)],
      ['ArrowUp', () => this.functions.step(-1)], ['ArrowDown', () => this.functions.step(1)],
      ['Escape', () => this.pin(null)],
    ]);
    addEventListener('keydown', (event) => {
      const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (!keys.has(event.key) || isModified || event.target.matches?.('input, select')) return;
      event.preventDefault();
      keys.get(event.key)();
    });
    addEventListener('hashchange', () => this.showUnitOfAddress());
    for (const section of document.querySelectorAll('section')) {
      section.onmouseleave = () => this.point(null, null, () => null);
    }
  }

  // The address ends in the function's number, so that a link can lead to one.
  showUnitOfAddress() {
    const {unitsByNumber, first, units} = this.run;
    const unit = unitsByNumber.get(Number(location.hash.slice(1))) ?? unitsByNumber.get(first) ?? units[0];
    if (unit) return this.showUnit(unit);
    this.source.show(null);
    return this.tell('Nothing was compiled in this run.');
  }

  showUnit(unit) {
    unit.load();
    this.unit = unit;
    this.focus = this.pinned = new Focus();
    history.replaceState(null, '', `#${unit.number}`);
    find('#title').textContent = oneLine(unit.name);
    document.title = `${unit.name} · Hotglass`;
    for (const pane of [this.bytecode, this.ir, this.assembly]) pane.rows.view.scrollTo(0, 0);
    for (const pane of [this.functions, this.source, this.bytecode, this.assembly, this.timeline]) pane.show(unit);
    this.showStage(unit.stages.length - 1);
  }

  showStage(index) {
    this.stage = index;
    this.ir.showStage(this.unit, index);
    this.graph.showStage(this.unit, index);
    this.light(null);
  }

  stepPass(direction) {
    if (this.unit?.stages[this.stage + direction]) this.showStage(this.stage + direction);
  }

  // The focus is made only if the mouse has come to something else.
  point(pane, item, makeFocus) {
    if (item === this.pointedAt) return;
    this.pointedAt = item;
    this.focus = makeFocus() ?? this.pinned;
    this.light(pane);
  }

  pin(focus) {
    this.focus = this.pinned = focus ?? new Focus();
    this.light(null);
  }

  // The other panes scroll to what is lit, but never the one under the mouse.
  light(pointedPane) {
    if (!this.unit) return;
    for (const pane of [this.source, this.bytecode, this.ir, this.assembly, this.graph]) {
      pane.light(this.focus, pane !== pointedPane);
    }
    this.tell(this.focus.description || Page.HINT);
  }

  tell(text) {
    find('#status').textContent = text.replace(/\s/g, ' ');
  }
}

const page = new Page(new Run(readData('run')));
