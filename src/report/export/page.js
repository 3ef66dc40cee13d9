// Sorts tables and folds trees. A page is whole without it.
(() => {
  'use strict';

  function onPress(element, act) {
    element.tabIndex = 0;
    element.addEventListener('click', act);
    element.addEventListener('keydown', event => event.key === 'Enter' && act());
  }

  // Missing numbers go last either way.
  function sort(table, heading) {
    const isNumber = heading.classList.contains('number'), body = table.tBodies[0];
    const falls = heading.ariaSort ? heading.ariaSort === 'ascending' : isNumber;
    const keyOf = cell => isNumber ? parseFloat(cell.dataset.value) : cell.textContent;
    const compare = isNumber ? (a, b) => a - b : new Intl.Collator('en', { numeric: true }).compare;
    const entries = [...body.rows].map(row => ({ row, key: keyOf(row.cells[heading.cellIndex]) }));
    entries.sort((a, b) => Number.isNaN(a.key) - Number.isNaN(b.key)
      || (falls ? compare(b.key, a.key) : compare(a.key, b.key)) || 0);
    for (const other of heading.parentElement.cells)
      other.ariaSort = other !== heading ? null : falls ? 'descending' : 'ascending';
    body.replaceChildren();
    for (const { row } of entries)
      body.append(row);
  }

  const depthOf = row => Number(row?.dataset.depth ?? -1);

  function fold(parent) {
    parent.ariaExpanded = parent.ariaExpanded === 'false';
    let closedAt = parent.ariaExpanded === 'true' ? Infinity : depthOf(parent);
    for (let row = parent; depthOf(row = row.nextElementSibling) > depthOf(parent);) {
      row.hidden = depthOf(row) > closedAt;
      if (!row.hidden)
        closedAt = row.ariaExpanded === 'false' ? depthOf(row) : Infinity;
    }
  }

  for (const heading of document.querySelectorAll('.sortable th'))
    onPress(heading, () => sort(heading.closest('table'), heading));
  for (const row of document.querySelectorAll('.tree tbody tr')) {
    if (depthOf(row.nextElementSibling) > depthOf(row)) {
      row.ariaExpanded = true;
      onPress(row, () => fold(row));
    }
  }
})();
