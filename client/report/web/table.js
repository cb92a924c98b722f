// A table that sorts by any column, and grows a page at a time.
import {fill, html} from './dom.js';
import {fixed, rounded} from './format.js';
import {button, emptyNote, quiet} from './widgets.js';

const textOrder = new Intl.Collator('en', {numeric: true});

/**
 * What is not known comes last either way.
 * @param {string | number} a
 * @param {string | number} b
 * @param {number} direction
 */
function compareCells(a, b, direction) {
    if (typeof a === 'string' || typeof b === 'string')
        return direction * textOrder.compare(String(a), String(b));
    return Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || direction * (a - b) || 0;
}

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row} row
 */
function tableCell(column, row) {
    const value = column.value(row);
    const numeric = typeof value === 'number';
    const plain = numeric ? rounded(value) : value;
    const cell = html(
        'td',
        {class: column.style || (numeric ? 'number' : '')},
        column.show ? column.show(row) : plain,
    );
    if (!numeric) cell.title = value;
    return cell;
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {object} options
 * @param {string} [options.sortBy] The title of the column that starts in descending order.
 * @param {number} [options.page]
 * @param {(line: HTMLElement, row: Row) => void} [options.decorate]
 */
export function table(columns, rows, {sortBy = '', page = 100, decorate} = {}) {
    if (!rows.length) return emptyNote('Nothing to show.');

    const numeric = columns.map(column => typeof column.value(rows[0]) === 'number');
    const body = html('tbody', {});
    const more = html('div', {class: 'more'});
    const sorted = [...rows];
    let shown = page;

    const paint = () => {
        fill(
            body,
            sorted.slice(0, shown).map(row => {
                const line = html('tr', {}, ...columns.map(column => tableCell(column, row)));
                if (decorate) decorate(line, row);
                return line;
            }),
        );
        more.hidden = shown >= rows.length;
        fill(more, [
            button('Show more', showMore),
            quiet(`${fixed(shown)} of ${fixed(rows.length)} rows`),
        ]);
    };
    const showMore = () => {
        shown = Math.max(2 * shown, shown + 50);
        paint();
    };
    /** @param {number} index */
    const sort = index => {
        const before = heads[index].getAttribute('aria-sort');
        const descending = before ? before === 'ascending' : numeric[index];
        const {value} = columns[index];
        heads.forEach(head => head.removeAttribute('aria-sort'));
        heads[index].setAttribute('aria-sort', descending ? 'descending' : 'ascending');
        sorted.sort((a, b) => compareCells(value(a), value(b), descending ? -1 : 1));
        paint();
    };
    /** @param {number} index */
    const alignment = index => (numeric[index] && !columns[index].style ? 'number' : '');
    const heads = columns.map((column, index) =>
        html(
            'th',
            {scope: 'col', class: alignment(index)},
            button(column.title, () => sort(index), {title: column.hint || 'Sort'}),
        ),
    );
    const footer =
        columns.some(column => column.footer) &&
        html(
            'tfoot',
            {},
            html(
                'tr',
                {},
                ...columns.map((column, index) =>
                    html('td', {class: alignment(index)}, column.footer),
                ),
            ),
        );
    const first = columns.findIndex(column => column.title === sortBy);

    if (first < 0) paint();
    else sort(first);
    return html(
        'div',
        {},
        html(
            'div',
            {class: 'scroller'},
            html('table', {}, html('thead', {}, html('tr', {}, ...heads)), body, footer),
        ),
        more,
    );
}
