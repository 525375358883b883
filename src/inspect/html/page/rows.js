// A scrolling list that makes elements only for the rows in view, so its length costs nothing.

const ROW_HEIGHT = 19;  // As in page.css.

class Rows {
  static SPARE = 8;

  items = [];

  // `render` makes an item's row. `onPoint` and `onPick` get the item and the event.
  constructor(section, {render, onPoint, onPick}) {
    this.view = find(`${section} .rows`);
    this.body = this.view.appendChild(element('div'));
    this.render = render;
    this.view.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.view);

    const forward = (handler) => (event) => {
      const row = event.target.closest('.row');
      if (row) handler?.(this.items[row.dataset.index], event);
    };
    // Not mouseover, which scrolling under a still mouse would set off.
    this.view.addEventListener('mousemove', forward(onPoint));
    this.view.addEventListener('click', forward(onPick));
  }

  show(items) {
    this.items = items;
    this.body.style.height = `${items.length * ROW_HEIGHT}px`;
    this.draw();
  }

  get top() {
    return Math.max(0, Math.min(Math.round(this.view.scrollTop / ROW_HEIGHT), this.items.length - this.height));
  }

  get height() {
    return Math.floor(this.view.clientHeight / ROW_HEIGHT);
  }

  draw() {
    const first = Math.max(0, this.top - Rows.SPARE);
    const shown = this.items.slice(first, this.top + this.height + Rows.SPARE);
    this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.body.replaceChildren(...shown.map((item, index) => {
      const row = this.render(item);
      row.dataset.index = first + index;
      return row;
    }));
  }

  // Scrolls to the first item that passes the test, unless one that does is in view.
  reveal(test) {
    if (!this.items.slice(this.top, this.top + this.height).some(test)) {
      const index = this.items.findIndex(test);
      if (index !== NONE) this.view.scrollTop = (index - Math.floor(this.height / 3)) * ROW_HEIGHT;
    }
    this.draw();
  }
}

const row = (className, ...cells) => element('div', `row ${className}`, ...cells);
