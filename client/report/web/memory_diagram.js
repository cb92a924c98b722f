// The memories and units of one block, with an arrow for each path that data takes between them.
import {styled, svg} from './dom.js';
import {fixed, percent, rounded} from './format.js';
import {heatColour} from './heat.js';
import {numberOf} from './kernel.js';
import {withTooltip} from './tooltip.js';

const CUBE_WIDTH = 1180;
const VECTOR_WIDTH = 980;
const CUBE_HEIGHT = 300;
const VECTOR_HEIGHT = 116;
/** The ends of paths between memory and L2 lie around the middle of the whole. */
const SHARED = -1;

/**
 * By number: a name, the band it lies in (0 cube, 1 and 2 vector), and its corners in that band.
 * The label goes on the longest stretch.
 * @type {Record<number, [string, number, number[]]>}
 */
const MEMORY_PATHS = {
    0: ['GM to L2', SHARED, [90, -18, 200, -18]],
    1: ['L2 to GM', SHARED, [200, 24, 90, 24]],
    2: ['L2 to L1', 0, [290, 110, 430, 110]],
    3: ['L1 to L2', 0, [430, 154, 290, 154]],
    4: ['Into L0A', 0, [520, 88, 640, 88]],
    5: ['Into L0B', 0, [520, 172, 640, 172]],
    6: ['L0A to cube', 0, [720, 88, 840, 88]],
    7: ['L0B to cube', 0, [720, 172, 840, 172]],
    8: ['Cube to L0C', 0, [950, 110, 1070, 110]],
    9: ['L0C to L1', 0, [1095, 200, 1095, 232, 475, 232, 475, 200]],
    10: ['L0C to L2', 0, [1125, 200, 1125, 280, 290, 280]],
    11: ['L0C to cube', 0, [1070, 154, 950, 154]],
    12: ['L2 to UB', 1, [290, 42, 430, 42]],
    13: ['UB to L2', 1, [430, 82, 290, 82]],
    14: ['UB to vector', 1, [520, 42, 840, 42]],
    15: ['Vector to UB', 1, [840, 82, 520, 82]],
    16: ['L2 to UB 1', 2, [290, 42, 430, 42]],
    17: ['UB 1 to L2', 2, [430, 82, 290, 82]],
    18: ['UB 1 to vector 1', 2, [520, 42, 840, 42]],
    19: ['Vector 1 to UB 1', 2, [840, 82, 520, 82]],
    20: ['Into L1', 0, [290, 130, 430, 130]],
    21: ['Into L0A', 0, [520, 88, 640, 88]],
    22: ['Into L0B', 0, [520, 172, 640, 172]],
    23: ['Vector to L0C', 1, [950, 42, 1095, 42, 1095, -100]],
    24: ['L0C to vector', 1, [1125, -100, 1125, 82, 950, 82]],
    25: ['Into UB', 1, [290, 42, 430, 42]],
    35: ['GM to L0A', 0, [290, 36, 680, 36, 680, 60]],
    36: ['GM to L0B', 0, [290, 256, 680, 256, 680, 200]],
    37: ['L1 to L0A', 0, [520, 88, 640, 88]],
    38: ['L1 to L0B', 0, [520, 172, 640, 172]],
};

/** Where MemoryDetail tells the ways into L0A and L0B apart, those take the place of their sum. */
const SUM_OF_PATH = new Map([
    [37, 4],
    [38, 5],
]);

/** @param {MemoryPath} path */
function pathName(path) {
    const known = MEMORY_PATHS[path.memory_path];
    return known ? known[0] : `Path ${path.memory_path}`;
}

/** @param {MemoryMap} map */
export function drawnPaths(map) {
    const measured = map.memory_unit.filter(
        path => !(path.memory_path >= 35 && Number.isNaN(numberOf(path.request))),
    );
    const replaced = measured.map(path => SUM_OF_PATH.get(path.memory_path));
    return measured.filter(
        path => path.memory_path in MEMORY_PATHS && !replaced.includes(path.memory_path),
    );
}

/**
 * @param {string} name
 * @param {number[]} box
 * @param {string} figure
 */
function unitBox(name, [x, y, width, height], figure = '', computes = false) {
    const middle = y + height / 2;
    return svg(
        'g',
        {},
        svg('rect', {class: computes ? 'unit computes' : 'unit', x, y, width, height, rx: 8}),
        svg('text', {class: 'strong', x: x + width / 2, y: figure ? middle - 9 : middle}, name),
        figure && svg('text', {x: x + width / 2, y: middle + 9}, figure),
    );
}

/**
 * @param {MemoryMap} map
 * @param {number} band
 * @param {number} top
 * @param {number} width
 */
