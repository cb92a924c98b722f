// What the views of a kernel share.
import {hasBlock, readBlock} from './blocks.js';
import {html} from './dom.js';
import {code, emptyNote, menu} from './widgets.js';

/**
 * @param {Part} part
 * @param {string} name Such as board-memory.
 */
export function kernelHas(part, name) {
    return hasBlock(`${part.number}-${name}`);
}

/**
 * Null if the kernel has no such block.
 * @param {Part} part
 * @param {string} name
 * @returns {Promise<any>}
 */
export async function kernelBlock(part, name) {
    return kernelHas(part, name) ? readBlock(`${part.number}-${name}`) : null;
}

/**
 * NaN for NA and the like.
 * @param {Figure | undefined} figure
 */
export function numberOf(figure) {
    return typeof figure === 'number' ? figure : parseFloat(figure || '');
}

/**
 * The sentences of a numbered list.
 * @param {string} advice
 */
export function adviceLines(advice) {
    return advice
        .split('\n')
        .map(line => line.replace(/^\s*\d+\)/, '').trim())
        .filter(Boolean);
}

/**
 * @param {string[]} ids
 * @param {(index: number) => void} choose
 */
export function blockMenu(ids, choose) {
    return (
        ids.length > 1 &&
        menu(
            'Block',
            ids.map(id => `Block ${id}`),
            choose,
        )
    );
}

/**
 * A view that says which command gives its data, where a kernel lacks them.
 * @param {View<KernelSummary> & {hasData: (part: Part<KernelSummary>) => boolean}} view
 * @param {string} what
 * @param {string} command
 * @returns {View<KernelSummary>}
 */
export function kernelView(view, what, command) {
    const missing = () =>
        emptyNote(`This kernel has no ${what}. It comes from`, html('br', {}), code(command));
    return {
        ...view,
        render: async (part, wish) => (view.hasData(part) ? view.render(part, wish) : missing()),
    };
}
