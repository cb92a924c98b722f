// The metric CSVs of a kernel, as sortable tables.
import {fill, html} from './dom.js';
import {kernelBlock, kernelHas, kernelView, numberOf} from './kernel.js';
import {table} from './table.js';
import {card, choices, searchBox, sheet, toolbar} from './widgets.js';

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
            const body = html('div', {class: 'tall'});
            /** @param {Partial<typeof state>} change */
            const update = change => {
                const {name, columns} = groups[Object.assign(state, change).group];
                const shown = columns.filter(
                    column =>
                        column.name.toLowerCase().includes(state.filter) &&
                        column.values.some(value => value !== null),
                );
                fill(body, [
                    card(
                        `${name}.csv`,
                        'columns with no value are left out',
                        table(
                            [
                                {
                                    title: 'Block and core',
                                    value: row => `${cores[row].block} ${cores[row].name}`,
                                },
                                ...shown.map(column => ({
                                    title: column.name
                                        .replace('(', '\n(')
                                        .replace(/^(aic|aiv)_/, '$1_\n'),
                                    value: (/** @type {number} */ row) =>
                                        numberOf(column.values[row]),
                                })),
                            ],
                            [...cores.keys()],
                        ),
                    ),
                ]);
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
