// Adds operators up by what they share, and gives the columns of the sums.
import {fixed, micros, percent, rounded} from './format.js';
import {sumOf} from './numbers.js';
import {shade} from './widgets.js';

/** @typedef {Operator & {sums: Map<string, [number, number]>}} OperatorSum */

/**
 * @param {OperatorSum} sum
 * @param {Operator} row
 * @param {Metric[]} metrics
 */
function addOperator(sum, row, metrics) {
    sum.count += row.count;
    sum.total_ns += row.total_ns;
    sum.min_ns = Math.min(sum.min_ns, row.min_ns);
    if (row.max_ns > sum.max_ns) Object.assign(sum, {max_ns: row.max_ns, max_at_ns: row.max_at_ns});
    for (let i = 0; 2 * i < row.means.length; i++) {
        const [value, weight] = sum.sums.get(metrics[i].name) || [0, 0];
        const added = row.means[2 * i + 1];
        sum.sums.set(metrics[i].name, [value + row.means[2 * i] * added, weight + added]);
    }
}

/**
 * A sum's other members are those of its first row.
 * @param {DeviceOperators[]} devices
 * @param {(row: Operator) => (string | number)[] | null} keyOf Null leaves the row out.
 */
export function sumOperators(devices, keyOf) {
    /** @type {Map<string, OperatorSum>} */
    const sums = new Map();
    for (const {rows, metrics} of devices) {
        for (const row of rows) {
            const parts = keyOf(row);
            if (!parts) continue;
            const key = parts.join('\0');
            const sum = sums.get(key) || {...row, count: 0, total_ns: 0, sums: new Map()};
            sums.set(key, sum);
            addOperator(sum, row, metrics);
        }
    }
    return [...sums.values()];
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number} value In nanoseconds.
 * @returns {Column<Row>}
 */
export function microsColumn(title, value) {
    return {title: `${title} (µs)`, value, show: row => micros(value(row))};
}

/**
 * @template {Totals} Row
 * @param {Row[]} rows
 * @param {(row: Row) => number} share In percent.
 * @param {(row: Row) => Content} [showLongest]
 * @returns {Column<Row>[]}
 */
export function totalColumns(rows, share, showLongest) {
    /** @type {Column<Row>} */
    const longest = microsColumn('Max', row => row.max_ns);
    return [
        {title: 'Count', value: row => row.count, footer: fixed(sumOf(rows, row => row.count))},
        {
            ...microsColumn('Total', row => row.total_ns),
            footer: micros(sumOf(rows, row => row.total_ns)),
        },
        {
            title: 'Share',
            value: share,
            show: row => shade(percent(share(row)), share(row) / 100, 'series-4'),
        },
        microsColumn('Mean', row => row.total_ns / row.count),
        microsColumn('Min', row => row.min_ns),
        showLongest ? {...longest, show: showLongest} : longest,
    ];
}

/**
 * @param {OperatorSum} sum
 * @param {Metric} metric
 */
function meanOf(sum, metric) {
    const [value, weight] = sum.sums.get(metric.name) || [0, 0];
    return value / weight;
}

/** @param {string} name */
function pipeColour(name) {
    if (/mac|vec|cube/.test(name)) return 'series-0';
    return /mte|fixpipe/.test(name) ? 'series-1' : 'series-2';
}

/**
 * The metrics that any of the sums has.
 * @param {DeviceOperators[]} devices
 * @param {OperatorSum[]} sums
 * @returns {Column<OperatorSum>[]}
 */
export function metricColumns(devices, sums) {
    const metrics = new Map(
        devices.flatMap(device => device.metrics).map(metric => [metric.name, metric]),
    );
    return [...metrics.values()]
        .filter(metric => sums.some(sum => meanOf(sum, metric) >= 0))
        .map(metric => ({
            title:
                metric.name
                    .replace(/^aic_/, 'Cube\n')
                    .replace(/^aiv_/, 'Vector\n')
                    .replace(/_ratio$/, '')
                    .replace(/_rate$/, '')
                    .replace('_', '\n')
                    .replace(/_/g, ' ') + (metric.unit && `\n${metric.unit}`),
            hint: `The mean of ${metric.name} in op_summary`,
            value: sum => meanOf(sum, metric),
            show: sum => {
                const mean = meanOf(sum, metric);
                return metric.share && mean >= 0
                    ? shade(percent(100 * mean), mean, pipeColour(metric.name))
                    : rounded(mean);
            },
        }));
}
