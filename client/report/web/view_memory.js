// The computing memory heatmap of one block, and its tables.
import {html} from './dom.js';
import {rounded} from './format.js';
import {heatLegend} from './heat.js';
import {blockMenu, kernelBlock, kernelHas, kernelView, numberOf} from './kernel.js';
import {drawnPaths, memoryDiagram} from './memory_diagram.js';
import {maxOf} from './numbers.js';
import {table} from './table.js';
import {bullets, card, choices, notice, panel, quiet, sheet, toolbar} from './widgets.js';

/** @type {{title: string, unit: string, of: (path: MemoryPath) => number}[]} */
const PATH_MEASURES = [
    {title: 'Bandwidth', unit: 'GB/s', of: path => numberOf(path.bandwidth)},
    {title: 'Requests', unit: 'req.', of: path => numberOf(path.request)},
];

/** @param {MemoryTables['table_detail'][0]} detail */
function memoryTableCard({table_name: name, header_name: headings, row: rows}) {
    return card(
        name,
        '',
        table(
            [
                {title: 'Item', value: row => row.name, style: 'grow'},
                ...headings.slice(1).map((title, at) => ({
                    title: title.replace('(', '\n(').replace('(us)', '(µs)'),
                    value: (/** @type {typeof rows[0]} */ row) => numberOf(row.value[at]),
                })),
            ],
            rows,
        ),
    );
}

/**
 * @param {MemoryMap} map
 * @param {MemoryTables | undefined} tables
 * @param {typeof PATH_MEASURES[0]} measure
 */
function blockMemory(map, tables, {of, unit}) {
    const hottest = maxOf(drawnPaths(map), of);
    const advice = [...new Set([...(map.advice || []), ...((tables && tables.advice) || [])])];

    return [
        card(
            'Computing memory heatmap',
            'averaged over the block’s time',
            memoryDiagram(map, of, unit, hottest),
            toolbar(
                heatLegend('0', `${rounded(hottest)} ${unit}`),
                quiet('Grey paths are unused. Point at a path for all its figures.'),
            ),
        ),
        advice.length > 0 && notice('info', 'Advice', bullets(advice)),
        tables && html('div', {class: 'masonry'}, ...tables.table_detail.map(memoryTableCard)),
    ];
}

export const memoryView = kernelView(
    {
        id: 'memory',
        title: 'Memory heatmap',
        hasData: part => kernelHas(part, 'board-memory'),
        async render(part) {
            /** @type {MemoryMap[]} */
            const maps = (await kernelBlock(part, 'board-memory')).core_memory_map;
            /** @type {MemoryTables[]} */
            const tables =
                ((await kernelBlock(part, 'board-memory-tables')) || {}).table_per_block || [];
            const {body, update} = panel('stack', {block: 0, measure: 0}, ({block, measure}) => {
                const map = maps[block];
                if (!map) return [quiet('No block was counted.')];
                const own = tables.find(one => one.block_id === map.core_no);
                return blockMemory(map, own, PATH_MEASURES[measure]);
            });

            return sheet(
                toolbar(
                    blockMenu(
                        maps.map(map => map.core_no),
                        block => update({block}),
                    ),
                    choices(
                        'Measure',
                        PATH_MEASURES.map(({title}) => title),
                        measure => update({measure}),
                    ),
                ),
                body,
            );
        },
    },
    'memory heatmap',
    'msprof op --aic-metrics=Default APP',
);
