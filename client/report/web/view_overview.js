// A capture on one screen.
import {addressOf} from './address.js';
import {adviceCard} from './advice.js';
import {readBlock} from './blocks.js';
import {html} from './dom.js';
import {counted, deviceName, duration, percent} from './format.js';
import {maxOf, sumOf} from './numbers.js';
import {sumOperators} from './operators.js';
import {aboutCard, partNotices} from './part_notices.js';
import {SPLIT_PARTS, splitBar, splitColumns, splitLegend} from './split.js';
import {table} from './table.js';
import {card, emptyNote, link, meter, sheet, tiles} from './widgets.js';

const TOP_OPERATORS = 10;

/**
 * @param {Part<CaptureSummary>} part
 * @param {DeviceOperators[]} operators
 */
function overviewTiles(part, operators) {
    const devices = part.summary.devices.filter(device => device.span_ns > 0);
    const rows = operators.flatMap(device => device.rows);
    const span = sumOf(devices, device => device.span_ns);
    /** @type {[string, string, string][]} */
    const figures = [
        [
            'Collected for',
            duration(Number(part.duration_ns)),
            counted(
                sumOf(devices, device => device.tasks),
                'device task',
            ),
        ],
    ];

    for (const {title, of} of span ? SPLIT_PARTS : [])
        figures.push([
            title,
            percent((100 * sumOf(devices, of)) / span),
            `${duration(sumOf(devices, of))} of ${duration(span)}`,
        ]);
    figures.push([
        'Operator time',
        duration(sumOf(rows, row => row.total_ns)),
        counted(
            sumOf(rows, row => row.count),
            'run',
        ),
    ]);
    return tiles(figures);
}

/** @param {Split[]} devices */
function splitCard(devices) {
    if (!devices.length) return card('Device time', '', emptyNote('No device ran a task.'));
    const body =
        devices.length === 1
            ? splitBar(devices[0])
            : table(
                  [
                      {title: 'Device', value: row => deviceName(row.device)},
                      ...splitColumns(maxOf(devices, device => device.span_ns)),
                  ],
                  devices,
              );
    const owner = devices.length === 1 ? `${deviceName(devices[0].device)}, ` : '';
    return card('Device time', `${owner}from the first task to the last`, body, splitLegend());
}

/**
 * @param {Part} part
 * @param {DeviceOperators[]} operators
 */
function topOperatorsCard(part, operators) {
    const sums = sumOperators(operators, row => [row.type]).sort((a, b) => b.total_ns - a.total_ns);
    const whole = sumOf(sums, sum => sum.total_ns);

    return card(
        'Top operator types',
        link('All operators', addressOf('operators', part.number)),
        table(
            [
                {title: 'Type', value: row => row.type, style: 'grow'},
                {title: 'Count', value: row => row.count},
                {title: 'Total', value: row => row.total_ns, show: row => duration(row.total_ns)},
                {
                    title: 'Share',
                    value: row => row.total_ns,
                    show: row =>
                        meter(percent((100 * row.total_ns) / whole), row.total_ns / whole, true),
                },
            ],
            sums.slice(0, TOP_OPERATORS),
        ),
    );
}

/** @type {View<CaptureSummary>} */
export const overviewView = {
    id: 'overview',
    title: 'Overview',
    async render(part) {
        const operators = await readBlock(`${part.number}-operators`);
        const about = aboutCard('Capture', part, part.summary.facts);
        const longAdvice = part.summary.findings.length > 1;

        return sheet(
            ...partNotices(part),
            overviewTiles(part, operators),
            splitCard(part.summary.devices.filter(device => device.span_ns > 0)),
            html(
                'div',
                {class: 'columns'},
                html('div', {class: 'stack'}, adviceCard(part.summary), !longAdvice && about),
                html(
                    'div',
                    {class: 'stack'},
                    topOperatorsCard(part, operators),
                    longAdvice && about,
                ),
            ),
        );
    },
};