function coreBand(map, band, top, width) {
    const unit = [map.Cube, map.Vector, map.Vector1][band];
    const busy = unit ? `${percent(numberOf(unit.ratio))} busy` : '';
    const name = band ? `Vector${map.Vector1 ? ` ${band - 1}` : ''}` : 'Cube';
    const boxes = band
        ? [unitBox('UB', [430, 22, 90, 80]), unitBox(name, [840, 22, 110, 80], busy, true)]
        : [
              unitBox('L1', [430, 60, 90, 140]),
              unitBox('L0A', [640, 60, 80, 56]),
              unitBox('L0B', [640, 144, 80, 56]),
              unitBox(name, [840, 60, 110, 140], busy, true),
              unitBox('L0C', [1070, 60, 80, 140]),
          ];

    return svg(
        'g',
        {transform: `translate(0 ${top})`},
        svg('rect', {
            class: 'core',
            x: 414,
            y: 6,
            width: width - 420,
            height: (band ? VECTOR_HEIGHT : CUBE_HEIGHT) - 8,
            rx: 10,
        }),
        ...boxes,
    );
}

/**
 * @param {MemoryPath} path
 * @param {number} top
 * @param {string} label
 * @param {number} share Of the hottest path.
 */
function pathArrow(path, top, label, share) {
    const numbers = MEMORY_PATHS[path.memory_path][2];
    const corners = numbers.flatMap((x, at) => (at % 2 ? [] : [{x, y: top + numbers[at + 1]}]));
    const [tip, before] = [...corners].reverse();
    const [dx, dy] = [Math.sign(tip.x - before.x), Math.sign(tip.y - before.y)];
    const neck = {x: tip.x - 12 * dx, y: tip.y - 12 * dy};
    const [from, to] = corners
        .slice(1)
        .map((corner, at) => [corners[at], corner])
        .sort((a, b) => Math.abs(b[1].x - b[0].x) - Math.abs(a[1].x - a[0].x))[0];
    const colour = share > 0 ? heatColour(share) : 'var(--idle)';
    const barbs = [7, -7].map(side => `${neck.x + side * dy} ${neck.y + side * dx}`);
    const peak = numberOf(path.peak_ratio);

    return withTooltip(
        svg(
            'g',
            {tabindex: 0, role: 'img'},
            styled(
                svg('polyline', {
                    class: 'line',
                    points: [...corners.slice(0, -1), neck].map(({x, y}) => `${x},${y}`).join(' '),
                }),
                {stroke: colour, strokeWidth: String(share > 0 ? 3 + 4 * share : 1.5)},
            ),
            styled(
                svg('path', {
                    d: `M${tip.x} ${tip.y}L${barbs.join('L')}Z`,
                }),
                {fill: colour},
            ),
            svg(
                'text',
                {class: share > 0 ? 'strong' : '', x: (from.x + to.x) / 2, y: from.y - 12},
                label,
            ),
        ),
        [
            pathName(path),
            `${rounded(numberOf(path.bandwidth))} GB/s ${path.bandwidth_suffix || ''}`,
            `${fixed(numberOf(path.request))} requests`,
            peak >= 0 ? `${percent(peak)} of the peak` : '',
        ],
    );
}

/**
 * @param {MemoryMap} map
 * @param {(path: MemoryPath) => number} measure
 * @param {string} unit
 * @param {number} hottest
 */
export function memoryDiagram(map, measure, unit, hottest) {
    const paths = drawnPaths(map);
    const bands = [0, 1, 2].filter(band =>
        paths.some(path => MEMORY_PATHS[path.memory_path][1] === band),
    );
    /** @type {Map<number, number>} */
    const tops = new Map();
    const width = bands.includes(0) ? CUBE_WIDTH : VECTOR_WIDTH;
    let height = 0;

    for (const band of bands) {
        tops.set(band, height);
        height += band ? VECTOR_HEIGHT : CUBE_HEIGHT;
    }
    height = Math.max(height, VECTOR_HEIGHT);
    tops.set(SHARED, height / 2);
    return svg(
        'svg',
        {class: 'chart memory-map', viewBox: `0 0 ${width} ${height + 4}`},
        unitBox('GM', [6, 6, 84, height - 8]),
        unitBox(
            'L2 cache',
            [200, 6, 90, height - 8],
            `${percent(numberOf(map.L2cache && map.L2cache.hit_ratio))} hits`,
        ),
        ...bands.map(band => coreBand(map, band, Number(tops.get(band)), width)),
        ...paths.map(path =>
            pathArrow(
                path,
                Number(tops.get(MEMORY_PATHS[path.memory_path][1])),
                measure(path) >= 0 ? `${rounded(measure(path))} ${unit}` : 'not counted',
                measure(path) / hottest,
            ),
        ),
    );
}
