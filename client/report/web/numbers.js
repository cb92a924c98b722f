/**
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => number} value
 */
export function sumOf(items, value) {
    let sum = 0;
    for (const item of items) sum += value(item);
    return sum;
}

/**
 * Ignores NaN, and gives -Infinity for nothing.
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => number} value
 */
export function maxOf(items, value) {
    let most = -Infinity;
    for (const item of items) most = value(item) > most ? value(item) : most;
    return most;
}

/**
 * Ignores NaN, and gives Infinity for nothing.
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => number} value
 */
export function minOf(items, value) {
    return -maxOf(items, item => -value(item));
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
    return Math.max(low, Math.min(value, high));
}

/**
 * The first index in [low, high) whose value is at least `wanted`, else `high`.
 * @param {ArrayLike<number>} sorted
 * @param {number} wanted
 * @param {number} low
 * @param {number} high
 */
export function firstAtLeast(sorted, wanted, low, high) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (sorted[middle] < wanted) low = middle + 1;
        else high = middle;
    }
    return low;
}

/**
 * The smallest of 1, 2 and 5 times a power of ten that is at least `least`.
 * @param {number} least
 */
export function roundStep(least) {
    const decade = 10 ** Math.floor(Math.log10(least));
    return decade * ([1, 2, 5].find(factor => decade * factor >= least) || 10);
}
