// The run's events, as a picture above the tier that was running, and as a list.
//
// Time is logarithmic, since a JIT does most of its work in the first moments of a run.

class TimelinePane {
  static LANES = new Map([['compile', 'compiled'], ['exit', 'deoptimized'], ['retire', 'retired'], ['decline', 'declined']]);
  static LEFT = 88;
  static RIGHT = 16;
  static LANE_HEIGHT = 16;
  static AXIS_HEIGHT = 20;
  static REACH = 8;  // How near the mouse must be to an event.
  static LEAST_WAIT = 50e3;  // Shorter gaps are the scheduler's doing.

  pointed = null;

  constructor(page) {
    this.page = page;
    const {events, slices, elapsed, eventCount} = page.run;
    this.start = Math.max(1, Math.min(events[0]?.at ?? elapsed, slices[0]?.[0] ?? elapsed, elapsed / 10) * 0.7);
    this.lanes = [...TimelinePane.LANES.keys()].filter(
      (kind) => kind !== 'decline' || events.some((event) => event.kind === kind));

    const open = (event) => event?.unit && page.showUnit(event.unit);
    this.rows = new Rows('#events', {
      render: (event) => this.render(event),
      onPoint: (event) => this.point(event, false),
      onPick: open,
    });
    this.rows.show(events);
    find('#events .aside').textContent = events.length === eventCount
      ? counted(eventCount, 'event') : `${events.length.toLocaleString('en')} of ${counted(eventCount, 'event')}`;

    this.canvas = find('#timeline canvas');
    this.canvas.onmousemove = (mouse) => this.point(this.eventNear(mouse), true);
    this.canvas.onclick = (mouse) => open(this.eventNear(mouse));
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    matchMedia('(prefers-color-scheme: light)').onchange = () => this.draw();
  }

  show(unit) {
    this.rows.reveal((event) => event.unit === unit);
    this.draw();
  }

  point(event, shouldReveal) {
    if (event === this.pointed) return;
    this.pointed = event;
    this.rows.reveal((each) => shouldReveal && each === event);
    this.draw();
    this.canvas.style.cursor = event?.unit ? 'pointer' : '';
    if (event) this.page.tell(`${event.name}: ${event.details}`);
  }

  render(event) {
    const kind = span('kind', event.kind);
    kind.style.color = `var(--${event.kind})`;
    const className = event === this.pointed ? 'pointed' : event.unit && event.unit === this.page.unit ? 'lit' : '';
    return row(className, span('time', describeTime(event.at)), kind, span('', oneLine(event.name)),
               span('comment', oneLine(event.details)));
  }

  xOf(time) {
    const {LEFT, RIGHT} = TimelinePane;
    const share = Math.log(Math.max(time / this.start, 1)) / Math.log(this.page.run.elapsed / this.start);
    return LEFT + share * (this.width - LEFT - RIGHT);
  }

  yOf(kind) {
    return (this.lanes.indexOf(kind) + 0.5) * TimelinePane.LANE_HEIGHT;
  }

  eventNear({offsetX, offsetY}) {
    let [nearest, least] = [null, TimelinePane.REACH];
    for (const event of this.page.run.events) {
      const distance = Math.hypot(this.xOf(event.at) - offsetX, this.yOf(event.kind) - offsetY);
      if (distance < least && this.lanes.includes(event.kind)) [nearest, least] = [event, distance];
    }
    return nearest;
  }

  draw() {
    const {clientWidth: width, clientHeight: height} = this.canvas;
    this.width = width;
    Object.assign(this.canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
    const pen = this.canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {font: `11px ${styleOf('prose')}`, textBaseline: 'middle'});

    const bottom = height - TimelinePane.AXIS_HEIGHT;
    this.drawAxis(pen, bottom);
    this.drawTiers(pen, this.lanes.length * TimelinePane.LANE_HEIGHT + 4, bottom);
    for (const kind of this.lanes) this.drawLane(pen, kind);
  }

  drawAxis(pen, bottom) {
    pen.textAlign = 'center';
    for (let decade = 1; decade < this.page.run.elapsed; decade *= 10) {
      for (const time of [decade, 2 * decade, 5 * decade]) {
        if (time < this.start || time > this.page.run.elapsed) continue;
        pen.fillStyle = styleOf('line');
        pen.fillRect(Math.round(this.xOf(time)), 0, 1, bottom + 3);
        pen.fillStyle = styleOf('faint');
        pen.fillText(describeTime(time), this.xOf(time), bottom + 11);
      }
    }
  }

  drawLabel(pen, text, y) {
    Object.assign(pen, {fillStyle: styleOf('faint'), textAlign: 'right'});
    pen.fillText(text, TimelinePane.LEFT - 10, y);
  }

  // A stretch reaches back as far as its processor time does, so waiting leaves a gap.
  drawTiers(pen, top, bottom) {
    const {slices, tiers} = this.page.run;
    const colours = tiers.map(styleOf);
    this.drawLabel(pen, 'running', (top + bottom) / 2);
    let previous = 0;
    for (const [end, times] of slices) {
      const total = sum(times);
      const start = end - previous - total > TimelinePane.LEAST_WAIT ? end - total : previous;
      const [left, right] = [start, end].map((time) => Math.round(this.xOf(time)));
      let y = top;
      times.forEach((time, tier) => {
        pen.fillStyle = colours[tier];
        pen.fillRect(left, y, right - left, (bottom - top) * time / total);
        y += (bottom - top) * time / total;
      });
      previous = end;
    }
  }

  drawLane(pen, kind) {
    const y = this.yOf(kind);
    const events = this.page.run.events.filter((event) => event.kind === kind);
    const drawDot = (event, radius) => {
      pen.beginPath();
      pen.arc(this.xOf(event.at), y, radius, 0, 2 * Math.PI);
      pen.fill();
    };
    this.drawLabel(pen, TimelinePane.LANES.get(kind), y);
    Object.assign(pen, {fillStyle: styleOf(kind), strokeStyle: styleOf('text'), lineWidth: 1.5});
    for (const event of events) drawDot(event, 3);
    for (const event of events) {
      if (event !== this.pointed && !(event.unit && event.unit === this.page.unit)) continue;
      drawDot(event, 5);
      pen.stroke();
    }
  }
}
