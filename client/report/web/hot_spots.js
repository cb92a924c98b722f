// The measures of source lines and instructions as columns.
import {percent, rounded} from './format.js';
import {numberOf} from './kernel.js';
import {maxOf, sumOf} from './numbers.js';
import {shade} from './widgets.js';

/** The codes of a block's formats: integer, float, percentage and the custom one. */
const NUMBER_FORMATS = [1, 2, 4, 100];
const PERCENT_FORMATS = [4, 100];
/** These add up over cores, and come first. Of any other measure the worst core's is shown. */
const ADDED_MEASURES = ['Cycles', 'Instructions Executed', 'Process Bytes'];

/**
 * @param {AddressRanges} ranges
 * @returns {(instruction: HotRow) => boolean}
 */
export function addressFilter(ranges) {
    const numbers = ranges.map(range => range.map(Number));
    return ({Address: address}) =>
        numbers.some(([first, last]) => Number(address) >= first && Number(address) <= last);
}

/**
 * NaN where there is none, which a block writes as -1.
 * @param {HotRow} row
 * @param {string} name
 * @param {number} core Negative for all.
 */
function hotMeasure(row, name, core) {
    const listed = Array.isArray(row[name]) ? row[name] : [row[name]];
    /** @type {number[]} */
    const values = (core < 0 || listed.length === 1 ? listed : [listed[core]])
        .map(numberOf)
        .filter((/** @type {number} */ value) => value >= 0);

    if (!values.length) return NaN;
    if (ADDED_MEASURES.includes(name)) return sumOf(values, value => value);
    return name.includes('Utilization') ? Math.min(...values) : Math.max(...values);
}

/**
 * The measures that some row has. The first one gives the heat.
 * @param {Record<string, number>} formats
 * @param {HotRow[]} rows
 * @param {number} core
 * @returns {Column<HotRow>[]}
 */
export function hotColumns(formats, rows, core) {
    const names = [...new Set([...ADDED_MEASURES, ...Object.keys(formats)])].filter(
        name =>
            name !== 'Line' &&
            (NUMBER_FORMATS.includes(formats[name]) || name.endsWith('Rate')) &&
            rows.some(row => hotMeasure(row, name, core) > 0),
    );

    return names.map((name, at) => {
        /** @param {HotRow} row */
        const value = row => hotMeasure(row, name, core);
        const most = maxOf(rows, value);
        const text =
            PERCENT_FORMATS.includes(formats[name]) || name.endsWith('Rate') ? percent : rounded;
        return {
            title: name
                .replace(' Percentage', '')
                .replace('Instructions Executed', 'Executed')
                .replace('Process ', ''),
            hint: name,
            value,
            show: row =>
                value(row) >= 0 &&
                (at ? text(value(row)) : shade(text(value(row)), value(row) / most, 'heat-high')),
        };
    });
}
