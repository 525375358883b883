// Makes elements, and puts numbers into words. Text only ever enters the page as text nodes.

const find = (selector) => document.querySelector(selector);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const span = (className, ...children) => element('span', className, ...children);

function fixedSpan(className, characters, ...children) {
  const made = span(className, ...children);
  made.style.minWidth = `${characters}ch`;
  return made;
}

// Shades an element by its time, against the most that any of its kind has.
function heat(target, time, most) {
  if (time > 0) target.classList.add('heated');
  target.style.setProperty('--warmth', time > 0 ? 0.12 + 0.88 * Math.sqrt(time / most) : 0);
  return target;
}

// Splits code into spans. The pattern's named groups give their classes.
function coloured(text, pattern) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    const className = Object.keys(match.groups).find((name) => match.groups[name]);
    parts.push(text.slice(end, match.index), span(className, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

function describeTime(microseconds) {
  const [amount, unit] = microseconds < 1e3 ? [microseconds, 'µs']
    : microseconds < 1e6 ? [microseconds / 1e3, 'ms'] : [microseconds / 1e6, 's'];
  return `${Number(amount.toPrecision(3))} ${unit}`;
}

function describeShare(part, whole) {
  const percent = 100 * part / whole;
  return percent >= 0.05 ? `${percent.toFixed(percent < 9.95 ? 1 : 0)}%` : '';
}

const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const oneLine = (text) => text.replace(/\s+/g, ' ');
const largest = (items, measure) => items.reduce((most, item) => Math.max(most, measure(item)), 0);
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const styleOf = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
