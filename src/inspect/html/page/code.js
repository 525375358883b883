// The panes that list a function's bytecode, IR and machine code.

// A pane whose rows can be pointed at. A subclass gives render(), focusOn() and classOf().
class CodePane {
  constructor(page, section) {
    this.page = page;
    this.aside = find(`${section} .aside`);
    this.rows = new Rows(section, {
      render: (item) => this.render(item),
      onPoint: (item) => page.point(this, item, () => this.focusOn(item)),
      onPick: (item) => page.pin(this.focusOn(item)),
    });
  }

  light(focus, shouldReveal) {
    const wanted = this.rows.items.some((item) => this.classOf(item) === 'pointed') ? 'pointed' : 'lit';
    this.rows.reveal((item) => shouldReveal && this.classOf(item) === wanted);
  }
}

class BytecodePane extends CodePane {
  static MAX_WIDTH = 26;

  constructor(page) {
    super(page, '#bytecode');
  }

  show(unit) {
    const startsDefinition = (step, index) => step.definition !== unit.steps[index - 1]?.definition;
    this.mostTime = largest(unit.steps, (step) => step.time);
    this.width = Math.min(largest(unit.steps, (step) => step.bytecode.length), BytecodePane.MAX_WIDTH);
    this.aside.textContent = counted(unit.steps.length, 'instruction');
    this.rows.show(unit.steps.flatMap(
      (step, index) => (startsDefinition(step, index) ? [{heading: step.definition}, step] : [step])));
  }

  focusOn(item) {
    const {unit} = this.page;
    return Focus.onSteps(unit, item.bytecode === undefined
      ? unit.steps.filter((step) => step.definition === item.heading) : [item]);
  }

  classOf(step) {
    const {steps, callers} = this.page.focus;
    return steps.has(step) ? 'pointed' : callers.has(step) ? 'lit' : '';
  }

  render(step) {
    if (step.bytecode === undefined) return row('', span('definition', oneLine(step.heading)));
    const {source, start, end} = step.span ?? {};
    const text = oneLine(source?.slice(start, Math.min(end, start + BytecodePane.MAX_WIDTH)) ?? '');
    return row(`${this.classOf(step)} ${step.hasCode ? '' : 'idle'}`,
               this.page.run.shareCell(step.time, this.mostTime),
               fixedSpan('', this.width, oneLine(step.bytecode)),
               span('comment', step.bytecode.startsWith(text) ? '' : text));
  }
}

// The lines of a stage, marked with what became of them, and with those that it removed put back.
function compareStages(before, after) {
  const keyOf = (line) => (line.block === NONE ? line.value : `b${line.block}`);
  const [old, kept] = [before, after].map((lines) => new Map(lines.map((line) => [keyOf(line), line])));
  const removedAfter = new Map();
  let removed = null;
  for (const line of before) {
    if (kept.has(keyOf(line))) {
      removedAfter.set(keyOf(line), removed = []);
    } else {
      removed.push({...line, change: 'removed'});
    }
  }
  return after.flatMap((line) => {
    const earlier = old.get(keyOf(line));
    const change = !earlier ? 'added' : earlier.text === line.text ? '' : 'changed';
    return [{...line, change}, ...removedAfter.get(keyOf(line)) ?? []];
  });
}

// A stage's lines, grouped under their labels.
function blocksOf(lines) {
  const blocks = [];
  for (const line of lines) {
    if (line.block !== NONE) blocks.push({id: line.block, successors: line.successors, lines: []});
    blocks.at(-1).lines.push(line);
  }
  return blocks;
}

class IrPane extends CodePane {
  static WORDS = /(?<faint>"(?:\\.|[^"])*"|\b\w+=[^\s"]*)|(?<value>\bv\d+\b)|(?<label>\bb\d+\b)|(?<guard>\b(?:Guard|Poll|Exit)\b)|(?<literal>-?\b\d[\w.]*)/g;
  static MAX_WIDTH = 28;

  constructor(page) {
    super(page, '#ir');
    find('#earlier').onclick = () => page.stepPass(-1);
    find('#later').onclick = () => page.stepPass(1);
  }

  showStage({stages}, index) {
    const {name, lines} = stages[index];
    const isPass = index > 0 && index < stages.length - 1;
    const shown = isPass ? compareStages(stages[index - 1].lines, lines) : lines;
    const changes = ['added', 'changed', 'removed']
      .map((change) => [shown.filter((line) => line.change === change).length, change])
      .filter(([count]) => count > 0).map((pair) => pair.join(' '));

    find('#stage').textContent = index === stages.length - 1 ? 'with registers' : `after ${name}`;
    this.aside.textContent = isPass ? changes.join(', ') || 'reordered' : counted(lines.length, 'line');
    find('#earlier').disabled = index === 0;
    find('#later').disabled = index === stages.length - 1;
    find('#passes').replaceChildren(...stages.map((stage, each) => this.buttonFor(stages, each, index)));
    this.width = Math.min(largest(lines, (line) => line.text.length + 2), IrPane.MAX_WIDTH);
    this.blocks = blocksOf(lines);
    this.rows.show(shown);
    this.rows.reveal((line) => line.change);
  }

  buttonFor(stages, index, current) {
    const button = element('button', index === current ? 'current' : '');
    button.title = stages[index].name;
    button.onclick = () => this.page.showStage(index);
    return button;
  }

  focusOn(line) {
    return Focus.onLines(this.blocks.find((block) => block.id === line.block)?.lines ?? [line]);
  }

  classOf(line) {
    return this.page.focus.classOf(line);
  }

  render(line) {
    const text = (line.block === NONE ? '  ' : '') + oneLine(line.text);
    return row(this.classOf(line) || (line.change ?? ''),
               fixedSpan('', this.width, ...coloured(text, IrPane.WORDS)), span('comment', line.note));
  }
}

class AssemblyPane extends CodePane {
  static WORDS = /(?<faint>\b\w+ ptr\b)|(?<label>\b(?:L|exit|data)\d+\b)|(?<literal>\b\d\w*)|(?<register>\b[a-z]\w*)/g;

  constructor(page) {
    super(page, '#assembly');
  }

  show(unit) {
    this.mostTime = largest(unit.assembly, (line) => line.time);
    this.labelWidth = largest(unit.assembly, (line) => line.label.length) + 2;
    this.mnemonicWidth = largest(unit.assembly, (line) => line.mnemonic.length);
    this.aside.textContent = `${counted(unit.bytes, 'byte')}, compiled in ${describeTime(unit.compileTime)}`
      + (unit.whyRetired ? `, retired: ${unit.whyRetired}` : '');
    this.rows.show(unit.assembly);
    this.rows.reveal((line) => line.time === this.mostTime);
  }

  focusOn(line) {
    return Focus.onLines([line]);
  }

  classOf(line) {
    const {focus} = this.page;
    return focus.classOf(line) || (focus.labels.has(line.label) ? 'lit' : '');
  }

  render(line) {
    const operands = line.role === 'plain' ? coloured(line.operands, AssemblyPane.WORDS) : [line.operands];
    return row(this.classOf(line),
               this.page.run.shareCell(line.time, this.mostTime),
               span('offset', line.offset.toString(16).padStart(4, '0')),
               fixedSpan('label', this.labelWidth, line.label && `${line.label}:`),
               fixedSpan(`mnemonic ${line.role}`, this.mnemonicWidth, line.mnemonic),
               span(line.role, ...operands),
               span(line.role === 'guard' ? 'comment guard' : 'comment', line.comment && `; ${oneLine(line.comment)}`));
  }
}
