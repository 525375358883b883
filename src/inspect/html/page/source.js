// The source pane: a whole file, shaded by the time that each piece of it took in any tier.

const NEWLINE = 10;
const continuesCharacter = (byte) => (byte & 0xC0) === 0x80;

// Where spans nest, the narrowest wins.
function paint(cells, spans, valueOf) {
  const widestFirst = spans.toSorted((a, b) => (b.end - b.start) - (a.end - a.start));
  for (const each of widestFirst) cells.fill(valueOf(each), each.start, each.end);
  return cells;
}

class SourcePane {
  static GUTTER = 11;  // In characters, without the line number.
  static LIT = 2;
  static CALLER = 1;

  constructor(page) {
    this.page = page;
    const focusOn = (event) => {
      const steps = this.stepsAt(Number(event.target.dataset.offset));
      return steps.length > 0 ? Focus.onSteps(page.unit, steps) : null;
    };
    this.rows = new Rows('#source', {
      render: (line) => this.render(line),
      onPoint: (_, event) => page.point(this, this.stepAt[event.target.dataset.offset], () => focusOn(event)),
      onPick: (_, event) => page.pin(focusOn(event)),
    });
    this.files = find('#files');
    this.files.append(...page.run.sources.map((source) => new Option(source.name)));
    this.files.disabled = page.run.sources.length < 2;
    this.files.onchange = () => this.showSource(page.run.sources[this.files.selectedIndex]);
    addEventListener('resize', () => this.showSource(this.source));
  }

  show(unit) {
    this.showSource(unit?.span?.source ?? this.source ?? this.page.run.sources[0]);
    if (unit?.span) this.rows.reveal((line) => line.start <= unit.span.start && unit.span.start <= line.end);
  }

  showSource(source) {
    if (!source) return;
    this.source = source;
    this.files.selectedIndex = this.page.run.sources.indexOf(source);
    const size = source.bytes.length;
    const steps = this.page.unit?.steps ?? [];
    const spans = steps.map((step, index) => ({...step.span, index})).filter((each) => each.source === source);
    this.stepAt = paint(new Int32Array(size).fill(NONE), spans, (each) => each.index);
    this.lightAt = new Uint8Array(size);
    this.timeAt = new Float32Array(size);
    for (const {start, end, time} of source.heat) {
      for (let offset = start; offset < end; ++offset) this.timeAt[offset] += time;
    }
    this.mostTime = largest(source.heat, (each) => this.timeAt[each.start]);

    const lines = this.splitLines();
    this.mostLineTime = largest(lines, (line) => line.time);
    this.rows.show(lines);
  }

  // Lines that are too long for the pane are folded, at a blank if there is one near.
  splitLines() {
    const {bytes} = this.source;
    this.numberWidth = String(bytes.reduce((count, byte) => count + (byte === NEWLINE), 1)).length;
    const width = Math.max(20, this.columnCount() - SourcePane.GUTTER - this.numberWidth);
    const times = this.source.heat.toSorted((a, b) => b.start - a.start);
    const lines = [];
    for (let start = 0, number = 1; start < bytes.length;) {
      const ahead = bytes.subarray(start, start + width + 1);
      let length = ahead.indexOf(NEWLINE);
      const endsLine = length !== NONE || ahead.length <= width;
      if (length === NONE) length = Math.min(ahead.length, width);
      const blank = ahead.lastIndexOf(' '.charCodeAt(0), width - 1);
      if (!endsLine && blank > width / 2) length = blank + 1;
      while (continuesCharacter(bytes[start + length])) ++length;

      const isFolded = start > 0 && bytes[start - 1] !== NEWLINE;
      const line = {number: isFolded ? '' : number++, start, end: start + length, time: 0};
      start = line.end + (endsLine ? 1 : 0);
      while (times.at(-1)?.start < start) line.time += times.pop().time;
      lines.push(line);
    }
    return lines;
  }

  columnCount() {
    const pen = document.createElement('canvas').getContext('2d');
    const {fontSize, fontFamily} = getComputedStyle(this.rows.view);
    pen.font = `${fontSize} ${fontFamily}`;
    return Math.floor(this.rows.view.clientWidth / pen.measureText('0').width);
  }

  // Several steps may come from one piece of text.
  stepsAt(offset) {
    const steps = this.page.unit?.steps ?? [];
    const place = steps[this.stepAt[offset]]?.span;
    return place ? steps.filter((step) => holds(place, step.span) && holds(step.span, place)) : [];
  }

  light(focus, shouldReveal) {
    const placesOf = (steps, part) => [...steps].map((step) => step[part]).filter(Boolean);
    const lit = placesOf(focus.steps, 'piece');
    if (shouldReveal && lit.length > 0 && !lit.some((each) => each.source === this.source)) {
      this.showSource(lit[0].source);
    }
    if (!this.source) return;
    const isHere = (each) => each.source === this.source;
    this.lightAt.fill(0);
    paint(this.lightAt, placesOf(focus.callers, 'span').filter(isHere), () => SourcePane.CALLER);
    paint(this.lightAt, lit.filter(isHere), () => SourcePane.LIT);
    this.rows.reveal((line) => shouldReveal && this.lightAt.subarray(line.start, line.end).includes(SourcePane.LIT));
  }

  render(line) {
    const marks = [this.stepAt, this.lightAt, this.timeAt];
    const text = span('');
    let lit = null;
    for (let start = line.start, end = start + 1; start < line.end; ++end) {
      if (end < line.end && marks.every((cells) => cells[end] === cells[start])) continue;
      const isIdle = this.stepAt[start] === NONE && this.timeAt[start] === 0;
      const part = span(isIdle ? 'idle' : '', this.source.slice(start, end).replace(/\s/g, ' '));
      part.dataset.offset = start;

      // A lit stretch is one box, however many steps it has.
      const light = this.lightAt[start];
      if (start === line.start || light !== this.lightAt[start - 1]) {
        lit = light ? text.appendChild(span(light === SourcePane.LIT ? 'lit' : 'caller')) : null;
      }
      (lit ?? text).append(heat(part, this.timeAt[start], this.mostTime));
      start = end;
    }
    return row('', this.page.run.shareCell(line.time, this.mostLineTime),
               fixedSpan('number', this.numberWidth, line.number), text);
  }
}
