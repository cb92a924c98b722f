// Axes, and a chart of columns. Charts are SVG, so they follow the theme and the window.
import {svg} from './dom.js';
import {rounded} from './format.js';
import {maxOf, roundStep, sumOf} from './numbers.js';
import {withTooltip} from './tooltip.js';

const LETTER_WIDTH = 7;

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {(value: number) => number} share Of the axis's length.
 * @property {number[]} ticks
 * @property {(value: number) => string} text
 */

const PLOT_MARGIN = {left: 78, right: 24, top: 12, bottom: 44};

/**
 * @param {string} title
 * @param {number} from
 * @param {number} to
 * @param {number} count Of ticks, about.
 * @returns {Axis}
 */
export function linearAxis(title, from, to, count) {
    const length = to > from ? to - from : 1;
    const step = roundStep(length / count);
    const first = Math.ceil(from / step);
    const ticks = Array.from({length: Math.floor((from + length) / step) - first + 1}, (_, index) =>
        Number(((first + index) * step).toPrecision(12)),
    );
    return {
        title,
        share: value => (value - from) / length,
        ticks,
        text: value =>
            value.toLocaleString('en-US', {
                maximumFractionDigits: 9,
                notation: step < 1e5 ? 'standard' : 'compact',
            }),
    };
}

/**
 * Over whole powers of ten, with some room around the values, which are positive.
 * @param {string} title
 * @param {number[]} values
 * @returns {Axis}
 */
export function logAxis(title, values) {
    const low = Math.floor(Math.log10(Math.min(...values)) - 0.3);
    const high = Math.ceil(Math.log10(Math.max(...values)) + 0.3);
    return {
        title,
        share: value => (Math.log10(value) - low) / (high - low),
        ticks: Array.from({length: high - low + 1}, (_, index) => Number(`1e${low + index}`)),
        text: value => (value < 1e-4 || value > 1e5 ? value.toExponential() : String(value)),
    };
}

/**
 * An empty chart, and where values lie in it.
 * @param {number} width
 * @param {number} height
 * @param {Axis} across
 * @param {Axis} up
 */
export function plot(width, height, across, up) {
    const {left, top} = PLOT_MARGIN;
    const right = width - PLOT_MARGIN.right,
        bottom = height - PLOT_MARGIN.bottom;
    /** @param {number} value */
    const x = value => left + across.share(value) * (right - left);
    /** @param {number} value */
    const y = value => bottom - up.share(value) * (bottom - top);
    const element = svg(
        'svg',
        {
            class: 'chart',
            viewBox: `0 0 ${width} ${height}`,
            role: 'group',
            'aria-label': `${up.title} by ${across.title}`,
        },
        svg('path', {
            class: 'grid',
            d:
                across.ticks.map(tick => `M${x(tick)} ${top}V${bottom}`).join('') +
                up.ticks.map(tick => `M${left} ${y(tick)}H${right}`).join(''),
        }),
        svg('path', {class: 'axis', d: `M${left} ${top}V${bottom}H${right}`}),
        ...across.ticks.map(tick => svg('text', {x: x(tick), y: bottom + 14}, across.text(tick))),
        ...up.ticks.map(tick =>
            svg('text', {class: 'end', x: left - 6, y: y(tick)}, up.text(tick)),
        ),
        svg('text', {x: (left + right) / 2, y: height - 8}, across.title),
        svg('text', {transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)`}, up.title),
    );
    return {element, x, y, left, right, top, bottom};
}

/**
 * A column for each core, and a dashed line at the mean of each colour.
 * @param {string} title Of the values, with their unit.
 * @param {{name: string, label: string, value: number, colour: string}[]} cores
 */
export function coreChart(title, cores) {
    const known = cores.filter(core => core.value >= 0);
    const up = linearAxis(title, 0, 1.08 * maxOf(known, core => core.value), 5);
    const {element, x, y, left, right, bottom} = plot(
        1300,
        280,
        {...linearAxis('Block or core', 0, cores.length, 1), ticks: []},
        up,
    );
    const slot = x(1) - x(0),
        width = Math.min(0.75 * slot, 56);
    const crowded = LETTER_WIDTH * maxOf(cores, core => core.label.length + 1) > slot;

    cores.forEach(({name, value, colour}, index) => {
        const middle = x(index + 0.5),
            top = value >= 0 ? y(value) : bottom;
        element.append(
            withTooltip(
                svg('rect', {
                    x: middle - width / 2,
                    y: top,
                    width,
                    height: bottom - top,
                    fill: `var(--${colour})`,
                }),
                [name, `${title}: ${rounded(value)}`],
            ),
        );
    });
    // Where there is no room for each core's label, a block's stands under the middle of its cores.
    const labels = cores.map(({label}) => (crowded ? label.split('.')[0] : label));
    let taken = -Infinity;
    for (const label of new Set(labels)) {
        const middle = x((labels.indexOf(label) + labels.lastIndexOf(label) + 1) / 2);
        if (middle - taken < LETTER_WIDTH * (label.length + 1)) continue;
        element.append(svg('text', {x: middle, y: bottom + 14}, label));
        taken = middle;
    }
    for (const colour of new Set(known.map(core => core.colour))) {
        const alike = known.filter(core => core.colour === colour);
        element.append(
            svg('path', {
                class: 'mean',
                d: `M${left} ${y(sumOf(alike, core => core.value) / alike.length)}H${right}`,
            }),
        );
    }
    return element;
}
