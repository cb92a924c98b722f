// The metric CSVs of a kernel, as sortable tables.
import {fill, html} from './dom.js';
import {kernelBlock, kernelHas, kernelView, numberOf} from './kernel.js';
import {table} from './table.js';
import {card, choices, searchBox, sheet, toolbar} from './widgets.js';

/**
 * Cube and vector cores have columns of their own, so one table of both would be half empty.
 * @param {BoardMetrics['cores']} cores
 */
function coreKinds(cores) {
    const kinds = ['vector', 'cube'].map(kind => ({
        kind: `${kind} cores; `,
        rows: [...cores.keys()].filter(row => cores[row].name.startsWith(kind)),
    }));
    return kinds.every(({rows}) => rows.length) ? kinds : [{kind: '', rows: [...cores.keys()]}];
}

/**
 * @param {BoardMetrics['cores']} cores
 * @param {{name: string, values: Figure[]}[]} columns
 * @param {number[]} rows
 */
function metricTable(cores, columns, rows) {
    return table(
        [
            {title: 'Block and core', value: row => `${cores[row].block} ${cores[row].name}`},
            ...columns
                .filter(({values}) => rows.some(row => values[row] !== null))
                .map(({name, values}) => ({
                    title: name.replace('(', '\n(').replace(/^(aic|aiv)_/, '$1_\n'),
                    value: (/** @type {number} */ row) => numberOf(values[row]),
                })),
        ],
        rows,
    );
}

export const metricsView = kernelView(
    {
        id: 'metrics',
        title: 'Metrics',
        hasData: part => kernelHas(part, 'board-metrics'),
        async render(part) {
            /** @type {BoardMetrics} */
            const {cores, groups} = await kernelBlock(part, 'board-metrics');
            const state = {
                group: Math.max(
                    0,
                    groups.findIndex(({name}) => name === 'PipeUtilization'),
                ),
                filter: '',
            };
            const kinds = coreKinds(cores);
            const body = html('div', {class: kinds.length > 1 ? 'stack halves' : 'tall'});
            /** @param {Partial<typeof state>} change */
            const update = change => {
                const {name, columns} = groups[Object.assign(state, change).group];
                const shown = columns.filter(column =>
                    column.name.toLowerCase().includes(state.filter),
                );
                fill(
                    body,
                    kinds.map(({kind, rows}) =>
                        card(
                            `${name}.csv`,
                            `${kind}columns with no value are left out`,
                            metricTable(cores, shown, rows),
                        ),
                    ),
                );
            };

            update({});
            return sheet(
                toolbar(
                    choices(
                        'File',
                        groups.map(({name}) => name),
                        group => update({group}),
                        state.group,
                    ),
                    searchBox('Filter columns', filter => update({filter})),
                ),
                body,
            );
        },
    },
    'table of metrics',
    'msprof op --aic-metrics=Default APP',
);
