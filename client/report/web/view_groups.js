// A capture's calls, streams, marker ranges and steps, as `msprof stats --by` has them.
import {readBlock} from './blocks.js';
import {counted, fixed} from './format.js';
import {microsColumn, totalColumns} from './operators.js';
import {table} from './table.js';
import {
    card,
    choices,
    code,
    emptyNote,
    notice,
    panel,
    searchBox,
    sheet,
    toolbar,
} from './widgets.js';

/** In the order of the block. */
const GROUP_TITLES = ['API calls', 'Streams', 'Marker ranges', 'Steps'];

/** @type {[string, 'median_ns' | 'operator_ns' | 'idle_ns'][]} */
const FURTHER_TIMES = [
    ['Median', 'median_ns'],
    ['In operators', 'operator_ns'],
    ['Idle', 'idle_ns'],
];

/**
 * @param {string} title
 * @param {Groups} groups
 * @param {string} filter
 */
function groupCard(title, groups, filter) {
    const {count, rows, nested} = groups;
    if (!count) return card(title, '', emptyNote(groups.why_none));

    const kept = rows.filter(row => `${row.name}\n${row.detail}`.toLowerCase().includes(filter));
    /** @type {Column<Group>[]} */
    const columns = [
        {title: groups.name_heading, value: row => row.name, footer: counted(kept.length, 'row')},
        {title: groups.detail_heading, value: row => row.detail},
        ...totalColumns(kept, row => row.percent).map(column =>
            nested ? {...column, footer: ''} : column,
        ),
    ];

    for (const [name, member] of FURTHER_TIMES.filter(([, key]) => key in rows[0]))
        columns.push(microsColumn(name, row => Number(row[member])));
    return card(
        title,
        nested && 'one may lie inside another, so they do not add up',
        count > rows.length &&
            notice(
                'info',
                'Shortened.',
                `These are ${fixed(rows.length)} of ${fixed(count)} rows. `,
                code('--time-range'),
                ' gives a part in full.',
            ),
        table(columns, kept),
    );
}

/** @type {View} */
export const groupsView = {
    id: 'calls',
    title: 'Calls, streams and steps',
    async render(part) {
        /** @type {Groups[]} */
        const groups = await readBlock(`${part.number}-groups`);
        const {body, update} = panel('stack tall', {index: 0, filter: ''}, ({index, filter}) => [
            groupCard(GROUP_TITLES[index], groups[index], filter),
        ]);

        return sheet(
            toolbar(
                choices('Table', GROUP_TITLES, index => update({index})),
                searchBox('Filter', filter => update({filter})),
            ),
            body,
        );
    },
};
