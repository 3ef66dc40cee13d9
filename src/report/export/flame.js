// Zoom and search for a flame graph. Names are only ever read and written as text.
(() => {
  'use strict';
  const SVG = 'http://www.w3.org/2000/svg', HTML = 'http://www.w3.org/1999/xhtml';
  const TOOLS_WIDTH = 440, TOOLS_HEIGHT = 34, PADDING = 4, GAP = 7, MIN_LABEL_WIDTH = 28;
  const ROUNDING = 1e-7;

  const flame = document.querySelector('.flame');
  const plot = flame.querySelector('.frames');
  const caption = flame.querySelector('.caption');
  const usualCaption = caption.textContent;
  const margin = Number(plot.getAttribute('x'));
  const frames = new Map([...plot.children].map(element => [element, {
    element,
    name: element.dataset.name,
    start: parseFloat(element.getAttribute('x')) / 100,
    width: parseFloat(element.getAttribute('width')) / 100,
    y: Number(element.getAttribute('y')),
  }]));
  const [root] = frames.values();
  if (!root)
    return;
  let zoomed = root;

  const add = (parent, space, tag, properties) =>
    parent.appendChild(Object.assign(document.createElementNS(space, tag), properties));
  const holder = add(flame, SVG, 'foreignObject');
  const tools = add(holder, HTML, 'div', { className: 'tools' });
  const tally = add(tools, HTML, 'output');
  const field = add(tools, HTML, 'input', { type: 'search', placeholder: 'Search functions  /' });
  const reset = add(tools, HTML, 'button', { textContent: 'Reset Zoom' });
  const ruler = document.createElementNS(HTML, 'canvas').getContext('2d');
  const measure = text => ruler.measureText(text).width;
  ruler.font = `12px ${getComputedStyle(flame).fontFamily}`;

  function shorten(name, room) {
    while (measure(name) > room && name.includes('::'))
      name = name.slice(name.indexOf('::') + 2);
    if (measure(name) <= room)
      return name;
    const letters = [...name].slice(0, room / 3);
    while (letters.length && measure(letters.join('') + '…') > room)
      letters.pop();
    return letters.join('') + '…';
  }

  function label(frame, pixels) {
    const text = frame.element.lastElementChild, figure = frame.element.dataset.figure;
    const room = pixels - 2 * PADDING;
    text.textContent = pixels < MIN_LABEL_WIDTH ? '' : shorten(frame.name, room);
    if (text.textContent && figure && measure(text.textContent + figure) + GAP <= room)
      add(text, SVG, 'tspan', { textContent: figure }).setAttribute('dx', GAP);
  }

  function layOut() {
    const width = flame.getBoundingClientRect().width - 2 * margin;
    if (width <= 0)
      return;
    plot.setAttribute('width', width);
    holder.setAttribute('x', margin + width - TOOLS_WIDTH);
    reset.disabled = zoomed === root;
    for (const frame of frames.values()) {
      const start = Math.max(frame.start, zoomed.start);
      const end = Math.min(frame.start + frame.width, zoomed.start + zoomed.width);
      const pixels = (end - start) / zoomed.width * width;
      const isShown = end - start > ROUNDING && pixels >= 0.1;
      frame.element.style.display = isShown ? '' : 'none';
      if (!isShown)
        continue;
      frame.element.setAttribute('x', (start - zoomed.start) / zoomed.width * width);
      frame.element.setAttribute('width', pixels >= 3 ? pixels - 1 : pixels);
      frame.element.classList.toggle('caller', frame.y > zoomed.y);
      label(frame, pixels);
    }
  }

  function zoom(frame) {
    zoomed = frame;
    layOut();
  }

  // Time under several matches counts once.
  function search() {
    const wanted = field.value.toLowerCase(), matches = [];
    let covered = 0, reach = 0;
    for (const frame of frames.values()) {
      const isMatch = wanted !== '' && frame !== root && frame.name.toLowerCase().includes(wanted);
      frame.element.classList.toggle('match', isMatch);
      if (isMatch)
        matches.push(frame);
    }
    for (const { start, width } of matches.sort((a, b) => a.start - b.start)) {
      covered += Math.max(0, start + width - Math.max(start, reach));
      reach = Math.max(reach, start + width);
    }
    flame.classList.toggle('searching', wanted !== '');
    const bound = flame.dataset.whole === '1' ? '' : 'at least ';
    tally.textContent = !wanted ? '' : !matches.length ? 'No frame matches'
      : `Matches: ${bound}${(100 * covered).toFixed(1)}%`;
  }

  const frameOf = event => frames.get(event.target.closest('svg'));
  plot.addEventListener('click', event => zoom(frameOf(event) ?? zoomed));
  flame.addEventListener('pointerover', event => {
    const title = frameOf(event)?.element.firstElementChild.textContent;
    caption.textContent = title?.replaceAll('\n', '  ·  ') ?? usualCaption;
  });
  reset.addEventListener('click', () => zoom(root));
  field.addEventListener('input', search);
  addEventListener('resize', layOut);
  addEventListener('keydown', event => {
    if (event.key === '/' && event.target !== field) {
      event.preventDefault();
      field.focus();
    } else if (event.key === 'Escape') {
      field.value = '';
      search();
      zoom(root);
    }
  });

  holder.setAttribute('y', plot.getAttribute('y') - TOOLS_HEIGHT - 2);
  holder.setAttribute('width', TOOLS_WIDTH);
  holder.setAttribute('height', TOOLS_HEIGHT);
  flame.removeAttribute('viewBox');
  flame.setAttribute('width', '100%');
  flame.style.height = `${flame.getAttribute('height')}px`;
  flame.style.background = 'var(--paper)';
  flame.classList.add('live');
  plot.classList.remove('edged');
  layOut();
})();
