// The page's data, which client/report/page.h describes.

/** @type {Map<string, Promise<any>>} */
const unpacked = new Map();
const BLOCKS_KEPT = 24;

/** @param {string} name */
export function hasBlock(name) {
    return document.getElementById(`data-${name}`) !== null;
}

/** @param {string} name */
async function unpack(name) {
    const element = document.getElementById(`data-${name}`);
    if (!element)
        throw new Error('The file is cut short. Copy it again, or run msprof report once more.');
    if (!('DecompressionStream' in window))
        throw new Error('It needs Chrome or Edge 111, Firefox 121, Safari 16.4, or a later one.');

    const text = atob(element.textContent || '');
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const packed = /** @type {ReadableStream} */ (new Response(bytes).body);
    return new Response(packed.pipeThrough(new DecompressionStream('gzip'))).json();
}

/**
 * @param {string} name
 * @returns {Promise<any>}
 */
export function readBlock(name) {
    const block = unpacked.get(name) || unpack(name);
    unpacked.delete(name);
    unpacked.set(name, block);
    if (unpacked.size > BLOCKS_KEPT) unpacked.delete(unpacked.keys().next().value);
    return block;
}
