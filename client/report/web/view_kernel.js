// A kernel on one screen.
import {addressOf} from './address.js';
import {html} from './dom.js';
import {counted, duration, fixed, percent, reportCommand, rounded} from './format.js';
import {adviceLines, blockMenu, kernelBlock, numberOf} from './kernel.js';
import {maxOf, sumOf} from './numbers.js';
import {aboutCard, partNotices} from './part_notices.js';
import {table} from './table.js';
import {bullets, card, code, link, meter, notice, panel, quiet, sheet, tiles} from './widgets.js';

/** By the code in a block. */
const LOAD_UNITS = ['µs', 'instructions', 'bytes', 'of the cycles'];
const PERCENT_UNIT = 3;

/** @type {[RegExp, string][]} */
const VERDICT_MEANINGS = [
    [
        /^compute bound/,
        'A computing unit works near its peak: only fewer operations make it faster.',
    ],
    [
        /^memory bound/,
        'A memory path works near its peak: move fewer bytes, or reuse them on the core.',
    ],
    [
        /pipeline caused/,
        'No pipe is busy for long: they wait for each other. Try double buffering.',
    ],
    [
        /memory caused/,
        'A transfer pipe is busy, but far from its peak. Try larger, aligned transfers.',
    ],
    [/compute caused/, 'A computing pipe is busy, but far from its peak. Try fuller instructions.'],
];

/** @param {LoadEntry[]} entries */
function computeLoadCard(entries) {
    const ids = [...new Set(entries.map(entry => entry.block_id))];
    /** @param {LoadEntry} entry */
    const valueOf = entry => numberOf(entry.value);
    const {body, update} = panel('', {index: 0}, ({index}) => [
        table(
            [
                {title: 'Core', value: row => row.block_type},
                {title: 'Measure', value: row => row.name, style: 'grow'},
                {
                    title: 'Value',
                    value: valueOf,
                    show: row =>
                        row.unit === PERCENT_UNIT
                            ? meter(percent(valueOf(row)), valueOf(row) / 100)
                            : rounded(valueOf(row)),
                },
                {title: 'Unit', value: row => LOAD_UNITS[row.unit] || '', style: 'quiet'},
            ],
            entries.filter(
                entry =>
                    entry.block_id === ids[index] &&
                    (entry.unit === PERCENT_UNIT || valueOf(entry) !== 0),
            ),
        ),
    ]);
    const blocks = blockMenu(ids, index => update({index}));

    return card('Compute load', 'counts of zero are left out', blocks, body);
}

/**
 * What holds for only some blocks says so, or it would contradict the figures of the others.
 * @param {MemoryMap[]} maps
 * @param {MemoryTables[]} tables
 */
function blockAdvice(maps, tables) {
    const blocks = [...maps.map(map => ({...map, block_id: map.core_no})), ...tables];
    /** @param {{block_id: string}[]} some */
    const count = some => new Set(some.map(block => block.block_id)).size;

    return [...new Set(blocks.flatMap(block => block.advice || []))].sort().map(line => {
        const struck = count(blocks.filter(block => (block.advice || []).includes(line)));
        return struck < count(blocks) ? `${line}, in ${struck} of ${count(blocks)} blocks` : line;
    });
}

/** @param {Part} part */
async function boardAdviceCard(part) {
    /** @param {string} name */
    const read = name => kernelBlock(part, `board-${name}`);
    const basic = await read('basic');
    const roofline = await read('roofline');
    const occupancy = await read('occupancy');
    const maps = await read('memory');
    const tables = await read('memory-tables');
    /** @type {string[]} */
    const launchAdvice = (basic && basic.advice) || [];
    const meaning = roofline && VERDICT_MEANINGS.find(([pattern]) => pattern.test(roofline.advice));
    /** @type {[string, string, string[]][]} */
    const findings = [
        [
            'Roofline',
            'roofline',
            roofline && meaning ? [`${roofline.advice.replace(':', ': ')}. ${meaning[1]}`] : [],
        ],
        [
            'Pipes and memory',
            'memory',
            blockAdvice(maps ? maps.core_memory_map : [], tables ? tables.table_per_block : []),
        ],
        ['Load per core', 'cores', occupancy ? adviceLines(occupancy.advice) : []],
        ['The launch', 'overview', launchAdvice.filter(line => !line.startsWith('Simulated'))],
    ];
    const boxes = findings
        .filter(([, , lines]) => lines.length)
        .map(([title, view, lines]) =>
            html(
                'article',
                {class: 'finding'},
                html(
                    'h3',
                    {},
                    view === 'overview' ? title : link(title, addressOf(view, part.number)),
                ),
                bullets(lines),
            ),
        );

    return card(
        'Advice',
        '',
        ...boxes,
        !boxes.length && html('p', {}, quiet('No findings in what was counted.')),
    );
}

