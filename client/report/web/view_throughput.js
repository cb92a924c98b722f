// The memory throughput waveform of a simulated kernel, a chart for each path.
import {addressOf} from './address.js';
import {linearAxis, plot} from './chart.js';
import {html, svg} from './dom.js';
import {duration, rounded} from './format.js';
import {kernelView} from './kernel.js';
import {firstAtLeast, maxOf, minOf, sumOf} from './numbers.js';
import {simulatorNotice} from './part_notices.js';
import {hideTooltip, showTooltip} from './tooltip.js';
import {readTrace} from './trace.js';
import {card, link, notice, quiet, sheet, toolbar} from './widgets.js';

/** The trace has MB/s, of 2^20 bytes. */
const MB_PER_GB = 1024;
const WAVE_WIDTH = 640;

/** @param {number} megabytes A second. */
function rate(megabytes) {
    return `${rounded(megabytes / MB_PER_GB)} GB/s`;
}

/**
 * @param {import('./trace.js').Series} series
 * @param {number} from
 * @param {number} to
 * @param {number} most
 */
function waveform({name, times, values}, from, to, most) {
    const {element, x, y, left, right, bottom} = plot(
        WAVE_WIDTH,
        190,
        linearAxis('Time (µs)', from / 1e3, to / 1e3, 8),
        linearAxis('GB/s', 0, (1.08 * most) / MB_PER_GB, 4),
    );
    const steps = times
        .map((time, at) => `H${x(time / 1e3).toFixed(1)}V${y(values[at] / MB_PER_GB).toFixed(1)}`)
        .join('');
    const colour = name.startsWith('GM') ? 'var(--series-0)' : 'var(--series-1)';

    element.append(
        svg('path', {
            d: `M${left} ${bottom}${steps}V${bottom}`,
            stroke: colour,
            'stroke-width': 1.5,
            fill: colour,
            'fill-opacity': 0.2,
        }),
    );
    element.onpointerleave = hideTooltip;
    element.onpointermove = event => {
        const box = element.getBoundingClientRect();
        const time =
            from +
            ((to - from) * (((event.clientX - box.left) * WAVE_WIDTH) / box.width - left)) /
                (right - left);
        const at = firstAtLeast(times, time, 0, times.length) - 1;
        if (at < 0) hideTooltip();
        else showTooltip(event, [rate(values[at]), `from ${duration(times[at])}`]);
    };
    return element;
}

export const throughputView = kernelView(
    {
        id: 'throughput',
        title: 'Memory throughput',
        hasData: part => part.summary.has_throughput,
        async render(part) {
            const trace = await readTrace(`${part.number}-simulator`);
            const all = trace.layers.flatMap(layer => layer.counters);
            const from = minOf(all, ({times}) => times[0]),
                to = maxOf(all, ({times}) => times[times.length - 1]);
            const most = maxOf(all, series => series.most);
            const unused = all.filter(series => !(series.most > 0));
            /** @param {import('./trace.js').Series} series */
            const pathOf = series =>
                series.name
                    .replace(/_TO_/, ' to ')
                    .replace(/^TOTAL/, 'Anywhere')
                    .replace('TOTAL', 'anywhere');
            /** @param {import('./trace.js').Series} series */
            const mean = ({times, values}) =>
                sumOf(times.keys(), at => (at ? values[at - 1] * (times[at] - times[at - 1]) : 0)) /
                (to - from);

            return sheet(
                simulatorNotice(part),
                toolbar(
                    quiet(
                        'All cores together, in steps of 1 µs, on one scale. ',
                        'Blue is read from GM, orange is written to it.',
                    ),
                    link(
                        'Zoom in on the pipeline',
                        addressOf('instructions', part.number, {counters: ''}),
                    ),
                ),
                trace.thinned &&
                    notice(
                        'info',
                        'Merged.',
                        'Only the lows and highs of neighbouring samples are kept.',
                    ),
                html(
                    'div',
                    {class: 'columns'},
                    ...all
                        .filter(series => series.most > 0)
                        .map(series =>
                            card(
                                pathOf(series),
                                `peak ${rate(series.most)}` +
                                    (trace.thinned ? '' : `, mean ${rate(mean(series))}`),
                                waveform(series, from, to, most),
                            ),
                        ),
                ),
                unused.length > 0 && quiet(`Nothing moved on: ${unused.map(pathOf).join(', ')}.`),
            );
        },
    },
    'memory throughput waveform',
    'msprof op simulator --aic-metrics=PMSampling APP',
);
