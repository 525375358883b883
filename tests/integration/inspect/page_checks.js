// Uses each page in the frames as a reader would, and writes a line about each check in the body.

const BASE = [
  function fillsEveryPane(page) {
    for (const pane of ['functions', 'source', 'bytecode', 'ir', 'assembly', 'events']) {
      expect(page.all(`#${pane} .row`).length > 0, pane);
    }
    expect(page.all('#graph .block').length > 0, 'blocks');
    const canvas = page.one('#timeline canvas');
    expect(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean), 'timeline');
  },

  function loadsNothing(page) {
    expect(page.window.performance.getEntriesByType('resource').length === 0, 'resources');
    expect(page.all('[src], [href]').length === 0, 'links');
  },

  function lightsTheOtherPanes(page) {
    const isLit = (pane) => page.all(`#${pane} .lit, #${pane} .pointed`).length > 0;
    for (const pointed of ['#source [data-offset]', '#bytecode .row', '#ir .row', '#assembly .row', '#graph .block']) {
      page.leave();
      expect(!isLit('assembly'), 'lit with nothing pointed at');
      const lightsAll = (_, index) => {
        page.send(page.all(pointed)[index], 'mousemove');
        return ['source', 'bytecode', 'ir', 'assembly', 'graph'].every(isLit);
      };
      expect(page.all(pointed).some(lightsAll), pointed);
    }
  },

  function stepsThroughThePasses(page) {
    const stages = [];
    for (; !page.one('#earlier').disabled; page.one('#earlier').click()) stages.push(page.text('#stage'));
    expect(stages[0] === 'with registers' && page.text('#stage') === 'after lowering', stages);
    page.one('body').dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight', bubbles: true}));
    expect(page.text('#stage') === stages.at(-1), 'the arrow key');
  },
];

const OWN = {
  'forth.html': [function shadesTheHotLine(page) {
    const hottest = page.all('#source .row').filter((row) => row.querySelector('.is-hot'));
    expect(hottest.some((row) => /xor|dup \*/.test(row.textContent)), 'heat');
    expect(page.all('#graph .edge.back').length > 0, 'a back edge');
  }],

  'omega.html': [function tellsOfRetirement(page) {
    expect(page.all('#functions .retired').length > 0, 'a retired function');
  }],

  'markup.html': [function keepsTextAsText(page) {
    const name = '</script><img/src=x/onerror=injected=1><!--';
    expect(page.text('#title') === name, page.text('#title'));
    expect(page.text('#source').includes('"é&amp;?\\'), page.text('#source'));
    expect(page.all('img').length === 0 && !page.window.injected, 'markup');
  }],

  'many.html': [function makesOnlyWhatIsInView(page) {
    expect(/compiled [\d,]{5,} functions/.test(page.text('#totals')), page.text('#totals'));
    expect(page.all('body *').length < 5000, `${page.all('body *').length} elements`);
    page.one('#filter').value = 'w777';
    page.send(page.one('#filter'), 'input');
    page.one('#functions .row').click();
    expect(page.text('#title').startsWith('w777') && page.text('#source').includes(': w777 '), 'w777');
  }],
};

function expect(condition, what) {
  if (!condition) throw new Error(what);
}

function pageIn({contentWindow: window, contentDocument: document}) {
  const page = {
    window,
    one: (selector) => document.querySelector(selector),
    all: (selector) => [...document.querySelectorAll(selector)],
    text: (selector) => page.one(selector).textContent,
    send: (target, type) => target?.dispatchEvent(new MouseEvent(type, {bubbles: true})),
    leave: () => page.send(page.one('section'), 'mouseleave'),
  };
  return page;
}

addEventListener('load', () => {
  const lines = [];
  for (const frame of document.querySelectorAll('iframe')) {
    const name = frame.getAttribute('src');
    for (const check of [...OWN[name] ?? [], ...BASE]) {
      try {
        check(pageIn(frame));
        lines.push(`passed ${name} ${check.name}`);
      } catch (error) {
        lines.push(`FAILED ${name} ${check.name}: ${error.message}`);
      }
    }
  }
  document.body.textContent = lines.join('\n');
});