/** @param {Part} part */
async function boardOverview(part) {
    /** @type {Basic} */
    const basic = (await kernelBlock(part, 'board-basic')) || {};
    const loads = await Promise.all(
        ['board-load', 'board-load-table'].map(name => kernelBlock(part, name)),
    );
    const entries = loads.flatMap(load => (load && load.subblock_detail) || []);
    /** @param {string | undefined} text */
    const megahertz = text =>
        numberOf(text) > 0 ? `${fixed(numberOf(text))} MHz` : 'not recorded';

    return [
        tiles([
            ['Duration', duration(numberOf(part.duration_ns)), 'of one launch'],
            [
                'Blocks',
                fixed(numberOf(basic.block_dim)),
                numberOf(basic.mix_block_dim) > 0
                    ? `mix block dim ${basic.mix_block_dim}`
                    : 'block dim',
            ],
            ['Core type', basic.op_type || '–', basic.soc],
            ['Frequency', megahertz(basic.cur_freq), `rated: ${megahertz(basic.rated_freq)}`],
        ]),
        html(
            'div',
            {class: 'columns'},
            html(
                'div',
                {class: 'stack'},
                await boardAdviceCard(part),
                aboutCard('Kernel', part, {
                    Name: basic.name,
                    Chip: basic.soc,
                    Device: basic.device_id,
                    Pid: basic.pid,
                }),
            ),
            entries.length > 0 && computeLoadCard(entries),
        ),
    ];
}

/** @param {SimulatedCore[]} cores */
function pipesCard(cores) {
    const rows = [...new Set(cores.flatMap(core => Object.keys(core.busy_ns)))].map(pipe => {
        const users = cores.filter(core => core.busy_ns[pipe] > 0);
        const busy = sumOf(users, core => core.busy_ns[pipe]);
        return {
            pipe,
            cores: users.length,
            busy,
            share: busy / sumOf(users, core => core.duration_ns),
        };
    });
    return card(
        'Pipes',
        'on the cores that use them, without flags and barriers',
        table(
            [
                {title: 'Pipe', value: row => row.pipe, style: 'grow'},
                {title: 'Cores', value: row => row.cores},
                {
                    title: 'Mean time',
                    value: row => row.busy / row.cores,
                    show: row => duration(row.busy / row.cores),
                },
                {
                    title: 'Busy',
                    value: row => row.share,
                    show: row => meter(percent(100 * row.share), row.share, true),
                },
            ],
            rows.filter(row => row.cores),
            {sortBy: 'Busy'},
        ),
    );
}

/** @param {Part} part */
async function simulationOverview(part) {
    /** @type {Simulation | null} */
    const simulation = await kernelBlock(part, 'simulator-cores');
    if (!simulation) return [aboutCard('Kernel', part, {})];

    const {cores, soc} = simulation;
    return [
        tiles([
            ['Duration', duration(maxOf(cores, core => core.duration_ns)), 'of the slowest core'],
            [
                'Cores',
                fixed(cores.length),
                counted(cores.filter(core => core.name.includes('cube')).length, 'cube core'),
            ],
            ['Instructions', fixed(sumOf(cores, core => core.executed)), 'executed on all cores'],
        ]),
        html(
            'div',
            {class: 'columns'},
            pipesCard(cores),
            aboutCard('Kernel', part, {
                Name: part.kernel,
                Chip: soc,
                Model: simulation.software_device ? 'msprof’s software device' : '',
            }),
        ),
    ];
}

/** @param {Part} part */
function listedOverview(part) {
    return [
        notice(
            'info',
            'Only listed.',
            'To keep the page small, this launch’s views are left out. They come from ',
            code(reportCommand(part.path)),
        ),
        tiles([['Duration', duration(numberOf(part.duration_ns)), 'of one launch']]),
        aboutCard('Kernel', part, {Name: part.kernel}),
    ];
}

/** @type {View} */
export const kernelOverviewView = {
    id: 'overview',
    title: 'Overview',
    async render(part) {
        const overview = part.kind === 'board' ? boardOverview : simulationOverview;
        return sheet(
            ...partNotices(part),
            ...(part.only_listed ? listedOverview(part) : await overview(part)),
        );
    },
};
