// Numbers as the reader sees them. One that is not known is a dash.

const UNKNOWN = '–';

/** @type {[number, string][]} */
const TIME_UNITS = [
    [1e9, 's'],
    [1e6, 'ms'],
    [1e3, 'µs'],
    [1, 'ns'],
];

/** @type {Intl.NumberFormat[]} */
const numberFormats = [];

/**
 * @param {number} value
 * @param {number} decimals
 */
export function fixed(value, decimals = 0) {
    if (!numberFormats[decimals]) {
        numberFormats[decimals] = new Intl.NumberFormat('en-US', {
            minimumFractionDigits: decimals,
            maximumFractionDigits: decimals,
        });
    }
    return Number.isFinite(value) ? numberFormats[decimals].format(value) : UNKNOWN;
}

/**
 * Three digits at least, and a whole number as it is.
 * @param {number} value
 */
export function rounded(value) {
    if (Number.isInteger(value) || !Number.isFinite(value)) return fixed(value);
    return fixed(value, Math.max(0, Math.min(9, 2 - Math.floor(Math.log10(Math.abs(value))))));
}

/** @param {number} value From 0 to 100. */
export function percent(value) {
    if (value > 0 && value < 0.05) return '<0.1%';
    return Number.isFinite(value) ? `${fixed(value, 1)}%` : UNKNOWN;
}

/** @param {number} ns */
function timeUnit(ns) {
    return TIME_UNITS.find(([size]) => Math.abs(ns) >= size) || TIME_UNITS[3];
}

/** @param {number} ns */
export function duration(ns) {
    const [size, unit] = timeUnit(ns);
    return Number.isFinite(ns) ? `${rounded(ns / size)} ${unit}` : UNKNOWN;
}

/**
 * A moment, with enough decimals to tell it from one that is `step` away.
 * @param {number} ns
 * @param {number} step
 * @param {number} scale A time whose unit is taken.
 */
export function instant(ns, step = 1, scale = ns) {
    const [size, unit] = timeUnit(scale);
    return `${fixed(ns / size, Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9)))} ${unit}`;
}

/**
 * As the CSVs have it, without the unit.
 * @param {number} ns
 */
export function micros(ns) {
    return fixed(ns / 1e3, 3);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
    return `${fixed(count)} ${count === 1 ? noun : plural}`;
}

/** @param {number} device */
export function deviceName(device) {
    return device < 0 ? 'Host' : `NPU ${device}`;
}

/** @param {string} path */
export function reportCommand(path) {
    const word = /^[\w./+,:@%=-]+$/.test(path) ? path : `'${path.replace(/'/g, "'\\''")}'`;
    return `msprof report ${word}`;
}
