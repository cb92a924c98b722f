// The metric CSVs of a kernel, as sortable tables.
import {kernelBlock, kernelHas, kernelView, numberOf} from './kernel.js';
import {table} from './table.js';
import {card, choices, panel, searchBox, sheet, toolbar} from './widgets.js';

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
            const first = Math.max(0, groups.findIndex(({name}) => name === 'PipeUtilization'));
            const kinds = coreKinds(cores);
            const style = kinds.length > 1 ? 'stack halves' : 'tall';
            const {body, update} = panel(style, {group: first, filter: ''}, ({group, filter}) => {
                const {name, columns} = groups[group];
                const shown = columns.filter(column => column.name.toLowerCase().includes(filter));
                return kinds.map(({kind, rows}) =>
                    card(
                        `${name}.csv`,
                        `${kind}columns with no value are left out`,
                        metricTable(cores, shown, rows),
                    ),
                );
            });

            return sheet(
                toolbar(
                    choices(
                        'File',
                        groups.map(({name}) => name),
                        group => update({group}),
                        first,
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
