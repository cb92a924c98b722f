// The load per core: whether some cores have more to do, or do it more slowly, than the others.
import {coreChart} from './chart.js';
import {percent} from './format.js';
import {adviceLines, kernelBlock, kernelHas, kernelView, numberOf} from './kernel.js';
import {table} from './table.js';
import {
    bullets,
    card,
    choices,
    legend,
    notice,
    panel,
    quiet,
    shade,
    sheet,
    toolbar,
} from './widgets.js';

/**
 * @typedef {{name: string, label: string, cube: boolean, values: number[]}} CoreLoad
 * @typedef {{titles: string[], cores: CoreLoad[], advice: string[]}} Loads A value for each title.
 */

/**
 * @param {Occupancy} occupancy
 * @returns {Loads}
 */
function occupancyLoads({op_detail: details, op_type: type, advice}) {
    const cores = details.flatMap(({core_id: id, core_detail: units}) =>
        units.map(unit => ({
            // The advice counts a vector kernel's blocks in pairs.
            name:
                type === 'vector'
                    ? `block ${id}: core ${id >> 1} vector${id % 2}`
                    : `core ${id} ${unit.subcore_type}${unit.subcore_id}`,
            label:
                units.length > 1 ? `${id}.${unit.subcore_type[0]}${unit.subcore_id}` : String(id),
            cube: unit.subcore_type === 'cube',
            values: [unit.cycles, unit.throughput, unit.L2cache_hit_rate].map(numberOf),
        })),
    );
    return {
        titles: ['Cycles', 'Data moved (bytes)', 'L2 hit rate (%)'],
        cores,
        advice: adviceLines(advice),
    };
}

/**
 * Without the counters for more, a dump still has each block's duration.
 * @param {Basic} basic
 * @returns {Loads}
 */
function blockLoads(basic) {
    const {head_name: headings, row: rows} = basic.mix_block_detail ||
        basic.block_detail || {head_name: [], row: []};
    const cores = (rows || []).flatMap(({value}, block) =>
        headings.flatMap((heading, at) => {
            const unit = heading.split('Duration')[0].trim().toLowerCase() || basic.op_type;
            const label = basic.mix_block_detail
                ? `${block}.${unit[0]}${unit.slice(-1)}`
                : String(block);
            return heading.includes('Duration')
                ? [
                      {
                          name: `block ${block} ${unit}`,
                          label,
                          cube: unit.startsWith('cube'),
                          values: [numberOf(value[at])],
                      },
                  ]
                : [];
        }),
    );
    return {titles: ['Duration (µs)'], cores, advice: []};
}

/**
 * @param {Simulation} simulation
 * @returns {Loads}
 */
function simulatedLoads({cores}) {
    const pipes = [
        ...new Set(
            cores.flatMap(core => Object.keys(core.busy_ns).filter(pipe => core.busy_ns[pipe] > 0)),
        ),
    ];
    return {
        titles: ['Duration (µs)', 'Instructions', ...pipes.map(pipe => `${pipe} busy (%)`)],
        cores: cores.map(core => ({
            name: core.name,
            label: core.name.replace(/^core/, '').replace(/(v|c)(ec|ube)core/, '$1'),
            cube: core.name.includes('cube'),
            values: [
                core.duration_ns / 1e3,
                core.executed,
                ...pipes.map(pipe => (100 * core.busy_ns[pipe]) / core.duration_ns),
            ],
        })),
        advice: [],
    };
}

/**
 * @param {Loads} loads
 * @returns {Loads}
 */
function withoutUnknown({titles, cores, advice}) {
    const known = [...titles.keys()].filter(at => !at || cores.some(core => core.values[at] >= 0));
    return {
        titles: known.map(at => titles[at]),
        cores: cores.map(core => ({...core, values: known.map(at => core.values[at])})),
        advice,
    };
}

/** @param {Part} part */
async function loadsOf(part) {
    if (kernelHas(part, 'board-occupancy'))
        return occupancyLoads(await kernelBlock(part, 'board-occupancy'));
    if (kernelHas(part, 'board-basic')) return blockLoads(await kernelBlock(part, 'board-basic'));
    return simulatedLoads(await kernelBlock(part, 'simulator-cores'));
}

/**
 * @param {string} title
 * @param {number} at
 * @returns {Column<CoreLoad>}
 */
function loadColumn(title, at) {
    if (!title.endsWith(' (%)')) return {title, value: core => core.values[at]};
    return {
        title: title.slice(0, -4),
        value: core => core.values[at],
        show: ({values}) =>
            values[at] >= 0 ? shade(percent(values[at]), values[at] / 100, 'series-0') : '–',
    };
}

export const coresView = kernelView(
    {
        id: 'cores',
        title: 'Load per core',
        hasData: part => kernelHas(part, 'board-basic') || kernelHas(part, 'simulator-cores'),
        async render(part) {
            const {titles, cores, advice} = withoutUnknown(await loadsOf(part));
            const {body: chart, update} = panel('', {at: 0}, ({at}) => [
                coreChart(
                    titles[at],
                    cores.map(core => ({
                        ...core,
                        value: core.values[at],
                        colour: core.cube ? 'communication' : 'computing',
                    })),
                ),
            ]);
            const mixed = new Set(cores.map(core => core.cube)).size > 1;

            return sheet(
                titles.length > 1 &&
                    toolbar(
                        choices(
                            'Measure',
                            titles.map(title => title.replace(/ \(.*/, '')),
                            at => update({at}),
                        ),
                    ),
                card(
                    'Load per core',
                    'the kernel lasts as long as its slowest core',
                    chart,
                    toolbar(
                        mixed &&
                            legend([
                                ['communication', 'Cube'],
                                ['computing', 'Vector'],
                            ]),
                        quiet(`A dashed line is the mean${mixed ? ' of one kind' : ''}.`),
                    ),
                ),
                advice.length > 0 && notice('info', 'Advice', bullets(advice)),
                card(
                    'Cores',
                    '',
                    table(
                        [{title: 'Core', value: core => core.name}, ...titles.map(loadColumn)],
                        cores,
                    ),
                ),
            );
        },
    },
    'load per core',
    'msprof op --aic-metrics=Occupancy APP',
);
